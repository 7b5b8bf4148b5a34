"""The values that a step's shape suggests that its variables take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from fractions import Fraction
from itertools import product

from symprob.homework.independences import (
    Proposal,
    variables_named,
)
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, ZERO, number, numeral_value
from symprob.syntax.terms import variables_of
from symprob.syntax.walk import children, find, rewrite


def listed_domains(*sides: t.Node) -> Iterator[s.Statement]:
    """A variable takes just the values that the step lists."""
    listed: dict[t.Node, list[t.Node]] = defaultdict(list)
    counters = {i.name: i.domain for i in find(t.Index, *sides) if isinstance(i.domain, t.Range)}
    ordered = {name for name, _ in _bounds(*sides)}
    for each in find(t.Comparison, *sides):
        name, value = each.operands[0], each.operands[-1]
        if each.relations != ("=",) or not isinstance(name, t.Name):
            continue
        if value in counters:
            listed[variables_named(name)[0]] = [counters[value]]
        elif numeral_value(value) is not None or len(str(value)) > 1:
            values = listed[variables_named(name)[0]]
            values += [value] * (value not in values)
    for name, values in listed.items():
        if name in ordered:
            continue
        if isinstance(values[0], t.Range):
            yield s.Var((name,), values[0])
        elif values == [ONE] and find(t.Moment, *sides):  # an indicator
            yield s.Var((name,), t.Values((ZERO, ONE)))
        elif len(values) > 1 and not any(str(v).lower() in ("true", "false") for v in values):
            yield s.Var((name,), t.Values(tuple(values)))


def ordered_domains(
    left: t.Node, right: t.Node, mentioned: Collection[Hashable]
) -> Iterator[Proposal]:
    """A variable that is bounded is a count, perhaps up to its largest value, or is continuous."""
    bounds = list(dict.fromkeys(_bounds(left, right)))
    names = tuple(dict.fromkeys(name for name, _ in bounds))
    equalities = (each for each in find(t.Comparison, left, right) if each.relations == ("=",))
    listed = [each.operands[-1] for each in equalities]
    spans = (index.domain for index in find(t.Index, left, right) if index.name in listed)
    listed += [end for span in spans if isinstance(span, t.Range) for end in children(span)]
    values = [value for value in map(numeral_value, listed) if value is not None]
    marks = [numeral_value(end) or Fraction(0) for _, end in bounds]
    if names and all(mark.denominator == 1 for mark in marks):
        yield (s.Var(names, t.Range(ZERO, None)),)
        if values and min(values) == 1:
            yield (s.Var(names, t.Range(ONE, None)),)
        if values and max(values) > max(marks):
            yield (s.Var(names, t.Range(ZERO, number(max(values)))),)
    if names and not any(variables_of(t.Probability((name,))) in mentioned for name in names):
        atoms = (t.Probability((t.Comparison(bound, ("=",)),)) for bound in bounds)
        yield tuple(s.stating(atom, "=", ZERO) for atom in atoms)


def _bounds(*sides: t.Node) -> Iterator[tuple[t.Node, t.Node]]:
    """Each variable that an event bounds, and its bound."""
    for each in find(t.Comparison, *sides):
        names = variables_named(each) if set(each.relations) - {"=", "!="} else ()
        ends = (end for end in each.operands if not set(variables_named(end)) & set(names))
        yield from product(names, ends)


def over_all_values(side: t.Node, domains: Iterable[s.Var]) -> t.Node:
    """The side with each sum over the whole of one of these domains written as `sum_k`."""
    whole = {(str(each.names[0]).lower(), each.domain) for each in domains}

    def widened(node: t.Node) -> t.Node | None:
        if not isinstance(node, t.Sum) or len(node.indices) != 1:
            return None
        index = node.indices[0]
        owners = (
            c.operands[0] for c in find(t.Comparison, node.body) if c.operands[1:] == (index.name,)
        )
        if not any((str(owner).lower(), index.domain) in whole for owner in owners):
            return None
        return t.Sum((t.Index(index.name),), rewrite(node.body, widened), span=node.span)

    return rewrite(side, widened)
