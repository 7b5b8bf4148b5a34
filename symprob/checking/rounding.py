"""Whether a step that is not exact is true but for rounding."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from symprob import exact
from symprob.checking.claims import TERMS, Claim, Finding
from symprob.checking.deciding import decide
from symprob.checking.edits import pieces
from symprob.checking.methods import determined
from symprob.errors import Undecided, Undefined
from symprob.exact import Exact
from symprob.inference.answer import Valuation
from symprob.premises.evaluator import Setting
from symprob.premises.kinds import Fact, Premise, Tabulated
from symprob.premises.resolving.sides import over_query
from symprob.premises.store import Premises
from symprob.syntax import build
from symprob.syntax import tree as t
from symprob.syntax.build import numeral_value, sum_over
from symprob.syntax.walk import children, contains, find, free_slots, rewrite


def unit(number: t.Number) -> Fraction:
    """The value of the last place shown."""
    exponent = int(_digits(number).as_tuple().exponent)
    return Fraction(10) ** (exponent - 2 * number.text.endswith("%"))


def significant(number: t.Number) -> int:
    return len(_digits(number).as_tuple().digits) if number.value else 0


def _digits(number: t.Number) -> Decimal:
    return Decimal(number.text.rstrip("% ").replace("−", "-") or str(number.value.numerator))


def is_decimal(number: t.Number) -> bool:
    return bool(number.text) and not number.text.isdigit()


def is_near(left: Exact | None, right: Exact | None, place: Fraction = Fraction(0)) -> bool:
    """Whether two values are close enough to be worth the search for a rounding between them."""
    if left is None or right is None or not (exact.is_rational(left) and exact.is_rational(right)):
        return True
    return bool(abs(left - right) <= max(abs(left) / 8, place))


def numerals(side: t.Node) -> list[t.Number]:
    """The numerals of the arithmetic, and not those inside events or exponents."""
    if isinstance(side, t.Number):
        return [side]
    if isinstance(side, t.Probability | t.Moment | t.Alpha):
        return []
    return [number for child in children(side) for number in numerals(child)]


def is_given(figure: Fraction, premises: Premises) -> bool:
    """Whether the premises give this figure, or 1 minus it."""
    return any(_gives(item, value) for item in premises.items for value in (figure, 1 - figure))


def _gives(premise: Premise, figure: Fraction) -> bool:
    if isinstance(premise, Tabulated):
        weight = figure * int(premise.factor.scale)
        return weight.denominator == 1 and bool((premise.factor.weights == int(weight)).any())
    if isinstance(premise, Fact) and premise.value == figure:
        return True
    return any(number.value == figure for number in find(t.Number, *premise.trees))


class Rounding:
    """`digits` is the fewest significant digits that a rounded figure may have."""

    def __init__(self, valuation: Valuation, digits: int, approximate: bool) -> None:
        self.valuation = valuation
        self.value = partial(determined, valuation)
        self.digits = digits
        self.approximate = approximate

    def explains(self, claim: Claim, unrounded: t.Node | None, values_are_known: bool) -> bool:
        """`unrounded` is the chain's last side before any rounding."""
        if claim.relation == "∝":
            claim, unrounded = _normalised(claim), None
        claims = [claim]
        if unrounded is not None and unrounded is not claim.left:
            claims.append(replace(claim, left=unrounded))
        backwards = replace(claim, left=claim.right, right=claim.left)
        try:
            if not values_are_known:
                return self._is_exact_unrounded(claim)
            return (
                any(map(self._is_shortened, (*claims, backwards)))
                or any(self._is_within_reach(each, claim.left) for each in claims)
                or (contains(claim.right, TERMS) and self._is_within_reach(backwards, claim.right))
            )
        except (Undecided, Undefined):
            return False

    def clear_of_rounding(self, claim: Claim, finding: Finding) -> Finding:
        """The finding again, with a counterexample that no rounding explains if there is one.

        If every value that the premises allow rounds to the figure, the result holds.
        """
        decimals = [number for number in numerals(claim.right) if is_decimal(number)]
        figure = plain_figure(claim.right)
        place = figure.place if figure else Fraction(0)
        if claim.relation != "=" or not decimals or not is_near(finding.left, finding.right, place):
            return finding
        shows_enough = figure and figure.value >= 0 and significant(figure.digits) >= self.digits
        lower, upper = (build.product([build.number(Fraction(n, 8)), claim.right]) for n in (7, 9))
        if figure and figure.value >= 0:
            lower = build.number(figure.value - figure.place / 2)
            upper = build.number(figure.value + figure.place)
        bounds = (
            replace(claim, relation=">=", right=lower),
            replace(claim, relation="<", right=upper),
        )
        findings = [decide(bound, self.valuation) for bound in bounds]
        for far in findings:
            if far.holds is False and far.witness:
                right = far.witness.source(claim.model.vocabulary).value(claim.right, far.setting)
                return replace(far, right=right) if right != far.left else finding
        return Finding(True) if shows_enough and all(f.holds for f in findings) else finding

    def _is_shortened(self, claim: Claim) -> bool:
        """Whether the right side is the left, rounded or cut at the places that it shows."""
        entries = claim.right.entries if isinstance(claim.right, t.Vector) else (claim.right,)
        figures = {figure.value: figure for figure in map(plain_figure, entries) if figure}
        if not all(map(plain_figure, entries)):
            return False
        return all(
            exact.holds(value, "=", written) or self._shortens(figures[written], value)
            for _, value, written in claim.cells(self.value, claim.model.vocabulary)
        )

    def _shortens(self, figure: Figure, value: Exact) -> bool:
        # A lone digit is taken at its word: 3.5 is not 3, nor 0.2 nothing.
        lone_digit = not is_decimal(figure.digits) and significant(figure.digits) < 2
        if significant(figure.digits) < self.digits or (lone_digit and not self.approximate):
            return False
        excess = (value - figure.value) * (-1 if figure.value < 0 else 1)
        rounded = exact.holds(excess, "<=", figure.place / 2)
        cut = not lone_digit and exact.holds(excess, "<", figure.place)
        return exact.holds(excess, ">=", -figure.place / 2) and (rounded or cut)

    def _slack(self, claim: Claim, before: t.Node) -> dict[Fraction, Fraction]:
        """The decimals that the right side brings in, and how far rounding may have moved each."""
        earlier = {number.value for number in numerals(before)}
        return {
            number.value: unit(number) / 2
            for number in sorted(numerals(claim.right), key=unit, reverse=True)
            if is_decimal(number)
            and significant(number) >= max(2, self.digits)
            and number.value not in earlier
            and not is_given(number.value, claim.model)
        }

    def _is_exact_unrounded(self, claim: Claim) -> bool:
        """Whether the step holds once each decimal is the part of the left side that it rounds.

        This serves where some term is not determined, so that the sides have no values to compare.
        """
        slack = self._slack(claim, claim.left)
        moves: dict[Fraction, Fraction] = {}
        for part in pieces(claim.left) if slack else ():
            if isinstance(part, TERMS) or not contains(part, (*TERMS, t.Slot, t.Parameter)):
                value: Exact = None if free_slots(part) else self.valuation.of(part)
                for figure in slack if exact.is_rational(value) else ():
                    if abs(value - figure) <= slack[figure]:
                        moves[figure] = value - figure
        mended = replace(claim, right=_moved(claim.right, moves.items()))
        return bool(moves) and decide(mended, self.valuation).holds is True

    def _is_within_reach(self, claim: Claim, before: t.Node) -> bool:
        """Whether the decimals that the right side brings in could stand for values that fit."""
        slack = self._slack(claim, before)
        cells = claim.cells(self.value, claim.model.vocabulary)
        return bool(slack) and all(self._brackets(claim.right, slack, *cell) for cell in cells)

    def _brackets(
        self,
        side: t.Node,
        slack: dict[Fraction, Fraction],
        setting: Setting,
        wanted: Exact,
        written: Exact,
    ) -> bool:
        """Whether moving each decimal as far as it may, the helpful way, reaches the value."""
        if exact.holds(wanted, "=", written):
            return True
        toward = ">" if exact.holds(wanted, ">", written) else "<"
        moves = {}
        for figure, room in slack.items():
            raised = self.value(_moved(side, [(figure, room)]), setting)
            moves[figure] = room if exact.holds(raised, toward, written) else -room
        return exact.holds(self.value(_moved(side, moves.items()), setting), toward + "=", wanted)


class Figure(NamedTuple):
    """A plain decimal, which may be `-0.5` or `2.1 * 10^-3`, and the value of its last place."""

    digits: t.Number
    value: Fraction
    place: Fraction


def plain_figure(entry: t.Node) -> Figure | None:
    match entry:
        case t.Number(value):
            return Figure(entry, value, unit(entry))
        case t.Negative(operand) if figure := plain_figure(operand):
            return figure._replace(value=-figure.value)
        case t.Product((t.Number() as digits, t.Power(t.Number(base), exponent))) if base == 10:
            power = numeral_value(exponent)
            if power is not None and power.denominator == 1:
                scale = base ** int(power)
                return Figure(digits, digits.value * scale, unit(digits) * scale)
    return None


def _normalised(claim: Claim) -> Claim:
    """Proportional sides as the equation of their shares."""
    (left, slots), (right, _) = (over_query(s, claim.query) for s in (claim.left, claim.right))
    shares = (t.Quotient(side, sum_over(slots, side)) for side in (left, right))
    return Claim(next(shares), "=", next(shares), claim.model)


def _moved(side: t.Node, moves: Iterable[tuple[Fraction, Fraction]]) -> t.Node:
    by_figure = dict(moves)

    def move(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Number) and node.value in by_figure:
            return t.Number(node.value + by_figure[node.value])
        return node if isinstance(node, t.Probability | t.Moment) else None

    return rewrite(side, move)
