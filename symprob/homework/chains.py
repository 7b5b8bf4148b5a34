"""Judges the steps of an open chain in turn, and keeps what it finds its first side to be."""

from __future__ import annotations

from itertools import takewhile

from symprob.checking.rounding import numerals
from symprob.homework.beliefs import Belief
from symprob.homework.figures import is_numeric
from symprob.homework.judging import judged
from symprob.homework.ranges import impossible
from symprob.homework.slips import Slips, carried, line_of
from symprob.homework.steps import EQUALITIES, FAIR, Link, OpenStep, account
from symprob.homework.weighing import Fit
from symprob.homework.world import World
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.terms import has_terms, is_term, key_of

_KNOWN_FUNCTIONS = ("pdf", "cdf", "SD", "Corr")
_LOOK_BACK = 3  # steps


def links_of(chain: s.Chain) -> list[Link]:
    """Its steps. An equality holds across a side that is only a label."""
    links: list[Link] = []
    last: t.Node | None = None
    crossed: list[str] = []
    for at, side in enumerate(chain.sides):
        crossed += chain.relations[at - 1 : at] if at else ()
        if not is_label(side, is_first=at == 0):
            others = [relation for relation in crossed if relation not in EQUALITIES]
            if last is not None and len(set(others)) < 2:
                links.append(Link(last, max(others or crossed), side, chain.reasons[at - 1]))
            last, crossed = side, []
    return links


def is_label(side: t.Node, is_first: bool = False) -> bool:
    """Whether it only names a quantity, as words and the author's own function do."""
    if isinstance(side, t.Unreadable):
        text = side.span.passage.text if side.span else ""
        return is_first and not text.lstrip().startswith(("P(", "p(", "E(", "E["))
    is_own = isinstance(side, t.Call) and is_term(side) and side.function not in _KNOWN_FUNCTIONS
    return is_own or (is_first and isinstance(side, t.Name | t.Subscript))


def is_value(side: t.Node) -> bool:
    return not has_terms(side) and not isinstance(side, t.Unreadable)


def judged_in_turn(world: World, slips: Slips, links: list[Link], hedged: bool) -> list[OpenStep]:
    # Plain arithmetic goes first, since it settles how its sides are to be read.
    plain = {at: judged(world, x) for at, x in enumerate(links) if all(map(is_numeric, x.sides))}
    steps: list[OpenStep] = []
    for at, link in enumerate(links):
        read = link.between(link.before, plain[at + 1].read[0]) if at + 1 in plain else link
        step = plain.get(at) or _judged(world, read, steps, is_final=at == len(links) - 1)
        if step.verdict == "invalid":
            step = _from_earlier_side(world, link, steps) or _excused(step, steps, slips, hedged)
        elif not any(each.verdict == "invalid" or each.slip_line for each in steps):
            step = _unless_impossible(step, links[: at + 1], slips)
        if step.verdict == "rounded":
            before, after = ({each.value for each in numerals(side)} for side in step.read)
            world.scales.rounded |= after - before
        steps.append(step.shown_as(link))
    return steps


def _unless_impossible(step: OpenStep, links: list[Link], slips: Slips) -> OpenStep:
    """However it was reached, the chain's value must be one that its first side can have."""
    if not all(link.is_equation for link in links) or not is_term(links[0].before):
        return step
    slip = impossible(links[-1].between(*step.read), links[0].before)
    return slips.unless_carried(slip) if slip else step


def _judged(world: World, link: Link, earlier: list[OpenStep], is_final: bool) -> OpenStep:
    """A side that cannot be read costs one step, if the next follows from the one before it."""
    garbled = [side for side in link.sides if isinstance(side, t.Unreadable)]
    if not garbled:
        return judged(world, link, is_final)
    last = next((s for s in reversed(earlier) if not isinstance(s.before, t.Unreadable)), None)
    if last and garbled == [link.before] and link.is_equation and last.relation in EQUALITIES:
        bridged = judged(world, link.between(last.before, link.after), is_final)
        if bridged.verdict in FAIR:
            return bridged
    return OpenStep(link, "unreadable", example=account(hint=str(garbled[-1].error)))


def _from_earlier_side(world: World, link: Link, earlier: list[OpenStep]) -> OpenStep | None:
    """A step that fails may hold from the side before a rounding, or before a slip."""
    is_loose = (step for step in reversed(earlier[-_LOOK_BACK:]))
    for last in takewhile(lambda step: link.is_equation and step.relation in EQUALITIES, is_loose):
        if last.verdict in ("rounded", "invalid"):
            again = judged(world, link.between(last.read[0], link.after), is_final=True)
            if again.read[0] != last.read[0]:  # one side has one reading
                continue
            if again.verdict in FAIR and last.verdict == "rounded":
                return OpenStep(link, "rounded", "true but for rounding", again.basis)
            if again.verdict in FAIR:
                again.said = "it follows from the side before the slip"
                return again
        elif not is_numeric(last.read[0]):
            break
    return None


def _excused(step: OpenStep, earlier: list[OpenStep], slips: Slips, hedged: bool) -> OpenStep:
    """A wrong calculation is wrong whatever went before. A wrong step in terms may not be."""
    if not any(map(has_terms, step.read)):
        return step
    if hedged:
        link = Link(step.read[0], step.relation, step.read[1])
        return OpenStep(link, "undecided", "it is said under a condition that could not be read")
    slip = next((each for each in earlier if each.verdict == "invalid"), None)
    return carried(step, line_of(slip)) if slip and step.basis else slips.unless_carried(step)


def conclude(world: World, slips: Slips, steps: list[OpenStep], hedged: bool) -> None:
    """Keep the last formula that a chain found for its first side, and then its value."""
    has_slip, term = slips.note(steps), steps[0].read[0]
    if has_slip and (earlier := world.knowledge.value(term)) and earlier[1].is_result:
        world.knowledge.set_aside([earlier[1]])  # later lines may use either value
    if has_slip or not isinstance(term, t.Probability | t.Moment):
        return
    run = list(takewhile(lambda step: step.relation in EQUALITIES, steps))
    formulas = list(takewhile(lambda step: not is_value(step.read[1]), run))
    if formulas and has_terms(formulas[-1].read[1]):
        _keep(world, formulas, hedged)
    if len(formulas) == len(run):
        return
    first = run[len(formulas)].read[1]
    if line := slips.line_of(first):
        slips.spoil(run, line)
    else:  # figures are most exact at first, and letters simplest at last
        _keep(world, run[: len(formulas) + 1] if is_numeric(first) else run, hedged)


def _keep(world: World, steps: list[OpenStep], hedged: bool) -> None:
    term, value, knowledge = steps[0].read[0], steps[-1].read[1], world.knowledge
    if isinstance(value, t.Unreadable) or key_of(term) == key_of(value):
        return
    belief = Belief.that(term, value, steps[-1].span)
    belief.is_result, belief.is_firm = True, not hedged
    belief.needs = tuple(dict.fromkeys(need for step in steps for need in step.taken))
    if any(step.verdict not in FAIR for step in steps):
        belief.as_need().is_proved = not has_terms(value)
    if is_numeric(value):
        weight = world.scales.reconciled(lambda: world.scales.weigh((term, value)))
        if weight.fit is Fit.CLASHES:  # it is worked out anew, from other figures
            knowledge.set_aside(each for each in weight.basis if each.is_result)
            knowledge.change_scenario()
            weight = world.scales.reconciled(lambda: world.scales.weigh((term, value)))
        if weight.fit is not Fit.NEW:
            return
    knowledge.add(belief)
