"""Judges a chain step by step, and then end to end."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product

from symprob.checking.claims import Basis, Claim
from symprob.checking.lumping import with_values_lumped
from symprob.checking.steps import Judge, JudgedStep, PlainStep, Written
from symprob.errors import Undefined, did_you_mean
from symprob.inference.decisions import prepared_sides
from symprob.options import Effort, Options
from symprob.premises.declaring.laws import with_standard_normal
from symprob.premises.resolving.scope import Purpose
from symprob.premises.resolving.sides import POSITION, Sides, resolve_sides
from symprob.premises.store import Premises
from symprob.results import VERDICTS, Check, Step
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.walk import find, rewrite

CONTEXT = ""  # after a side that only says what alpha and the vectors range over


def check_chain(chain: s.Chain, premises: Premises, options: Options) -> Check:
    """The verdicts on a chain that has no symbolic length."""
    premises, standardised = with_standard_normal(chain.sides, premises)
    sides = resolve_sides(chain.sides, premises, Purpose.CLAIM)
    readings, model = _lowered(_with_label_defined(sides, chain), sides.premises)
    model = with_values_lumped(sum(readings, ()), model)
    judge = Judge(sides.premises, model, options)
    steps: list[Step] = []
    before, unrounded = readings[0], None
    for at, (relation, after) in enumerate(zip(chain.relations, readings[1:], strict=True)):
        written = Written(chain.sides[at], relation, chain.sides[at + 1], chain.reasons[at])
        if relation == CONTEXT:
            steps.append(PlainStep(written, "undecided"))
            before = after
            continue
        if isinstance(before[0], t.Unreadable) or isinstance(after[0], t.Unreadable):
            steps.append(_unreadable(written, before[0], after[0]))
            before, unrounded = after, None
            continue
        exact_relation = "=" if relation == "≈" else relation
        claims = [
            Claim(a, exact_relation, b, model, sides.query, options.effort)
            for a, b in product(before, after)
        ]
        step = _best_reading(judge, written, claims, unrounded)
        is_full = options.effort is Effort.FULL
        steps.append(_unless_in_words(step, sides.introduced) if is_full else step)
        if step.verdict in ("valid", "rounded"):
            after = (step.claim.right,)  # a side keeps the reading that got it here
        if step.verdict == "rounded":
            unrounded = unrounded or step.claim.left
        elif step.verdict != "valid" or exact_relation != "=":
            unrounded = None
        before = after
    errors = (side[0].error for side in readings if isinstance(side[0], t.Unreadable))
    ends = _ends(judge, chain, steps)
    read_as = standardised + notes(sides.introduced, sides.premises, premises)
    return Check(tuple(steps), ends, read_as, next(errors, None))


def _lowered(readings: Sequence[t.Nodes], premises: Premises) -> tuple[list[t.Nodes], Premises]:
    """The sides and the premises, with decisions and utilities turned into ordinary terms."""
    flat = tuple(reading for side in readings for reading in side)
    lowered, model = prepared_sides(flat, premises)
    remaining = iter(lowered)
    return [tuple(next(remaining) for _ in side) for side in readings], model


def _with_label_defined(sides: Sides, chain: s.Chain) -> Sequence[t.Nodes]:
    """In `x = 0.2 * 0.3 = 0.06`, a new name on the first side only names what follows."""
    (label, *_), (meaning, *others), *_ = sides.readings
    if (
        not isinstance(label, t.Parameter)
        or others
        or len(chain.sides) < 3
        or chain.relations[0] != "="
    ):
        return sides.readings
    known = {name for item in sides.premises.items for name in item.unknowns}
    if label.name in known or label in find(t.Parameter, meaning):
        return sides.readings
    return [
        tuple(rewrite(r, lambda n: meaning if n == label else None) for r in side)
        for side in sides.readings
    ]


def _unreadable(written: Written, before: t.Node, after: t.Node) -> Step:
    spoilt = after if isinstance(after, t.Unreadable) else before
    sides = [
        r if isinstance(r, t.Unreadable) else w
        for r, w in ((before, written.before), (after, written.after))
    ]
    step = PlainStep(replace(written, before=sides[0] or before, after=sides[1]), "unreadable")
    step.hint = str(spoilt.error) if isinstance(spoilt, t.Unreadable) else None
    return step


def _best_reading(
    judge: Judge, written: Written, claims: list[Claim], unrounded: t.Node | None
) -> JudgedStep:
    """The step, under whichever reading of `x / y z` serves it best."""
    if len(claims) == 1:
        return judge.step(written, claims[0], unrounded)
    steps, undefined = [], None
    for claim in claims:
        try:
            steps.append(judge.step(written, claim, unrounded))
        except Undefined as error:
            undefined = error
    if undefined and not steps:
        raise undefined
    best = min(steps, key=lambda step: VERDICTS.index(step.verdict))
    chosen = [best.claim.left] * (claims[0].left is not claims[-1].left)
    chosen += [best.claim.right] * (claims[0].right is not claims[-1].right)
    best.reading = "read as " + " and ".join(map(str, chosen))
    return best


def _unless_in_words(step: JudgedStep, introduced: Mapping[str, str]) -> Step:
    """`P(at least one head)` means what it says, so no counterexample may take it as a name."""
    phrases = [
        introduced[name] for name in step.claim.variables if introduced.get(name, "").count(" ") > 1
    ]
    if step.verdict == "invalid" and phrases:
        return PlainStep(step.written, "undecided", f"nothing says what `{phrases[0]}` is")
    return step


def _ends(judge: Judge, chain: s.Chain, steps: list[Step]) -> Step | None:
    """The step from the first side to the last, if it fails though every step holds.

    A middle side may be undefined where the ends are not, and there the steps say nothing.
    """
    judged = [step for step in steps if isinstance(step, JudgedStep) and step.verdict == "valid"]
    relation = _implied({step.claim.relation for step in judged})
    if len(judged) < max(2, len(steps)) or relation is None:
        return None
    if relation == "=" and all(step.finding.basis is Basis.AXIOMS for step in judged):
        return None  # identities of rational functions are transitive
    if all(step.left is not None for step in judged):
        return None  # and so are relations between numbers
    claim = replace(judged[0].claim, relation=relation, right=judged[-1].claim.right)
    ends = judge.step(Written(chain.sides[0], relation, chain.sides[-1]), claim)
    return ends if ends.verdict == "invalid" else None


def _implied(relations: set[str]) -> str | None:
    others = relations - {"="}
    for family in (["="], ["∝"], ["<=", "<"], [">=", ">"]):
        if others <= set(family):
            return family[-1] if family[-1] in others else family[0]
    return None


def notes(introduced: Iterable[str], premises: Premises, before: Premises) -> tuple[str, ...]:
    """How the names that the model does not know were read."""
    variables = premises.vocabulary.variables
    new = [name for name in introduced if not name.startswith(POSITION)]
    lines = []
    for boolean, reading in ((True, "Boolean"), (False, "having any number of values")):
        if names := [name for name in new if variables[name].is_boolean is boolean]:
            shown = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
            lines.append(f"{shown} {'are' if names[1:] else 'is'} new, and read as {reading}.")
    known = before.vocabulary.spellings() if new else []
    for name in new[:8]:
        if len(name) > 2 and (near := did_you_mean(name, known)):
            lines.append(f"The model has no {name}. {near}")
    return tuple(lines)
