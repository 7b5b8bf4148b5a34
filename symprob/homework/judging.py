"""Judges one open step: tries each reading of it, by the method for its kind."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from symprob import limits
from symprob.errors import OutOfTime
from symprob.homework import doubts
from symprob.homework.beliefs import premises_among
from symprob.homework.calculations import calculation
from symprob.homework.inequalities import inequality
from symprob.homework.putting_in import putting_in
from symprob.homework.readings import as_discrete, other_readings
from symprob.homework.rewriting import rewriting
from symprob.homework.steps import FAIR, UNWORKED, Link, OpenStep, account
from symprob.homework.world import World
from symprob.options import Effort
from symprob.syntax import tree as t
from symprob.syntax.products import readings
from symprob.syntax.terms import has_alpha, has_terms
from symprob.syntax.walk import contains, rewrite


def judged(world: World, link: Link, is_final: bool = False) -> OpenStep:
    """The step under its first fair reading, whose needs join the knowledge.

    It is `invalid` only if it is so as it was parsed, and no other reading saves it.
    """
    steps: list[OpenStep] = []
    timeouts = world.prover.timeouts
    try:
        with limits.budget(world.options.seconds):
            for reading in _readings(world, link):
                steps.append(step := _by_kind(world, reading, is_final))
                if step.verdict in FAIR and _ends_unnormalised(world, link, reading):
                    return OpenStep(link, "undecided", "the right side does not total 1")
                if step.verdict in FAIR:
                    if reading != link:
                        shown = f"read as {reading.before} {reading.relation} {reading.after}"
                        step.said = ", ".join(filter(None, (step.reason, shown)))
                    return step.shown_as(link)
                limits.checkpoint()
    except OutOfTime:
        return OpenStep(link, "undecided", "out of time")
    if steps[0].verdict == "invalid" and world.prover.timeouts > timeouts:
        return OpenStep(link, "undecided", "out of time, before each way to save it was tried")
    is_in_doubt = steps[0].verdict == "invalid" and any(map(has_terms, link.sides))
    if is_in_doubt and (
        doubt := doubts.about_laws(b.statement for b in world.about(world.chain[0]))
    ):
        return OpenStep(link, "undecided", doubt)
    return (steps[0].verdict == "undecided" and wrong_index(link)) or steps[0].shown_as(link)


def wrong_index(link: Link) -> OpenStep | None:
    """The step as a slip, if a letter is left over that its sum or integral should bind."""
    stray = doubts.stray_letter(*link.sides) if link.relation == "=" else None
    return OpenStep(link, "invalid", stray, example=account(slip="wrong index")) if stray else None


def _ends_unnormalised(world: World, link: Link, reading: Link) -> bool:
    """Alpha may be left out along the way, but not from a chain's last side."""
    return world.ends_with(link) and has_alpha(reading.after) and not has_alpha(link.after)


def _readings(world: World, link: Link) -> Iterator[Link]:
    parsed = list(product(*map(readings, link.sides)))
    yield from (link.between(*sides) for sides in parsed)
    left, right = parsed[0]
    is_last = world.ends_with(link)
    is_scaled = has_alpha(*(each.after for each in world.chain))
    others = [
        (_by_definitions(world, left), _by_definitions(world, right)),
        as_discrete(left, right),
    ]
    for sides in dict.fromkeys([*others, *other_readings(left, right, is_scaled, is_last)]):
        if sides != parsed[0]:
            yield link.between(*sides)


def _by_definitions(world: World, side: t.Node) -> t.Node:
    """The side with each name that the author gave to a term or to a variable written out."""

    def meaning(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Probability) and not contains(node, t.Comparison):
            return node
        return world.knowledge.meaning(node.name) if isinstance(node, t.Name) else None

    return rewrite(side, meaning)


def _by_kind(world: World, link: Link, is_final: bool) -> OpenStep:
    if world.options.strict:
        stated = premises_among(belief for belief in world.about(link) if not belief.needs)
        if closed := world.closed(link, stated, Effort.FULL):
            return OpenStep.like(link, closed)
        return world.formally(link) or OpenStep(link, "undecided", UNWORKED)
    in_terms = [has_terms(side) for side in link.sides]
    if not any(in_terms):
        return calculation(world, link)
    if not link.is_equation and link.relation != "∝":
        return inequality(world, link)
    return rewriting(world, link) if all(in_terms) else putting_in(world, link, is_final)
