"""Takes in what an exercise states: figures, relations and other premises."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise, takewhile

from symprob.checking.rounding import plain_figure
from symprob.errors import SymprobError
from symprob.homework.beliefs import Belief, premises_among
from symprob.homework.doubts import is_rearranged
from symprob.homework.figures import value_of
from symprob.homework.ranges import impossible, is_possible
from symprob.homework.slips import Slips
from symprob.homework.steps import Link, OpenStep
from symprob.homework.values import weighed
from symprob.homework.weighing import Fit
from symprob.homework.world import World
from symprob.readers.documents.document import Formula, Role
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import numeral_value
from symprob.syntax.terms import has_terms, is_term, variables_of
from symprob.syntax.walk import children, find, walk

TOLD = (Role.GIVEN, Role.SUPPOSED)


def count_givens(links: list[Link], role: Role, strict: bool) -> int:
    """How many terms a chain gives a value if it shows no working, as `P(a) = P(b) = 1/2 = 0.5`."""
    sides = [links[0].before, *(link.after for link in links)]
    terms = list(takewhile(lambda side: isinstance(side, t.Probability | t.Moment), sides))
    values = sides[len(terms) :]
    if not values or role is Role.GOAL or not all(link.is_equation for link in links):
        return 0
    if strict and len(terms) > 1 and role not in TOLD:
        return 0
    if not all(_are_alike(*pair) for pair in pairwise(terms)):
        return 0
    is_told = role in TOLD and len(values) == 1 and not has_terms(values[0])
    is_named = len(values) == 1 and isinstance(values[0], t.Name)
    return len(terms) * (is_told or is_named or all(map(_is_plain, values)))


def _are_alike(one: t.Node, other: t.Node) -> bool:
    """Whether they say the same of other names or values, so that neither rewrites the other."""
    own, others = variables_of(one), variables_of(other)
    if is_rearranged(one, other) or own < others or others < own:
        return False
    is_ordered = any(each.relations != ("=",) for each in find(t.Comparison, one, other))
    return not is_ordered and _shape(one) == _shape(other)


def _shape(term: t.Node) -> list[type[t.Node]]:
    """Its operations, but for a sign or a negation on one name or number."""
    inner = (node for node in walk(term) if children(node) and not isinstance(node, t.Subscript))
    is_signed = (t.Not, t.Negative, t.Comparison)
    return [
        type(node)
        for node in inner
        if not isinstance(node, is_signed) or any(map(children, children(node)))
    ]


def _is_plain(side: t.Node) -> bool:
    parts = side.entries if isinstance(side, t.Vector) else (side,)
    return all(numeral_value(part) is not None or plain_figure(part) for part in parts)


def take_figure(world: World, slips: Slips, fact: Link, formula: Formula) -> OpenStep | None:
    """Take a figure as given. It makes a step only if what came before settles it."""
    (term, value), knowledge, scales = fact.sides, world.knowledge, world.scales
    if isinstance(value, t.Vector) and _is_boolean_table(term, value):
        knowledge.add(Belief.that(term, value, fact.span))
        return take_figure(world, slips, fact.between(term, value.entries[0]), formula)
    figure = value_of(value)
    if not is_possible(term, value):
        step = impossible(fact, term)
        return step and slips.unless_carried(step)
    if fact.relation == "≈" and figure in (0, 1):
        return None
    _begin_scenario(world, fact, formula)
    weight = scales.reconciled(lambda: scales.weigh((term, value), is_final=True))
    replaced = [belief for belief in weight.basis if not knowledge.is_firm(belief)]
    is_told = weight.fit is Fit.AGREES and formula.role in TOLD
    if weight.fit is Fit.NEW or is_told or (weight.fit is Fit.ROUNDS and replaced):
        knowledge.set_aside(replaced if weight.fit is Fit.ROUNDS else ())
        if slips.line_of(value) is None or formula.role in TOLD:
            belief = knowledge.add(Belief.that(term, value, fact.span))
            belief.is_firm = not formula.hedged and fact.relation == "="
            scales.given |= {figure, 1 - figure} if figure is not None and belief.is_firm else set()
        return None
    if weight.fit is Fit.AGREES and len(weight.basis) == 1 and weight.basis[0].sides:
        return None  # only said again
    scales.rounded |= {figure} if figure is not None and weight.fit is Fit.ROUNDS else set()
    step = slips.unless_carried(weighed(world, fact, weight))
    slips.note([step])
    return step


def _is_boolean_table(term: t.Node, vector: t.Vector) -> bool:
    is_of_one = isinstance(term, t.Probability) and [*map(type, term.query)] == [t.Name]
    return is_of_one and len(vector.entries) == 2 and not vector.labels


def _begin_scenario(world: World, fact: Link, formula: Formula) -> None:
    """Let the figure replace those that it clashes with, if it reads as the start of a new case."""
    knowledge, own = world.knowledge, variables_of(fact.before)
    related = knowledge.about(own)
    if knowledge.has_results and not related:  # something new, after the working
        knowledge.change_scenario()
    earlier = knowledge.value(fact.before)
    was_given = earlier and not (earlier[1].is_result or earlier[1].needs)
    is_given_anew = was_given and earlier and earlier[1].serial < knowledge.words
    if not (is_given_anew or formula.role in TOLD or formula.hedged):
        return
    weight = world.scales.weigh(fact.sides, is_final=True)
    is_own_clash = formula.role is Role.GIVEN and any(
        b.serial > knowledge.words for b in weight.basis
    )
    if weight.fit is Fit.CLASHES and not is_own_clash:
        same = [b for b in weight.basis if b.sides and variables_of(b.sides[0]) == own]
        worked = [b for b in related if b.sides and (b.is_result or b.needs)]
        knowledge.set_aside([*(same or weight.basis), *worked])
        knowledge.change_scenario()


def take_relation(world: World, link: Link) -> None:
    """Take an equation or an inequality in terms as stated."""
    if link.relation not in ("≈", "∝"):
        is_backwards = link.relation == "=" and is_term(link.after) and not is_term(link.before)
        left, right = link.sides[::-1] if is_backwards else link.sides
        belief = Belief(s.stating(left, link.relation, right), link.span)
        is_usable = bool(premises_among([belief]))
        if not (is_usable and world.prover.clash([belief])):
            _hold(world, belief, _related(world, belief) * is_usable)


def take_premise(world: World, premise: s.Statement) -> Belief | SymprobError:
    """Take an assumption, a table or a law, in place of any that it replaces."""
    if error := world.prover.refusal(premise):
        return error
    belief = Belief(premise, premise.span)
    world.knowledge.set_aside(
        other for other in _related(world, belief) if _replaces(belief, other)
    )
    related = _related(world, belief)
    if related and world.prover.refusal(premise, related):
        world.knowledge.set_aside(related)
    return _hold(world, belief, [other for other in related if other.is_held])


def _related(world: World, belief: Belief) -> list[Belief]:
    return premises_among(world.knowledge.about(belief.variables))


def _hold(world: World, belief: Belief, related: Iterable[Belief]) -> Belief:
    """Premises that clash would prove anything, so the older ones give way."""
    if (related := list(related)) and world.prover.clash([*related, belief]):
        world.knowledge.set_aside(related)
    return world.knowledge.add(belief)


def _replaces(new: Belief, old: Belief) -> bool:
    kind = type(new.statement)
    if kind is not type(old.statement) or kind in (s.Assume, s.Exclusive):
        return False
    names = [set(getattr(each.statement, "names", ())) or each.variables for each in (new, old)]
    return bool(names[0] & names[1]) if kind is s.Network else names[0] == names[1]
