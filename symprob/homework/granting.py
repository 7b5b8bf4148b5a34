"""Grants a step the first proposed needs that prove it and fit with its exercise."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from symprob.algebra.formal import written_out
from symprob.checking.needs import holds_if_independent
from symprob.checking.steps import JudgedStep, borrowed
from symprob.errors import SymprobError
from symprob.homework import doubts
from symprob.homework.beliefs import Belief, is_law, premises_among, structure, widened
from symprob.homework.domains import over_all_values
from symprob.homework.independences import Proposal
from symprob.homework.needs import proposals
from symprob.homework.steps import Link, OpenStep, is_proved, is_refuted
from symprob.homework.world import World
from symprob.options import Effort
from symprob.results import Step
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.terms import has_alpha, has_terms, letters_in, variables_of
from symprob.syntax.walk import contains, find, rewrite

_MOST_PROPOSALS = 6
_MOST_FOR_A_HINT = 3  # variables


def with_needs(world: World, link: Link, unproved: Step | None) -> OpenStep | None:
    """The step under the first proposal that proves it. `unproved` is the step without any."""
    if unproved is None or doubts.has_other_figures(*link.sides):
        return None
    timeouts = world.prover.timeouts
    for proposal in islice(_proposals(world, link, unproved), _MOST_PROPOSALS):
        needs = [Belief(statement, link.span).as_need() for statement in proposal]
        if proof := _proof(world, link, needs):
            is_small = len(variables_of(*link.sides)) <= _MOST_FOR_A_HINT
            is_hinted = is_small and isinstance(proposal[0], s.Assume)
            return OpenStep.like(link, _Hinted(proof, unproved) if is_hinted else proof, needs)
        if world.prover.timeouts > timeouts:  # the next would be no quicker
            break
    return None


def may_be_independent(world: World, link: Link, refuted: Step) -> bool:
    """Whether some independence that nothing rules out would make the step hold."""
    is_meant = _has_covariance(link.after) and len(variables_of(*link.sides)) == 2
    return not is_meant and not _is_tied(world, link) and _factorises(refuted)


def _proposals(world: World, link: Link, unproved: Step) -> Iterator[Proposal]:
    beliefs = world.about(link)
    factorises = is_refuted(unproved) and not _has_covariance(link.after)
    factorises = factorises and may_be_independent(world, link, unproved)
    has_law = any(map(is_law, beliefs))  # which settles the domain and the cases
    is_scaled = link.relation == "∝" or has_alpha(link.after)
    for proposal in proposals(*link.sides, world.mentioned, factorises):
        if is_scaled and contains(proposal[0], t.Not):  # all is proportional to a sure event
            continue
        if not has_law or all(isinstance(each, s.Assume) for each in proposal):
            yield proposal
    taken = (belief.statement for belief in beliefs if belief.needs)
    if earlier := tuple(each for each in taken if isinstance(each, s.Exclusive)):
        yield earlier


def _proof(world: World, link: Link, needs: list[Belief]) -> Step | None:
    """If there is one, the needs join the knowledge."""
    beliefs = world.about(link)
    domains = [need.statement for need in needs if isinstance(need.statement, s.Var)]
    # No model has m values for an unknown m, so a sum over them is taken over all values.
    lettered = list(filter(_has_lettered_end, domains))
    usable = [need for need in needs if need.statement not in lettered]
    claim = link.between(*(over_all_values(side, lettered) for side in link.sides))
    claim = _written_out(claim) if domains else claim
    proof = world.closed(claim, [*structure(beliefs), *usable], Effort.PROOF)
    if not is_proved(proof) or _rules_out(world, usable, beliefs):
        return None
    for need in usable:
        world.knowledge.add(need)
    return proof


def _is_tied(world: World, link: Link) -> bool:
    """Whether the exercise says that two of the step's variables depend on each other."""
    own = variables_of(*link.sides)
    for belief in filter(world.knowledge.is_firm, world.about(link)):
        is_covariance = bool(belief.number) and _has_covariance(belief.sides[0])
        is_exclusive = isinstance(belief.statement, s.Exclusive) and not belief.needs
        if (is_covariance or (is_exclusive and len(own) == 2)) and len(belief.variables & own) > 1:
            return True
    meanings = (world.knowledge.meaning(name.name) for name in find(t.Name, *link.sides))
    defined = tuple(each for each in meanings if each and not has_terms(each))
    return bool(variables_of(t.Moment("E", defined)) & own)


def _rules_out(world: World, needs: list[Belief], beliefs: list[Belief]) -> bool:
    firm = [belief for belief in premises_among(beliefs) if world.knowledge.is_firm(belief)]
    if any(_empties(need, belief) for need, belief in product(needs, firm)):
        return True
    has_figures = any(isinstance(belief.statement, s.Given | s.Grid) for belief in firm)
    if not has_figures or not world.prover.clash([*firm, *needs]):
        return False
    rounded = (widened(belief, world.scales.may_be_rounded) for belief in firm)
    return world.prover.clash([*rounded, *needs])


def _empties(need: Belief, belief: Belief) -> bool:
    """Whether only an event that never happens could meet both."""
    if not isinstance(need.statement, s.Exclusive) or len(need.variables & belief.variables) < 2:
        return False
    if isinstance(belief.statement, s.Assume):
        return not belief.statement.independence.given
    is_exclusion = isinstance(belief.statement, s.Exclusive) and not belief.needs
    return is_exclusion and contains(need.statement, t.Not)


def _has_lettered_end(domain: s.Var) -> bool:
    return isinstance(domain.domain, t.Range) and bool(letters_in(domain.domain))


def _written_out(link: Link) -> Link:
    with suppress(SymprobError):
        return link.between(*(rewrite(side, written_out) for side in link.sides))
    return link


def _has_covariance(side: t.Node) -> bool:
    """An author who writes a covariance does not take it to be 0."""
    return any(each.kind == "Cov" and len(variables_of(each)) > 1 for each in find(t.Moment, side))


def _factorises(refuted: Step) -> bool:
    instance = getattr(refuted, "example", refuted)  # at the length where it first fails
    with suppress(SymprobError):
        return isinstance(instance, JudgedStep) and holds_if_independent(instance.claim)
    return False


class _Hinted(Step):
    """The account of a proof from a need, with the hint for the step without it."""

    def __init__(self, proved: Step, refuted: Step) -> None:
        self.example, self.refuted, self.verdict = proved, refuted, proved.verdict

    reason, rules = borrowed("reason"), borrowed("rules")
    hint, missing = borrowed("hint", "refuted"), borrowed("missing", "refuted")
