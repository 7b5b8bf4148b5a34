"""Proposes what a step may take for granted: independences, a network, cases or a domain.

A proposal is read off the step's shape. It counts only if the checker then proves the step.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import combinations

from symprob.homework.cases import cases, implications
from symprob.homework.domains import listed_domains, ordered_domains
from symprob.homework.independences import (
    Proposal,
    dropped_conditions,
    independences,
)
from symprob.syntax import tree as t
from symprob.syntax.terms import event_key, events_of, key_of, variables_of
from symprob.syntax.walk import find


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
    domains, exclusions = tuple(listed_domains(left, right)), list(cases(left, right, own))
    ways: list[Proposal] = [
        *independent * factorises,
        domains,
        *ordered_domains(left, right, mentioned),
        *exclusions,
        *implications(own, mentioned),
    ]
    ways += (domains + each for each in independent if domains and each)
    ways += (each + dropped for each in exclusions[-1:] if dropped)
    yield from filter(None, dict.fromkeys(ways))


def mentions(terms: Sequence[t.Probability]) -> set[Hashable]:
    """Each two events that some term has together, and each variable that one gives a value."""
    keys = (map(event_key, events_of(term)[:8]) for term in terms)
    valued = (each for each in find(t.Comparison, *terms) if each.relations == ("=",))
    pairs = {frozenset(pair) for events in keys for pair in combinations(events, 2)}
    return {*pairs, *(variables_of(t.Probability((each,))) for each in valued)}
