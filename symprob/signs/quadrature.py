"""Digits for an integral or sum with no closed form, given only if they are seen to settle."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import mpmath
import sympy

Function: TypeAlias = Callable[..., Any]

OPEN = (sympy.Integral, sympy.Sum)
DIGITS = 18
TRUSTED_DIGITS = 13
_MOST_TERMS = 20_000
_TERMS_BEFORE_TAIL = 2_000


class _Unsettled(ArithmeticError):
    """The digits do not settle, so the value may not exist."""


def estimate(operator: Any) -> Any | None:
    """An integral or sum with no free symbols as a sympy Float, or None."""
    try:
        with mpmath.workdps(DIGITS):
            value = _compiled(operator, ())()
            is_real = isinstance(value, mpmath.mpf) and mpmath.isfinite(value)
            return sympy.Float(value, DIGITS) if is_real else None
    except (ArithmeticError, ValueError, TypeError, LookupError, NameError, NotImplementedError):
        return None


def estimated(value: Any) -> Any | None:
    """The value with digits in place of its open integrals and sums, or None."""
    digits = {operator: estimate(operator) for operator in _outermost(value)}
    return None if None in digits.values() else value.xreplace(digits)


def peeled(operator: Any) -> tuple[Any, Any, Any, Any]:
    """The function, variable and limits of the outermost of some nested integrals or sums."""
    *inner, (x, lower, upper) = operator.limits
    function = operator.func(operator.function, *inner) if inner else operator.function
    return function, x, lower, upper


def _outermost(value: Any) -> list[Any]:
    if isinstance(value, OPEN):
        return [value]
    return [operator for part in value.args for operator in _outermost(part)]


def _compiled(value: Any, symbols: Sequence[Any]) -> Function:
    """The value as a function of floats. Its code is printed from the tree, with no user's name."""
    if isinstance(value, OPEN):
        function, x, *ends = peeled(value)
        body = _compiled(function, (*symbols, x))
        lower, upper = (_compiled(end, symbols) for end in ends)
        method = _sum if isinstance(value, sympy.Sum) else _integral
        return lambda *at: method(lambda u: body(*at, u), lower(*at), upper(*at), not symbols)
    parts = {operator: sympy.Dummy() for operator in _outermost(value)}
    inner = [_compiled(operator, symbols) for operator in parts]
    plain = sympy.lambdify(
        [*symbols, *parts.values()], value.xreplace(parts), "mpmath", dummify=True
    )
    return lambda *at: mpmath.mpmathify(plain(*at, *(each(*at) for each in inner)))


def _integral(function: Function, lower: Any, upper: Any, outermost: bool) -> Any:
    def height(x: Any) -> Any:
        try:
            return abs(function(x))
        except ZeroDivisionError:  # a node that rounds onto a singular end
            return 0

    peak, width = _peak(height, lower, upper)
    steps = [peak + side * width * n for n in (1, 8, 64) for side in (-1, 1)]
    points = [lower, *sorted(x for x in steps if lower < x < upper), upper]
    scale = height(peak) * width or 1
    far = [
        peak + side * width * n * 1e30
        for end, side in ((lower, -1), (upper, 1))
        if mpmath.isinf(end)
        for n in (1, 2, 3)
    ]
    if any(height(x) * abs(x) > scale * 10.0**-TRUSTED_DIGITS for x in far):
        raise _Unsettled
    total = error = size = mpmath.mpf(0)
    for first, last in pairwise(points):
        part, doubt = mpmath.quad(lambda x: function(x) / scale, [first, last], error=True)
        total, error, size = total + part, error + doubt, size + abs(part)
    if error > size * 10.0 ** -(TRUSTED_DIGITS if outermost else TRUSTED_DIGITS - 3):
        raise _Unsettled
    return total * scale


def _peak(height: Function, lower: Any, upper: Any) -> tuple[Any, Any]:
    """Where the function is highest, and how wide it is there: quadrature could miss a spike."""
    if mpmath.isfinite(upper - lower):
        grid = [lower + (upper - lower) * n / 16 for n in range(1, 16)]
    else:
        start = lower if mpmath.isfinite(lower) else upper if mpmath.isfinite(upper) else 0
        grid = [start + side * mpmath.mpf(4) ** n for n in range(-8, 13) for side in (-1, 1)]
        grid = sorted(x for x in grid if lower < x < upper)
    at = max(range(len(grid)), key=lambda n: height(grid[n]))
    left, right = grid[max(at - 1, 0)], grid[min(at + 1, len(grid) - 1)]
    while right - left > 1e-9 * abs(right):
        first, second = (2 * left + right) / 3, (left + 2 * right) / 3
        heights = height(first), height(second)
        if 2 * min(height(left), height(right)) >= max(heights):
            break
        left, right = (first, right) if heights[0] < heights[1] else (left, second)
    peak, width = (left + right) / 2, right - left
    while lower < peak + width < upper and 2 * height(peak + width) > height(peak) and width < 1e9:
        width *= 4
    return peak, width


def _sum(function: Function, first: Any, last: Any, outermost: bool) -> Any:
    total = previous = mpmath.mpf(0)
    falling = 0
    for count in range(_MOST_TERMS):
        k = first + count
        if k > last:
            return total
        term = function(k)
        total += term
        falling, previous = falling + 1 if abs(term) < abs(previous) else 0, term
        if falling > 8 and abs(term) * (count + 1) < abs(total) * 10.0**-DIGITS:
            return total
        if falling > _TERMS_BEFORE_TAIL and mpmath.isinf(last):
            tail = _integral(function, k + 1, last, outermost)
            return total + mpmath.sumem(function, [k + 1, last], integral=tail)
    raise _Unsettled
