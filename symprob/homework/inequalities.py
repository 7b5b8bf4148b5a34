"""Judges an inequality in terms. It is wrong only if it is the wrong way round."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symprob.homework.beliefs import Belief, premises_among
from symprob.homework.figures import is_numeric
from symprob.homework.knowledge import Kind
from symprob.homework.steps import Link, OpenStep, is_proved, is_refuted
from symprob.homework.world import World
from symprob.options import Effort
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, ZERO, number
from symprob.syntax.terms import has_terms, is_generic, letters_in, terms_in


def inequality(world: World, link: Link) -> OpenStep:
    (left, used), (right, more) = (world.scales.substituted(x, [Kind.FIGURE]) for x in link.sides)
    if is_numeric(left) and is_numeric(right) and (step := world.closed(link.between(left, right))):
        is_firm = all(map(world.knowledge.is_firm, used + more))
        if is_proved(step) or (is_firm and not any(map(is_generic, terms_in(*link.sides)))):
            return OpenStep(link, step.verdict, "the figures so far", used + more, step)
    if bounded := _tail_bound(world, link):
        return bounded
    stated = [belief for belief in premises_among(world.about(link)) if not belief.needs]
    step = world.closed(link, stated)
    if step and (is_proved(step) or (is_refuted(step) and _is_reversed(world, link, stated))):
        return OpenStep.like(link, step)
    return OpenStep(link, "undecided", "it rests on something that is not stated")


def _is_reversed(world: World, link: Link, stated: list[Belief]) -> bool:
    if not all(map(world.knowledge.is_firm, stated)):
        return False
    if link.relation == "!=":
        return bool(stated)
    if letters_in(link.after) or not has_terms(link.after):
        return False
    opposite = replace(link, relation=">=" if link.relation[0] == "<" else "<=")
    return is_proved(world.closed(opposite, stated, Effort.PROOF))


def _tail_bound(world: World, link: Link) -> OpenStep | None:
    """The step if it is Markov's or Chebyshev's inequality, for a threshold above 0."""
    match link.before, link.relation:
        case t.Probability((t.Comparison((one, other), (relation,)),), ()), "<=" if (
            relation[0] in "<>"
        ):
            quantity, threshold = (one, other) if relation[0] == ">" else (other, one)
        case _:
            return None
    is_positive = (
        is_proved(world.closed(Link(threshold, ">", ZERO))) if is_numeric(threshold) else None
    )
    above_zero = [] if is_positive else [_need(threshold, ">", ZERO, link)]
    for name, bound, basis in (
        _bounds(world, quantity, threshold, link) if is_positive is not False else ()
    ):
        if step := world.formally(Link(bound, "=", link.after)):
            return OpenStep(link, step.verdict, name, [*step.basis, *basis, *above_zero])
    return None


def _bounds(
    world: World, quantity: t.Node, threshold: t.Node, link: Link
) -> Iterator[tuple[str, t.Node, list[Belief]]]:
    match quantity:
        case t.Call("abs", (t.Add((variable, t.Negative(centre))),)):
            mean = t.Moment("E", (variable,))
            known = world.formally(Link(mean, "=", centre))
            basis = [*known.basis] if known else [_need(mean, "=", centre, link)]
            bound = t.Quotient(t.Moment("Var", (variable,)), t.Power(threshold, number(2)))
            yield "Chebyshev's inequality", bound, basis
    never_negative = t.Probability((t.Comparison((quantity, ZERO), (">=",)),))
    bound = t.Quotient(t.Moment("E", (quantity,)), threshold)
    yield "Markov's inequality", bound, [_need(never_negative, "=", ONE, link)]


def _need(left: t.Node, relation: str, right: t.Node, link: Link) -> Belief:
    return Belief(s.stating(left, relation, right), link.span).as_need()
