"""Numeric variables with no law, of which a claim can tell only a few values apart."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor

from symprob.premises.law import Law
from symprob.premises.store import Premises
from symprob.premises.variables import Domain, as_value
from symprob.syntax import tree as t
from symprob.syntax.build import numeral_value
from symprob.syntax.walk import find, variables_in

_MOST_VALUES = 64


def with_values_lumped(sides: t.Nodes, premises: Premises) -> Premises:
    """Make each variable finite that is only compared with numerals, with a value for each gap."""
    variables = premises.vocabulary.variables
    names = [
        name
        for name in variables_in(*sides)
        if variables[name].domain in (Domain.COUNTABLE, Domain.OPEN)
    ]
    if not names or premises.of(Law):
        return premises
    trees = (*sides, *(tree for item in premises.items for tree in item.trees))
    lumped = premises.copy()
    compared = {each.name for each in find(t.RandomVariable, *find(t.Comparison, *trees))}
    for name in filter(compared.__contains__, names):
        marks = _marks(t.RandomVariable(name), trees)
        if marks and marks[-1] - marks[0] < _MOST_VALUES:
            values = [*map(Fraction, range(floor(marks[0]) - 1, ceil(marks[-1]) + 2))]
            if variables[name].domain is Domain.OPEN:
                between = ((a + b) / 2 for a, b in pairwise(marks))
                values = sorted({marks[0] - 1, *marks, *between, marks[-1] + 1})
            lumped.declare(
                replace(variables[name], values=tuple(map(as_value, values)), domain=Domain.FINITE)
            )
    return lumped


def _number(value: object) -> Fraction | None:
    is_number = isinstance(value, int | Fraction) and not isinstance(value, bool)
    return Fraction(str(value)) if is_number else None


def _marks(variable: t.RandomVariable, trees: t.Nodes) -> list[Fraction]:
    """The numerals that it is compared with, in order; none if it is used in any other way."""
    comparisons = [each for each in find(t.Comparison, *trees) if variable in each.operands]
    others = [numeral_value(n) for each in comparisons for n in each.operands if n != variable]
    values = [each.value for each in find(t.Outcome, *trees) if each.variable == variable.name]
    marks = {*others, *map(_number, values)}
    is_only_compared = 0 < find(t.RandomVariable, *trees).count(variable) == len(comparisons)
    is_bound = any(slot.variable == variable.name for slot in find(t.Slot, *trees))
    numerals = sorted(mark for mark in marks if mark is not None)
    return numerals if is_only_compared and len(numerals) == len(marks) and not is_bound else []
