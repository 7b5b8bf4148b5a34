"""Counts with no law, of which a claim can tell only a few values apart."""

from __future__ import annotations

from dataclasses import replace
from math import ceil, floor

from symprob.premises.law import Law
from symprob.premises.store import Premises
from symprob.premises.variables import Domain
from symprob.syntax import tree as t
from symprob.syntax.build import numeral_value
from symprob.syntax.walk import find, variables_in

_MOST_VALUES = 64


def with_counts_lumped(sides: t.Nodes, premises: Premises) -> Premises:
    """Make each count finite that is only compared with numerals: one value stands for each tail."""
    variables = premises.vocabulary.variables
    counts = [name for name in variables_in(*sides) if variables[name].domain is Domain.COUNTABLE]
    if not counts or premises.of(Law):
        return premises
    trees = (*sides, *(tree for item in premises.items for tree in item.trees))
    lumped = premises.copy()
    for name in counts:
        if (marks := _marks(t.RandomVariable(name), trees)) and max(marks) - min(
            marks
        ) < _MOST_VALUES:
            values = tuple(range(floor(min(marks)) - 1, ceil(max(marks)) + 2))
            lumped.declare(replace(variables[name], values=values, domain=Domain.FINITE))
    return lumped


def _marks(count: t.RandomVariable, trees: t.Nodes) -> list[float]:
    """The numerals that it is compared with; none if it is used in any other way."""
    comparisons = [each for each in find(t.Comparison, *trees) if count in each.operands]
    others = [numeral_value(n) for each in comparisons for n in each.operands if n != count]
    values = [each.value for each in find(t.Outcome, *trees) if each.variable == count.name]
    marks = [*others, *(value if isinstance(value, int) else None for value in values)]
    is_only_compared = find(t.RandomVariable, *trees).count(count) == len(comparisons)
    return (
        [float(mark) for mark in marks if mark is not None]
        if is_only_compared and None not in marks
        else []
    )
