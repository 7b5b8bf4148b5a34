"""Decides a claim. `∝`, and `!=` between abstract sides, come down to equations."""

from __future__ import annotations

from dataclasses import replace

from symprob.checking.claims import TERMS, Basis, Claim, Finding
from symprob.checking.methods import Methods
from symprob.checking.ungiven import figures, for_want_of_a_meaning
from symprob.inference.answer import Valuation
from symprob.premises.resolving.sides import over_query
from symprob.syntax import tree as t
from symprob.syntax.build import ZERO
from symprob.syntax.walk import contains, rename_slots, variables_in


def decide(claim: Claim, valuation: Valuation | None = None) -> Finding:
    """Proved, refuted or neither. Raises `Undefined` if the sides are never both defined."""
    valuation = valuation or Valuation(claim.model)
    if claim.relation == "∝":
        return _proportional(claim, valuation)
    if claim.relation == "!=" and _is_abstract(claim.left) and _is_abstract(claim.right):
        return _not_in_general(claim, valuation)
    finding = Methods(claim, valuation).finding()
    return finding if finding.holds or not claim.reals else for_want_of_a_meaning(claim) or finding


def as_equation(claim: Claim) -> Claim:
    """The claim; for `∝`, that each side at one query value times the other at another agree."""
    if claim.relation != "∝":
        return claim
    left, right, slots = _over_query(claim)
    other = {slot.name: t.Slot(slot.name + "″", slot.variable) for slot in slots}
    crossed = (left, rename_slots(right, other)), (rename_slots(left, other), right)
    return Claim(t.Product(crossed[0]), "=", t.Product(crossed[1]), claim.model, (), claim.effort)


def _over_query(claim: Claim) -> tuple[t.Node, t.Node, list[t.Slot]]:
    left, slots = over_query(claim.left, claim.query)
    return left, over_query(claim.right, claim.query)[0], slots or claim.slots


def _is_abstract(side: t.Node) -> bool:
    """Whether the side stands for a whole table or any distribution, and not for one number."""
    return contains(side, t.Vector) or (contains(side, TERMS) and not figures(side))


def _not_in_general(claim: Claim, valuation: Valuation) -> Finding:
    equal = decide(replace(claim, relation="="), valuation)
    if equal.holds is None:
        return equal
    if not equal.holds:
        return replace(equal, holds=True, note="the sides can differ")
    example = None if claim.has_numbers else Methods(claim, valuation).by_first_draws()
    return replace(example or equal, holds=False, note="the sides are always equal")


def _proportional(claim: Claim, valuation: Valuation) -> Finding:
    left, right, slots = _over_query(claim)
    numeral = not all(contains(side, TERMS) or side == ZERO for side in (left, right))
    if numeral and not claim.slots:
        return _proportional_numbers(claim, valuation)
    finding = replace(decide(as_equation(claim), valuation), left=None, right=None, setting={})
    if finding.holds is False:
        names = ", ".join(variables_in(*slots))
        return replace(finding, note=f"the sides are not in one ratio for every value of {names}")
    zeros = (Methods(Claim(side, "=", ZERO, claim.model), valuation) for side in (left, right))
    if not finding.holds or len({zero.holds_plainly() for zero in zeros}) == 1:
        return finding
    equation = Methods(Claim(left, "=", right, claim.model), valuation)
    unequal = equation.finding() if claim.has_numbers else equation.by_first_draws()
    refuted = unequal if unequal and unequal.holds is False else Finding(None)
    return replace(refuted, note="the constant would be 0")


def _proportional_numbers(claim: Claim, valuation: Valuation) -> Finding:
    """`P(h | e) ∝ 0.09` can mean only that 0.09 is the joint, before it is normalised."""
    if isinstance(claim.left, t.Probability):
        joint = t.Probability(claim.left.query + claim.left.given)
        if decide(Claim(joint, "=", claim.right, claim.model), valuation).holds:
            return Finding(True, Basis.NUMBERS)
    return Finding(None, note="one number is proportional to any other")
