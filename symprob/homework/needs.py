"""Proposes what a step may take for granted: independences, a network, cases or a domain.

A proposal is read off the step's shape. It counts only if the checker then proves the step.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations, product

from symprob.homework.independences import (
    Proposal,
    dropped_conditions,
    independences,
    indexed,
    variables_named,
)
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, ZERO, negate, number, numeral_value
from symprob.syntax.subscripts import subscript_of
from symprob.syntax.terms import event_key, events_of, key_of, variables_of
from symprob.syntax.walk import children, find, rewrite, walk


def proposals(
    left: t.Node, right: t.Node, mentioned: Collection[Hashable], factorises: bool
) -> Iterator[Proposal]:
    """The least demanding first.

    `mentioned` is what the exercise `mentions`. Unless the step `factorises`,
    it fails even if all its variables are independent.
    """
    terms = [list(dict.fromkeys(find(t.Probability, side))) for side in (left, right)]
    own = [
        [term for term in side if key_of(term) not in set(map(key_of, other))]
        for side, other in (terms, terms[::-1])
    ]
    dropped, independent = tuple(dropped_conditions(*own)), list(independences(left, right, own))
    domains, cases = tuple(_domains(left, right)), list(_cases(left, right, own))
    ways: list[Proposal] = [
        *independent * factorises,
        domains,
        *_ordered_domains(left, right, mentioned),
        *cases,
        *_implications(own, mentioned),
    ]
    ways += (domains + each for each in independent if domains and each)
    ways += (each + dropped for each in cases[-1:] if dropped)
    yield from filter(None, dict.fromkeys(ways))


def _domains(*sides: t.Node) -> Iterator[s.Statement]:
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
        elif len(values) > 1 and not any(str(v).lower() in ("true", "false") for v in values):
            yield s.Var((name,), t.Values(tuple(values)))


def _bounds(*sides: t.Node) -> Iterator[tuple[t.Node, t.Node]]:
    """Each variable that an event bounds, and its bound."""
    for each in find(t.Comparison, *sides):
        names = variables_named(each) if set(each.relations) - {"=", "!="} else ()
        ends = (end for end in each.operands if not set(variables_named(end)) & set(names))
        yield from product(names, ends)


def _ordered_domains(
    left: t.Node, right: t.Node, mentioned: Collection[Hashable]
) -> Iterator[Proposal]:
    """A variable that is bounded is a count, perhaps up to its largest value, or is continuous."""
    bounds = list(dict.fromkeys(_bounds(left, right)))
    names = tuple(dict.fromkeys(name for name, _ in bounds))
    equalities = (each for each in find(t.Comparison, left, right) if each.relations == ("=",))
    ends = [
        index.domain for index in find(t.Index, left, right) if isinstance(index.domain, t.Range)
    ]
    listed = [
        *(each.operands[-1] for each in equalities),
        *(n for end in ends for n in children(end)),
    ]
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
        yield tuple(s.Given(s.Chain((atom, ZERO), ("=",), ("",))) for atom in atoms)


def _cases(left: t.Node, right: t.Node, own: list[list[t.Probability]]) -> Iterator[Proposal]:
    """Events that stand in the same place in the terms of a sum exclude each other."""
    families = _families(left, right, own)
    terms = find(t.Probability, left, right)
    # A need may not make a term 0, but for the overlap that the author then leaves out.
    kept = [
        term for term in terms if term in find(t.Probability, right) or term.given or term is left
    ]
    families = [
        family
        for family in families
        if all(
            len(set(map(event_key, family)) & set(map(event_key, events_of(term)))) < 2
            for term in kept
        )
    ]
    unions = [set(map(event_key, union.operands)) for union in find(t.Or, left, right)]
    if families:
        yield tuple(s.Exclusive(family) for family in families)
        yield tuple(
            s.Exclusive(family, set(map(event_key, family)) not in unions) for family in families
        )


def _families(left: t.Node, right: t.Node, own: list[list[t.Probability]]) -> list[t.Nodes]:
    pairs: list[Iterable[t.Node]] = [union.operands for union in find(t.Or, left, right)]
    sums = [[find(t.Probability, part) for part in each.terms] for each in find(t.Add, left, right)]
    if any(isinstance(node, t.Negative) for node in walk(left, right)):
        sums.append(own)  # `P(heads) = 1 - P(tails)`
    for one, other in (pair for parts in sums for pair in combinations(parts, 2)):
        events = [
            {event_key(e): e for term in part for e in events_of(term)} for part in (one, other)
        ]
        odd = [[e for key, e in a.items() if key not in b] for a, b in (events, events[::-1])]
        if len(odd[0]) == len(odd[1]) == 1 and variables_named(odd[0][0]) != variables_named(
            odd[1][0]
        ):
            pairs.append((odd[0][0], odd[1][0]))
    families: list[dict[Hashable, t.Node]] = []
    for members in ({event_key(event): event for event in pair} for pair in pairs):
        touched = [family for family in families if family.keys() & members]
        families = [family for family in families if family not in touched]
        families.append({key: event for each in (*touched, members) for key, event in each.items()})
    return [tuple(family.values()) for family in families] + list(_indexed_families(left, right))


def _indexed_families(*sides: t.Node) -> Iterator[t.Nodes]:
    """`B_1, ..., B_n`, for a sum over B_i."""
    found = {}
    for total in find(t.Sum, *sides):
        for index in (index for index in total.indices if isinstance(index.domain, t.Range)):
            events = (
                event for term in find(t.Probability, total.body) for event in events_of(term)
            )
            for sub in filter(None, map(subscript_of, events)):
                ends = [end for end in (index.domain.first, index.domain.last) if end]  # type: ignore[union-attr]
                if sub.index == index.name and len(ends) == 2:
                    found[sub.base] = (
                        indexed(sub.base, ends[0]),
                        t.Dots(),
                        indexed(sub.base, ends[1]),
                    )
    return iter(found.values())


def _implications(
    own: list[list[t.Probability]], mentioned: Collection[Hashable]
) -> Iterator[Proposal]:
    """`P(a)` for `P(a, b)` takes a to imply b, unless the author speaks of a without b."""
    for short, long in (own, own[::-1]):
        lone = {event_key(term.query[0]) for term in short or long if len(term.query) == 1}
        for term in long:
            events = (e for e in events_of(term) if isinstance(e, t.Name | t.Text | t.Comparison))
            for cause, effect in permutations(events, 2):
                is_kept = term in own[1] and cause in term.given and effect in term.query
                is_swap = (
                    cause in term.query and effect in term.given and len(long) == len(short) == 1
                )
                is_seen = frozenset(map(event_key, (cause, negate(effect)))) in mentioned
                if event_key(cause) in lone and not (is_kept or is_swap or is_seen):
                    yield (s.Exclusive((cause, negate(effect))),)


def mentions(terms: Sequence[t.Probability]) -> set[Hashable]:
    """Each two events that some term has together, and each variable that one gives a value."""
    keys = (map(event_key, events_of(term)[:8]) for term in terms)
    valued = (each for each in find(t.Comparison, *terms) if each.relations == ("=",))
    pairs = {frozenset(pair) for events in keys for pair in combinations(events, 2)}
    return {*pairs, *(variables_of(t.Probability((each,))) for each in valued)}


def over_all_values(side: t.Node, domains: Iterable[s.Var]) -> t.Node:
    """The side with each sum over the whole of one of these domains written as `sum_k`."""
    whole = {(str(each.names[0]).lower(), each.domain) for each in domains}

    def widened(node: t.Node) -> t.Node | None:
        if not isinstance(node, t.Sum) or len(node.indices) > 1:
            return None
        index = node.indices[0]
        owners = (
            c.operands[0] for c in find(t.Comparison, node.body) if c.operands[1:] == (index.name,)
        )
        if not any((str(owner).lower(), index.domain) in whole for owner in owners):
            return None
        return t.Sum((t.Index(index.name),), rewrite(node.body, widened), span=node.span)

    return rewrite(side, widened)
