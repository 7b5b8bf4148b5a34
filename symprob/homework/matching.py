"""Matches a formula to the side that puts in its numbers, term by term, in any order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from symprob.algebra.formal import is_identity
from symprob.homework.figures import value_of
from symprob.syntax import tree as t
from symprob.syntax.build import add, factors_of, numeral_value, product, quotient
from symprob.syntax.terms import is_term, key_of
from symprob.syntax.walk import children, map_children, walk

Value = tuple[t.Node, t.Node]  # a part of the formula, and what was written for it
Values = tuple[Value, ...]
Admits = Callable[[Value, Values], bool]  # whether a value fits with those before it

MOST_MATCHES = 6  # that are weighed, of the ways to match one step
_MOST_TRIES = 4000
_LARGEST_POWER = 4  # that is read as so many equal factors


class Match(NamedTuple):
    """`restored` is the second side with each value's part of the formula back in its place."""

    values: Values
    restored: t.Node


class TooManyWays(Exception):
    """The search was cut short, so finding no match shows nothing."""


class Matcher:
    """An unknown is a term, or whatever `is_unknown` picks.

    Unless `loosely`, each value is for one unknown. Otherwise it may be for a whole product or sum.
    """

    def __init__(
        self, admits: Admits, loosely: bool = False, is_unknown: Callable[[t.Node], bool] = is_term
    ) -> None:
        self.admits = admits
        self.loosely = loosely
        self.is_unknown = is_unknown
        self._tries = 0

    def is_open(self, node: t.Node) -> bool:
        return any(map(self.is_unknown, walk(node)))

    def matches(self, formula: t.Node, side: t.Node, earlier: Values = ()) -> Iterator[Match]:
        self._tries += 1
        if self._tries > _MOST_TRIES:
            raise TooManyWays
        if _is_same(formula, side):
            yield Match(earlier, formula)
        elif not self.is_open(formula):
            if not self.is_open(side) and _is_equal(formula, side):
                yield Match(earlier, formula)
        elif self.is_unknown(formula) and not self.is_open(side):
            yield from self._valued(formula, side, earlier)
        else:
            yield from self._by_parts(formula, side, earlier)
            if self.is_open(side):
                yield Match(earlier, side)  # rewritten, which is for the checker to judge
            elif self.loosely:
                yield from self._valued(formula, side, earlier)

    def _valued(self, part: t.Node, value: t.Node, earlier: Values) -> Iterator[Match]:
        if self.admits((part, value), earlier):
            yield Match((*earlier, (part, value)), part)

    def _by_parts(self, formula: t.Node, side: t.Node, earlier: Values) -> Iterator[Match]:
        if isinstance(formula, t.Product | t.Quotient):
            yield from self._as_fractions(formula, side, earlier)
        elif isinstance(formula, t.Add) and isinstance(side, t.Add):
            for values, terms in self._in_any_order(formula.terms, side.terms, earlier, add):
                yield Match(values, add(terms))
        elif not self.is_unknown(formula) and _is_alike(formula, side):
            for values, parts in self._in_order(children(formula), children(side), earlier):
                restored = iter(parts)
                yield Match(values, map_children(formula, lambda _: next(restored)))  # noqa: B023

    def _as_fractions(self, formula: t.Node, side: t.Node, earlier: Values) -> Iterator[Match]:
        above, below = _fraction(formula)
        for top, bottom in dict.fromkeys(_fraction(side, whole) for whole in (True, False)):
            if bottom and not below:  # a quotient is one factor's value
                top, bottom = factors_of(side), ()
            if bool(below) != bool(bottom) or (len(above) > 1 and top == (side,) and not below):
                continue
            for values, tops in self._in_any_order(
                above, _spread(top, len(above)), earlier, product
            ):
                for more, bottoms in self._in_any_order(
                    below, _spread(bottom, len(below)), values, product
                ):
                    yield Match(more, quotient(product(tops), product(bottoms)))

    def _in_order(
        self, parts: Sequence[t.Node], written: Sequence[t.Node], earlier: Values
    ) -> Iterator[tuple[Values, t.Nodes]]:
        if not parts:
            yield earlier, ()
            return
        for first in self.matches(parts[0], written[0], earlier):
            for values, rest in self._in_order(parts[1:], written[1:], first.values):
                yield values, (first.restored, *rest)

    def _in_any_order(
        self,
        parts: Sequence[t.Node],
        written: Sequence[t.Node],
        earlier: Values,
        join: Callable[[Sequence[t.Node]], t.Node],
    ) -> Iterator[tuple[Values, t.Nodes]]:
        """The factors of two products, or the terms of two sums."""
        parts, written, shared = _without_shared(parts, written)
        rewritten = [each for each in written if self.is_open(each)]
        figures = [each for each in written if not self.is_open(each)]
        if len(parts) == len(written):
            ways = self._paired(parts, written, earlier)
        elif len(parts) == 1 and self.is_unknown(parts[0]) and not rewritten and figures:
            ways = self._in_order(parts, [join(figures)], earlier)
        elif rewritten:
            ways = self._beside(parts, figures, rewritten, earlier)
        elif self.loosely and parts and figures and self.is_open(join(parts)):
            valued = self._valued(join(parts), join(figures), earlier)
            ways = ((match.values, (match.restored,)) for match in valued)
        else:
            return
        yield from ((values, (*shared, *restored)) for values, restored in ways)

    def _paired(
        self, parts: Sequence[t.Node], written: Sequence[t.Node], earlier: Values
    ) -> Iterator[tuple[Values, t.Nodes]]:
        if not parts:
            yield earlier, ()
        for at, each in enumerate(written):
            if each not in written[:at]:
                others = [*written[:at], *written[at + 1 :]]
                for first in self.matches(parts[0], each, earlier):
                    for values, rest in self._paired(parts[1:], others, first.values):
                        yield values, (first.restored, *rest)

    def _beside(
        self,
        parts: Sequence[t.Node],
        figures: Sequence[t.Node],
        rewritten: Sequence[t.Node],
        earlier: Values,
    ) -> Iterator[tuple[Values, t.Nodes]]:
        """Some parts got their figures, while the others were rewritten."""
        for chosen in combinations(parts, len(figures)):
            for order in permutations(figures):
                for values, restored in self._in_order(chosen, order, earlier):
                    yield values, (*restored, *rewritten)


def _is_same(one: t.Node, other: t.Node) -> bool:
    both_terms = isinstance(one, t.Probability) and isinstance(other, t.Probability)
    return one == other or (both_terms and key_of(one) == key_of(other))


def _is_equal(one: t.Node, other: t.Node) -> bool:
    values = value_of(one), value_of(other)
    return is_identity(one, other) if None in values else values[0] == values[1]


def _is_alike(one: t.Node, other: t.Node) -> bool:
    """Whether they are the same operation on as many parts."""
    same_function = getattr(one, "function", None) == getattr(other, "function", None)
    return type(one) is type(other) and same_function and len(children(one)) == len(children(other))


def _without_shared(
    parts: Sequence[t.Node], written: Sequence[t.Node]
) -> tuple[list[t.Node], list[t.Node], list[t.Node]]:
    own, others, shared = [], list(written), []
    for part in parts:
        twin = next((at for at, each in enumerate(others) if _is_same(part, each)), None)
        if twin is None:
            own.append(part)
        else:
            shared.append(part)
            del others[twin]
    return own, others, shared


def _fraction(node: t.Node, whole: bool = True) -> tuple[t.Nodes, t.Nodes]:
    """The factors above and below the line. If `whole`, a numeral such as 1/3 is one factor."""
    if isinstance(node, t.Quotient) and not (whole and _is_common_fraction(node)):
        return factors_of(node.numerator), factors_of(node.denominator)
    if not isinstance(node, t.Product):
        return (node,), ()
    parts = [_fraction(factor) for factor in node.factors]
    return sum((above for above, _ in parts), ()), sum((below for _, below in parts), ())


def _is_common_fraction(node: t.Node) -> bool:
    return all((numeral_value(part) or 0.5) % 1 == 0 for part in children(node))


def _spread(factors: t.Nodes, wanted: int) -> t.Nodes:
    """The factors with `0.9^2` as two, if that makes as many as are wanted."""
    spread: list[t.Node] = []
    for factor in factors:
        times = numeral_value(factor.exponent) if isinstance(factor, t.Power) else None
        is_repeated = times is not None and times in range(2, _LARGEST_POWER + 1)
        spread += [children(factor)[0]] * int(times or 0) if is_repeated else [factor]
    return tuple(spread) if len(spread) == wanted != len(factors) else factors
