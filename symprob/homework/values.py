"""Takes the figures that a step writes for its terms as needs, if they fit with what is held."""

from __future__ import annotations

from symprob.homework.beliefs import Belief, premises_among
from symprob.homework.matching import Match, Matcher, Value, Values
from symprob.homework.ranges import is_possible
from symprob.homework.steps import Link, OpenStep, account, is_refuted
from symprob.homework.weighing import Fit, Weight
from symprob.homework.world import World
from symprob.results import Verdict
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, subtract
from symprob.syntax.terms import complement, is_standard, is_term, terms_in
from symprob.syntax.walk import contains

_MOST_CITED = 3


def _is_quantity(part: t.Node) -> bool:
    """Whether a problem could give its value. A need for any other part would restate the step."""
    is_plain = all(map(is_standard, terms_in(part)))
    return is_term(part) or (is_plain and not contains(part, (t.Integral, t.Limit)))


def matcher(world: World, loosely: bool, objections: list[Weight] | None = None) -> Matcher:
    """One that admits no value against what is held. It adds each such clash to `objections`."""

    def admits(value: Value, earlier: Values) -> bool:
        if not is_possible(*value) or not _is_quantity(value[0]):
            return False
        weight = world.scales.directly(value, earlier)
        if weight.fit is Fit.CLASHES and objections is not None:
            objections.append(weight)
        return weight.fit is not Fit.CLASHES

    return Matcher(admits, loosely)


def adopted(world: World, matches: list[Match], link: Link, is_final: bool = False) -> Weight:
    """Take the first match's values as needs, if they fit. The others are kept as its rivals."""
    values = matches[0].values
    needs: dict[int, Belief] = {}
    basis: list[Belief] = []
    fit = Fit.AGREES
    for at, value in enumerate(values):
        weight = world.scales.weigh(value, is_final)
        if weight.fit > Fit.NEW:
            world.knowledge.set_aside(needs.values())
            return weight
        if weight.fit is Fit.NEW:
            needs[at] = _need(world, value, link)
        basis += [needs[at]] if at in needs else weight.basis
        fit = Fit.ROUNDS if weight.fit is Fit.ROUNDS else fit
    terms = [term for term, _ in values]
    alike = [match for match in matches if [term for term, _ in match.values] == terms]
    rivals = [{need: match.values[at][1] for at, need in needs.items()} for match in alike]
    for need in needs.values() if len(rivals) > 1 else ():
        need.rivals = rivals
    return Weight(fit, tuple(basis))


def _need(world: World, value: Value, link: Link) -> Belief:
    (term, written), knowledge = value, world.knowledge
    need = Belief.that(term, written, link.span).as_need()
    opposite = complement(term) if isinstance(written, t.Name) else None
    known = knowledge.value(opposite) if opposite else None
    if known and known[0] != written and not knowledge.value(written):  # so q is 1 - p
        letter = Belief.that(written, subtract(ONE, known[0]), need.span)
        letter.needs = (need, *known[1].needs)
        knowledge.add(letter)
    return knowledge.add(need)


def weighed(world: World, link: Link, weight: Weight) -> OpenStep:
    """The step whose figures have this weight."""
    if weight.fit is Fit.UNCLEAR:
        return OpenStep(link, "undecided", "it holds only if earlier figures were rounded")
    if weight.fit is not Fit.CLASHES:
        verdict: Verdict = "rounded" if weight.fit is Fit.ROUNDS else "valid"
        named = account(rules=("substitute",))
        return OpenStep(link, verdict, "putting in the numbers", weight.basis, named)
    # Where the beliefs fix both sides, the checker can show their values and name the slip.
    closed = world.closed(link, premises_among(each for each in weight.basis if each.serial))
    has_values = (
        closed and is_refuted(closed) and closed.left is not None and not closed.counterexample
    )
    example = closed if has_values else account(slip="figures clash")
    return OpenStep(link, "invalid", _clash(weight), weight.basis, example)


def _clash(weight: Weight) -> str:
    if weight.about is None:
        return "figures clash"
    term, figure = weight.about
    cited = [*dict.fromkeys(f"{b} (line {b.line})" if b.line else str(b) for b in weight.basis)]
    said = cited[:_MOST_CITED] + ["..."] * (len(cited) > _MOST_CITED)
    return f"{term} is taken to be {figure}, against {'; '.join(said)}"
