"""The independences that a step's shape suggests that it takes for granted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import product, takewhile

from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import add, number, numeral_value
from symprob.syntax.names import capitalised, is_capital
from symprob.syntax.subscripts import subscript_of
from symprob.syntax.terms import events_of, subjects, terms_in, variables_of
from symprob.syntax.walk import find

Proposal = tuple[s.Statement, ...]


def independences(
    left: t.Node, right: t.Node, own: list[list[t.Probability]]
) -> Iterator[Proposal]:
    """The least demanding first. `own` has the terms of each side that the other lacks."""
    yield tuple(_factorised_apart(*own))
    yield tuple(dropped_conditions(*own))
    yield tuple(_markov(*own))
    yield tuple(_factorised(*own))
    yield from map(_network, sorted(own, key=len, reverse=True))
    are_idle = any(term.given for term in own[1])  # its conditions, if all were independent
    if not are_idle or len(variables_of(left, right)) == 2:
        yield _all_independent(left, right)


def variables_named(event: t.Node) -> t.Nodes:
    """The variables of an event, as an independence names them."""
    if isinstance(event, t.Dots):
        return (event,)
    if isinstance(event, t.Binder) and isinstance(span := event.indices[0].domain, t.Range):
        bases = [sub.base for sub in map(subscript_of, subjects(event)) if sub]
        return tuple(t.Subscript(base, span.first, span.last) for base in bases)

    def capital(node: t.Node) -> t.Node:
        if isinstance(node, t.Subscript):
            return t.Subscript(capitalised(node.base), node.index, node.last)
        return t.Name(capitalised(node.name)) if isinstance(node, t.Name) else node

    return tuple(map(capital, subjects(event)))


def _variables(events: Iterable[t.Node]) -> t.Nodes:
    names = [name for event in events for name in variables_named(event)]
    return tuple(n for at, n in enumerate(names) if n not in names[:at] or n == t.Dots())


def _ranged(names: t.Nodes) -> t.Nodes:
    """The names with `X_1, X_2, ..., X_n` as `X_{1:n}`."""
    if t.Dots() not in names[1:-1]:
        return names
    at = names.index(t.Dots(), 1)
    last = subscript_of(names[at + 1])
    run = [
        *takewhile(
            lambda sub: sub and last and sub.base == last.base,
            map(subscript_of, names[at - 1 :: -1]),
        )
    ]
    if not run or not last or not run[-1]:
        return names
    whole = t.Subscript(last.base, run[-1].index, last.index)
    return (*names[: at - len(run)], whole, *_ranged(names[at + 2 :]))


def _ends(name: t.Node) -> tuple[t.Node | None, t.Node | None]:
    sub = subscript_of(name)
    return (sub.index, sub.last) if sub else (None, None)


def _without(long: t.Nodes, short: t.Nodes) -> t.Nodes:
    """What is left of the variables, or none unless all of the shorter list are among them."""
    rest = list(long)
    for name in short:
        if name in rest:
            rest.remove(name)
            continue
        trimmed = {at: cut for at, each in enumerate(rest) if (cut := _trimmed(each, name))}
        if not trimmed:
            return ()
        rest[min(trimmed)] = trimmed[min(trimmed)]
    return () if t.Dots() in rest else tuple(rest)


def _trimmed(run: t.Node, end: t.Node) -> t.Subscript | None:
    """`X_{1:t}` without `X_t` is `X_{1:t-1}`."""
    part = subscript_of(end)
    if not isinstance(run, t.Subscript) or not run.last or not part or part.base != run.base:
        return None
    if (part.last or part.index) == run.last:
        return t.Subscript(run.base, run.index, _shifted(part.index, -1))
    if part.index == run.index:
        return t.Subscript(run.base, _shifted(part.last or part.index, 1), run.last)
    return None


def _shifted(index: t.Node, by: int) -> t.Node:
    terms = index.terms if isinstance(index, t.Add) else (index,)
    letters = [term for term in terms if numeral_value(term) is None]
    shift = by + sum(numeral_value(term) or 0 for term in terms)
    return add([*letters, number(shift)] if shift or not letters else letters)


def _independent(groups: Iterable[t.Nodes], given: t.Nodes) -> s.Statement:
    return s.Assume(s.Independence(tuple(groups), given))


def dropped_conditions(*sides: list[t.Probability]) -> Iterator[s.Statement]:
    """`P(a | b, c)` for `P(a | c)` takes A _|_ B | C."""
    found: dict[s.Statement, None] = {}
    for one, other in product(*sides):
        if _variables(one.query) == _variables(other.query):
            conditions = _ranged(_variables(one.given)), _ranged(_variables(other.given))
            for short, long in (conditions, conditions[::-1]):
                if gone := _without(long, short):
                    found[_independent((_variables(one.query), gone), short)] = None
    return iter(found)


def _factorised(*sides: list[t.Probability]) -> Iterator[s.Statement]:
    """`P(a, b | c)` for `P(a | c) P(b | c)` takes A _|_ B | C."""
    found: dict[s.Statement, None] = {}
    for joints, factors in (sides, sides[::-1]):
        for joint in joints:
            asked, given = _ranged(_variables(joint.query)), _variables(joint.given)
            for condition in dict.fromkeys(_variables(factor.given) for factor in factors):
                if not set(given) <= set(condition) <= {*given, *asked}:
                    continue
                rest = tuple(name for name in asked if name not in condition)
                alike = (f.query for f in factors if _variables(f.given) == condition)
                groups = [*dict.fromkeys(_ranged(_variables(query)) for query in alike)]
                parts = [group for group in groups if set(group) < set(rest)]
                if len(parts) > 1 and sum(map(len, parts)) == len(rest):
                    found[_independent(parts, condition)] = None
                elif len(rest) == 1 and _ends(rest[0])[1] is not None and rest not in groups:
                    found[_mutual(rest, condition)] = None
    return iter(found)


def _markov(*sides: list[t.Probability]) -> Iterator[s.Statement]:
    """A factor `P(x_t | x_{t-1})` of a joint takes X_t to depend on nothing else before it."""
    for joints, factors in (sides, sides[::-1]):
        names = _ranged(_variables(event for joint in joints[:1] for event in joint.query))
        runs = [name for name in names if isinstance(name, t.Subscript) and name.last]
        for factor in factors if runs else ():
            asked, given = _variables(factor.query), _variables(factor.given)
            now = _ends(asked[0])[0]
            if now is not None and given and all(map(subscript_of, given)):
                at_once = {sub.base for sub in map(subscript_of, given) if sub and sub.index == now}
                past = (
                    replace(r, last=now if r.base in at_once else _shifted(now, -1)) for r in runs
                )
                if gone := _without(tuple(past), given):
                    yield _independent((asked, gone), given)


def _factorised_apart(*sides: list[t.Probability]) -> Iterator[s.Statement]:
    """Factors with one condition are independent given it, as in naive Bayes."""
    groups: dict[t.Nodes, dict[t.Nodes, None]] = defaultdict(dict)
    whole = [set(_variables(part)) for term in sides[0] for part in (term.query, term.given)]
    for term in sides[1]:
        if any(set(_variables(term.query)) < each for each in whole):
            groups[_variables(term.given)][_variables(term.query)] = None
    return (_independent(asked, given) for given, asked in groups.items() if len(asked) > 1)


def _mutual(names: t.Nodes, given: t.Nodes = ()) -> s.Statement:
    match names:
        case (t.Subscript(base, first, t.Node() as last),):
            names = (indexed(base, first), t.Dots(), indexed(base, last))
    return _independent(((name,) for name in names), given)


def indexed(base: str, index: t.Node) -> t.Node:
    is_plain = isinstance(index, t.Name | t.Number)
    return t.Name(f"{base}_{index}") if is_plain else t.Subscript(base, index)


def _network(terms: list[t.Probability]) -> Proposal:
    """The graph in which each term is a node's table."""
    parents: dict[t.Node, t.Nodes] = {}
    for term in terms:
        for name in _variables(term.query):
            parents.setdefault(name, _variables(term.given))
    nodes = tuple(dict.fromkeys(n for child, above in parents.items() for n in (*above, child)))
    try:
        TopologicalSorter(parents).prepare()
    except CycleError:
        return ()
    arrows = tuple((parent, child) for child, above in parents.items() for parent in above)
    is_plain = not any(node == t.Dots() or getattr(node, "last", None) for node in nodes)
    return (s.Network(nodes, arrows),) if is_plain and arrows and len(nodes) > 2 else ()


def _all_independent(*sides: t.Node) -> Proposal:
    """No independence proves a step that this does not."""
    names = _variables(
        part
        for term in terms_in(*sides)
        for part in events_of(term) or filter(_is_random, subjects(term))
    )
    ends = [index.domain for index in find(t.Index, *sides) if isinstance(index.domain, t.Range)]
    bases = {sub.base for sub in map(subscript_of, names) if sub}
    if (
        ends
        and ends[0].last
        and len(bases) == 1
        and all(map(subscript_of, set(names) - {t.Dots()}))
    ):
        return (_mutual((t.Subscript(bases.pop(), ends[0].first, ends[0].last),)),)
    return (_mutual(names),) if len(names) > 1 else ()


def _is_random(name: t.Node) -> bool:
    return is_capital(str(name)) or str(name)[0] in "xyz"
