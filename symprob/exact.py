"""Exact numbers: a Fraction where that will do, and a sympy expression where it will not.

sympy takes most of a second to import, so it is loaded only when a value needs it.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from symprob import limits
from symprob.errors import Undecided, Undefined

Exact: TypeAlias = Any  # Fraction | int | sympy.Expr

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}

_LARGEST_EXP = 10**9  # e^x is never multiplied out, so it need only have a decimal
_LONG_BITS = 2_000
_SYMPY_NAMES = {"abs": "Abs", "max": "Max", "min": "Min", "binom": "binomial", "ceil": "ceiling"}
_PLAIN_NAMES = ("sqrt", "exp", "log", "erf", "factorial", "gamma", "sin", "cos", "tan", "atan")
FUNCTIONS = {*_SYMPY_NAMES, *_PLAIN_NAMES, "floor", "Phi"}


def is_rational(value: Exact) -> bool:
    return isinstance(value, Fraction | int)


def is_symbolic(value: Exact) -> bool:
    return not is_rational(value) and bool(value.free_symbols)


def to_sympy(value: Exact) -> Any:
    import sympy

    if is_rational(value):
        return sympy.Rational.from_coprime_ints(int(value.numerator), int(value.denominator))
    return value


def lowered(value: Exact) -> Exact:
    """The value as a Fraction if it is rational. An undefined or complex value is refused."""
    if is_rational(value) or not hasattr(value, "is_Rational"):
        return value
    if value.is_Rational:
        return Fraction(int(value.p), int(value.q))
    import sympy

    if value.has(sympy.nan, sympy.zoo) or (value.is_number and value.is_extended_real is False):
        raise Undefined("This has no real value.")
    return value


def tidy(value: Exact) -> Exact:
    """The value in the form that a person would write."""
    if is_rational(value):
        return value
    from symprob.signs import shielded
    from symprob.tidying import tidied

    return lowered(shielded(tidied, value))


def constant(name: str) -> Exact:
    import sympy

    return {"e": sympy.E, "pi": sympy.pi, "oo": sympy.oo}[name]


def power(base: Exact, exponent: Exact) -> Exact:
    if not is_rational(base) and base == constant("e"):
        return function("exp", [exponent])
    if not (is_rational(base) and abs(base) in (0, 1)):
        size = abs(exponent.numerator) if is_rational(exponent) else _size(exponent)
        limits.require(size, limits.EXPONENT, "factors in a power")
    if is_rational(exponent):
        if base == 0 and exponent < 0:
            raise Undefined("This divides by zero.")
        if is_rational(base) and exponent.denominator == 1:
            digits = _digits(base) * abs(exponent) if abs(base) not in (0, 1) else 1
            limits.require(digits, limits.RESULT_DIGITS, "digits in a result")
            return Fraction(base) ** int(exponent)
    with limits.interruptible():
        return lowered(to_sympy(base) ** to_sympy(exponent))


def _size(value: Exact) -> float:
    """About how far a finite number is from 0; and 0 for anything else."""
    if is_rational(value):
        return abs(value)  # type: ignore[no-any-return]
    return abs(float(decimal(value, 3) or 0)) if value.is_number and value.is_finite else 0


def _digits(value: Fraction | int) -> float:
    return max(value.numerator.bit_length(), value.denominator.bit_length()) * math.log10(2)


def function(name: str, arguments: list[Exact]) -> Exact:
    """One of `FUNCTIONS` at exact arguments."""
    if name in ("binom", "factorial", "gamma", "exp"):
        most = _LARGEST_EXP if name == "exp" else limits.EXPONENT
        limits.require(_size(arguments[0]), most, f"factors in {name}( )")
    if all(map(is_rational, arguments)):
        if name in ("max", "min"):
            return max(arguments) if name == "max" else min(arguments)
        if name in ("floor", "ceil"):
            return Fraction(getattr(math, name)(arguments[0]))
        if name == "factorial" and arguments[0].denominator == 1 and arguments[0] >= 0:
            return Fraction(math.factorial(int(arguments[0])))
        if name == "abs":
            return abs(arguments[0])
        if name == "binom" and all(a.denominator == 1 and a >= 0 for a in arguments):
            return Fraction(math.comb(*map(int, arguments)))
    import sympy

    values = [to_sympy(argument) for argument in arguments]
    with limits.interruptible():
        if name == "Phi":
            return lowered((1 + sympy.erf(values[0] / sympy.sqrt(2))) / 2)
        return lowered(getattr(sympy, _SYMPY_NAMES.get(name, name))(*values))


def sign(value: Exact, ranges: Mapping[str, Any] = {}) -> int | None:
    """-1, 0 or 1 if that is proved, for every value of the parameters; otherwise None.

    `ranges` has a `ParameterRange` for any of them.
    """
    if is_rational(value):
        return int(value > 0) - int(value < 0)
    signs = _possible_signs(value, ranges)
    return min(signs) if len(signs) == 1 else None


def _possible_signs(value: Exact, ranges: Mapping[str, Any]) -> frozenset[int]:
    if is_rational(value):
        return frozenset({int(value > 0) - int(value < 0)})
    from symprob.signs import possible_signs

    with limits.interruptible():
        return possible_signs(value, ranges)


def holds(left: Exact, relation: str, right: Exact, ranges: Mapping[str, Any] = {}) -> bool:
    """Whether the relation holds between two values; `Undecided` if that cannot be told."""
    if is_rational(left) and is_rational(right):
        return bool(RELATIONS[relation](left, right))
    signs = {0} if left == right else _possible_signs(left - right, ranges)
    verdicts = {bool(RELATIONS[relation](each, 0)) for each in signs}
    if len(verdicts) != 1:
        raise Undecided(f"It is not known whether {spell(left)} {relation} {spell(right)}.")
    return verdicts.pop()


def spell(value: Exact) -> str:
    """The value in full, as sympy reads it."""
    if not is_rational(value):
        from symprob.tidying import spelt

        return spelt(value)
    parts = (value.numerator,) if value.denominator == 1 else (value.numerator, value.denominator)
    return "/".join(_numeral(int(part)) for part in parts)


def _numeral(number: int) -> str:
    if number.bit_length() < _LONG_BITS:
        return str(number)
    import flint

    return str(flint.fmpz(number))  # str(int) is quadratic, and refuses over 4,300 digits


def _leading(number: int) -> Decimal:
    """A whole number, with those digits left off that no decimal shows."""
    spare = max(0, number.bit_length() - _LONG_BITS)
    wide = Context(prec=_LONG_BITS // 4, Emax=10**9)
    return wide.multiply(number >> spare, wide.power(2, spare)) if spare else Decimal(number)


def decimal(value: Exact, digits: int = 6) -> Decimal | None:
    """The value to so many significant digits, or None if it is symbolic."""
    context = Context(prec=digits, Emax=10**9, Emin=-(10**9))
    if is_rational(value):
        return context.divide(_leading(int(value.numerator)), _leading(int(value.denominator)))
    if value.free_symbols:
        return None
    if value.is_infinite:
        return Decimal("Infinity" if value.is_extended_positive else "-Infinity")
    from symprob.signs.numbers import with_tails
    from symprob.signs.quadrature import OPEN, TRUSTED_DIGITS, estimated

    with limits.interruptible():
        if value.has(*OPEN):
            context.prec = min(digits, TRUSTED_DIGITS)
            if (value := estimated(value)) is None:
                return None
        approximate = with_tails(value).evalf(digits + 10, maxn=1000, chop=False)
        if not approximate.is_comparable or not approximate.is_Number:  # no digit is sure
            return Decimal(0) if sign(value) == 0 else None
    try:
        return context.create_decimal(str(approximate))
    except (ArithmeticError, ValueError):  # past any exponent that a Decimal has
        return None
