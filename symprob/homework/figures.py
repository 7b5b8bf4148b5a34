"""The figures of an author's arithmetic: their values, and what they may be roundings of."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from symprob import exact
from symprob.checking.rounding import is_decimal, numerals, plain_figure, significant, unit
from symprob.errors import SymprobError
from symprob.exact import Exact
from symprob.premises.evaluator import Evaluator
from symprob.premises.variables import Vocabulary
from symprob.syntax import tree as t
from symprob.syntax.keywords import ARITHMETIC
from symprob.syntax.walk import rewrite, walk

_PLAIN = (t.Number, t.Add, t.Negative, t.Product, t.Quotient, t.Power)
_ARITHMETIC = Evaluator(Vocabulary())

Reach = tuple[Fraction, Fraction]


def is_numeric(side: t.Node) -> bool:
    """Whether it is made of numerals, operators and the functions of arithmetic."""
    return all(
        isinstance(node, _PLAIN) or (isinstance(node, t.Call) and node.function in ARITHMETIC)
        for node in walk(side)
    )


def value_of(side: t.Node) -> Fraction | None:
    """The rational number that a side of plain arithmetic comes to."""
    if is_numeric(side):
        with suppress(SymprobError, TypeError):
            if exact.is_rational(value := _ARITHMETIC.value(side)):
                return Fraction(value)
    return None


def shortens(written: t.Node, value: Fraction, cut: bool = True) -> bool:
    """Whether it is a decimal that shows the value rounded or, if allowed, cut off."""
    figure = plain_figure(written)
    if figure is None or not (is_decimal(figure.digits) or significant(figure.digits) > 1):
        return False
    excess = (value - figure.value) * (-1 if figure.value < 0 else 1)
    return abs(excess) <= figure.place / 2 or (cut and 0 <= excess < figure.place)


def reach(side: t.Node, may_be_rounded: Callable[[t.Number], bool]) -> Reach | None:
    """The least and most that it comes to as each such decimal moves within its last place."""
    centre = value_of(side)
    if centre is None:
        return None
    slack = {n.value: unit(n) / 2 for n in numerals(side) if is_decimal(n) and may_be_rounded(n)}
    # A figure and its complement are one rounding, so they move in opposite ways.
    slack = {each: room for each, room in slack.items() if 1 - each not in slack or 2 * each <= 1}

    def moved(moves: dict[Fraction, Fraction]) -> Fraction:
        moves = {1 - figure: -by for figure, by in moves.items()} | moves

        def move(node: t.Node) -> t.Node | None:
            if isinstance(node, t.Number) and node.value in moves:
                return t.Number(node.value + moves[node.value])
            return None

        return value_of(rewrite(side, move)) or centre

    up = {
        figure: room if moved({figure: room}) > centre else -room for figure, room in slack.items()
    }
    ends = (centre, moved(up), moved({figure: -room for figure, room in up.items()}))
    return min(ends), max(ends)


def has_digits(least: int) -> Callable[[t.Number], bool]:
    return lambda number: significant(number) >= least


def overlap(one: Reach, other: Reach) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def are_near(left: Exact | None, right: Exact | None, share: Fraction) -> bool:
    """Whether one value is within this share of the other. It only ever withholds an alarm."""
    one, other = (None if value is None else exact.decimal(value) for value in (left, right))
    if one is None or other is None or not (one.is_finite() and other.is_finite()):
        return False
    return abs(Fraction(one) - Fraction(other)) <= abs(Fraction(other)) * share
