"""Judges a step with no term in it: arithmetic, algebra in letters, or calculus."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice

from symprob.algebra.formal import is_identity
from symprob.homework import doubts
from symprob.homework.beliefs import Belief
from symprob.homework.figures import are_near, is_numeric, value_of
from symprob.homework.matching import MOST_MATCHES, Matcher, TooManyWays, Value, Values
from symprob.homework.steps import UNWORKED, Link, OpenStep, is_proved, is_refuted
from symprob.homework.weighing import Fit
from symprob.homework.world import World, at_small_lengths
from symprob.results import Step
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, ZERO, subtract
from symprob.syntax.terms import letters_in
from symprob.syntax.walk import contains, find, rewrite

_CLOSE = Fraction(1, 20)  # after `≈`, a figure this near is no slip
_CHANCES = ("p", "q")
_SIGNED = ("mu", "x", "y", "z", "a", "b", "c", "u")  # letters that are often negative


def calculation(world: World, link: Link) -> OpenStep:
    letters = _letters(link)
    if step := _by_algebra(world, link):
        return step
    doubt = doubts.about_letters(*link.sides) if letters else doubts.about_numbers(*link.sides)
    if letters and link.relation != "=":
        doubt = doubt or f"nothing says how large {min(letters)} is"
    has_calculus = any(contains(side, (t.Integral, t.Binder, t.Evaluated)) for side in link.sides)
    if doubt and letters and not has_calculus:
        return OpenStep(link, "undecided", doubt)
    ranges = _ranges(link) if _is_endless(link) else []
    closed = world.closed(_at_a_failing_length(link), ranges)
    if letters and not ranges and is_refuted(closed) and _has_roots(link):
        closed = world.closed(link, ranges := _ranges(link, signed=()))
    if closed is None or not is_refuted(closed):
        return (
            OpenStep.like(link, closed, ranges) if closed else OpenStep(link, "undecided", UNWORKED)
        )
    if letters and any(_is_infinite(value) for value in (closed.left, closed.right)):
        doubt = doubt or "nothing says that its letters are where it converges"
    if doubt:
        return OpenStep(link, "undecided", doubt)
    if link.is_equation and not world.options.exact:
        if is_numeric(link.before) and world.scales.compared(*link.sides, True) is Fit.ROUNDS:
            return OpenStep(link, "rounded", "true if its figures are roundings themselves")
        if _is_close(world, link, closed):
            return OpenStep(link, "undecided", "the sides are close, and may rest on roundings")
    return OpenStep.like(link, closed)


def _by_algebra(world: World, link: Link) -> OpenStep | None:
    if not link.is_equation or all(map(is_numeric, link.sides)):
        return None
    return world.formally(link) or _with_values(link) or _with_complement(world, link)


def _letters(link: Link) -> frozenset[str]:
    """A letter that scales a vector only normalises it."""
    parts = (tuple(find(t.Vector, side)) or (side,) for side in link.sides)
    return letters_in(t.Add(tuple(chain.from_iterable(parts))))


def _at_a_failing_length(link: Link) -> Link:
    """Written out, a sum is quicker to refute than in closed form."""
    instances = at_small_lengths(*link.sides) if link.relation == "=" else []
    failing = (sides for _, sides in instances if not is_identity(*sides))
    sides = next(failing, None)
    is_elementary = not any(contains(side, t.Call) for side in link.sides)
    return link.between(*sides) if sides and is_elementary else link


def _is_endless(link: Link) -> bool:
    is_series = any(each.last is None for each in find(t.Range, *link.sides))
    return is_series or t.Name("oo") in find(t.Name, *link.sides)


def _has_roots(link: Link) -> bool:
    return any(call.function in ("sqrt", "log", "abs") for call in find(t.Call, *link.sides))


def _ranges(link: Link, signed: Collection[str] = _SIGNED) -> list[Belief]:
    """Series, integrals to infinity and roots take their letters to be positive."""
    letters = sorted(letter for letter in _letters(link) if letter.partition("_")[0] not in signed)
    ends = (ONE if letter in (*_CHANCES, "r") else t.Name("oo") for letter in letters)
    domains = (t.Interval(ZERO, end, False, False) for end in ends)
    ranges = (
        s.Param((t.Name(name),), domain) for name, domain in zip(letters, domains, strict=True)
    )
    return [Belief(each, link.span).as_need() for each in ranges]


def _is_infinite(value: object) -> bool:
    return getattr(value, "is_finite", None) is False


def _is_close(world: World, link: Link, refuted: Step) -> bool:
    decimals = (number for number in find(t.Number, link.before) if number.value.denominator > 1)
    has_roundings = value_of(link.before) is None and any(
        map(world.scales.may_be_rounded, decimals)
    )
    allowed = _CLOSE if link.relation == "≈" else _CLOSE / 2 * has_roundings
    return are_near(refuted.left, refuted.right, allowed)


def _with_values(link: Link) -> OpenStep | None:
    """`n p = 100 * 0.05` puts in the numbers just as a formula in terms does."""
    left, right = map(letters_in, link.sides)
    if not right < left or isinstance(link.before, t.Name):
        return None

    def admits(value: Value, earlier: Values) -> bool:
        return is_numeric(value[1]) and all(v == value[1] for k, v in earlier if k == value[0])

    matcher = Matcher(
        admits, is_unknown=lambda node: isinstance(node, t.Name) and node.name in left - right
    )
    with suppress(TooManyWays):
        for match in islice(matcher.matches(*link.sides), MOST_MATCHES):
            if is_identity(link.before, match.restored):
                values = dict(match.values).items()
                needs = [Belief.that(*value, link.span).as_need() for value in values]
                return OpenStep(link, "valid", "putting in the numbers", needs)
    return None


def _with_complement(world: World, link: Link) -> OpenStep | None:
    """Two letters are often the chances of an event and of its complement, as p and q are."""
    letters = _letters(link)
    pair = _CHANCES if letters >= set(_CHANCES) else sorted(letters)
    if [*map(len, pair)] != [1, 1]:
        return None
    chance, other = map(t.Name, pair)
    meaning = subtract(ONE, chance)
    sides = (rewrite(side, lambda n: meaning if n == other else None) for side in link.sides)
    step = world.formally(link.between(*sides))
    if step is None or not is_proved(step):
        return None
    need = Belief.that(other, meaning, link.span).as_need()
    return OpenStep(link, step.verdict, "algebra", [need], step.example)
