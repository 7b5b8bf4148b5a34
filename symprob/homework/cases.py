"""The events that a step's shape suggests exclude or imply each other."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import combinations, permutations, product

from symprob.homework.independences import (
    Proposal,
    indexed,
    variables_named,
)
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import negate, number, numeral_value
from symprob.syntax.subscripts import subscript_of
from symprob.syntax.terms import event_key, events_of
from symprob.syntax.walk import find, walk

_MOST_MEMBERS = 12  # of a partition that is written out


def cases(left: t.Node, right: t.Node, own: list[list[t.Probability]]) -> Iterator[Proposal]:
    """Events that stand in the same place in the terms of a sum exclude each other."""
    # A need may not make a term 0, but for the overlap that the author then leaves out.
    conditionals = (term for term in find(t.Probability, left) if term.given or term is left)
    kept = [{*map(event_key, events_of(x))} for x in (*conditionals, *find(t.Probability, right))]
    families = [
        family
        for family in _families(left, right, own)
        if not any(len(keys.intersection(map(event_key, family))) > 1 for keys in kept)
    ]
    unions = [set(map(event_key, union.operands)) for union in find(t.Or, left, right)]
    if families:
        yield tuple(s.Exclusive(family) for family in families)
        yield tuple(
            s.Exclusive(family, set(map(event_key, family)) not in unions) for family in families
        )


def _families(left: t.Node, right: t.Node, own: list[list[t.Probability]]) -> list[t.Nodes]:
    pairs: list[Iterable[t.Node]] = [union.operands for union in find(t.Or, left, right)]
    sums = [
        [find(t.Probability, part) for part in each.terms]
        for each in find(t.Add, left, right)
        if not _is_dotted(each)
    ]
    if any(isinstance(node, t.Negative) for node in walk(left, right)):
        sums.append(own)  # `P(heads) = 1 - P(tails)`
    for one, other in (pair for parts in sums for pair in combinations(parts, 2)):
        events = [
            {event_key(e): e for term in part for e in events_of(term)} for part in (one, other)
        ]
        odd = [[e for key, e in a.items() if key not in b] for a, b in (events, events[::-1])]
        if [*map(len, odd)] == [1, 1] and len({variables_named(each[0]) for each in odd}) == 2:
            pairs.append((odd[0][0], odd[1][0]))
    families: list[dict[Hashable, t.Node]] = []
    for members in ({event_key(event): event for event in pair} for pair in pairs):
        touched = [family for family in families if family.keys() & members]
        families = [family for family in families if family not in touched]
        families.append({key: event for each in (*touched, members) for key, event in each.items()})
    return [tuple(family.values()) for family in families] + [
        *dict.fromkeys(_indexed_families(left, right))
    ]


def _indexed_families(*sides: t.Node) -> Iterator[t.Nodes]:
    """`B_1, ..., B_n`, for a sum over B_i or one with dots."""
    for dotted in filter(_is_dotted, find(t.Add, *sides)):
        first, last = (_events(dotted.terms[at]) for at in (0, -1))
        ends = [e for e in first if e not in last], [e for e in last if e not in first]
        if [*map(len, ends)] == [1, 1]:
            yield ends[0][0], t.Dots(), ends[1][0]
    for total in find(t.Sum, *sides):
        subscripts = filter(None, map(subscript_of, _events(total.body)))
        for sub, index in product(subscripts, total.indices):
            span = index.domain
            if sub.index == index.name and isinstance(span, t.Range) and span.last:
                yield _members(sub.base, span.first, span.last)


def _members(base: str, first: t.Node, last: t.Node) -> t.Nodes:
    low, high = numeral_value(first), numeral_value(last)
    if low is None or high is None or high - low > _MOST_MEMBERS:
        return indexed(base, first), t.Dots(), indexed(base, last)
    return tuple(indexed(base, number(n)) for n in range(int(low), int(high) + 1))


def _events(side: t.Node) -> list[t.Node]:
    return [
        *dict.fromkeys(event for term in find(t.Probability, side) for event in events_of(term))
    ]


def _is_dotted(total: t.Add) -> bool:
    return t.Dots() in total.terms


def implications(
    own: list[list[t.Probability]], mentioned: Collection[Hashable]
) -> Iterator[Proposal]:
    """`P(a)` for `P(a, b)` takes a to imply b, unless the author speaks of a without b."""
    for short, long in (own, own[::-1]):
        lone = {event_key(term.query[0]) for term in short or long if len(term.query) == 1}
        for term in long:
            events = (e for e in events_of(term) if isinstance(e, t.Name | t.Text | t.Comparison))
            for cause, effect in permutations(events, 2):
                is_kept = any(cause in each.given and effect in each.query for each in own[1])
                is_swap = (
                    cause in term.query and effect in term.given and len(long) == len(short) == 1
                )
                is_seen = frozenset(map(event_key, (cause, negate(effect)))) in mentioned
                if event_key(cause) in lone and not (is_kept or is_swap or is_seen):
                    yield (s.Exclusive((cause, negate(effect))),)
