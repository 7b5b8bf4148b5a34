"""Subscripts as they are typed in plain text, and sums whose indices go without saying."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from symprob.syntax import tree as t
from symprob.syntax.build import ONE, numeral_value
from symprob.syntax.names import fold
from symprob.syntax.statements import Chain
from symprob.syntax.subscripts import index_letters, subscript_of
from symprob.syntax.walk import contains, find, map_children, rewrite, walk

N = TypeVar("N", bound=t.Node)

_RUN_TOGETHER = re.compile(r"([A-Za-z]+?)_?([ijkmntNT])")


def with_subscripts(claim: N, indexed: Collection[str]) -> N:
    """The claim with `xn` as `x_n`, and `P(Xt+1)` as `P(X_{t+1})`.

    `indexed` has the folded names that the model subscripts; the claim's `x1` adds x to them.
    """
    events = [event for term in find(t.Probability, claim) for event in term.query + term.given]
    shifted = {id(event): sub for event in events if (sub := _shifted(event))}
    if not (shifted or indexed or contains(claim, (t.Dots, t.Prod))):
        return claim
    subscripts = [*shifted.values(), *filter(None, map(subscript_of, walk(claim)))]
    bases = {*indexed, *(fold(subscript.base) for subscript in subscripts)}

    def subscripted(node: t.Node) -> t.Node | None:
        parts = _RUN_TOGETHER.fullmatch(node.name) if isinstance(node, t.Name) else None
        if parts and len(parts[1]) == 1 and fold(parts[1]) in bases:
            return t.Name(f"{parts[1]}_{parts[2]}", span=node.span)
        return shifted.get(id(node))

    return _with_limits(map_children(claim, lambda side: rewrite(side, subscripted)))


def with_indices(chain: Chain) -> Chain:
    """The chain with `sum_{ij}` as `sum_{i,j}`, and with an index for each bare sum."""
    if not contains(chain, t.Binder):
        return chain
    subject = chain.sides[0]

    def indexed(node: t.Node) -> t.Node | None:
        if not isinstance(node, t.Binder):
            return None
        body = rewrite(node.body, indexed)
        used = {*(name.name for name in find(t.Name, body)), *index_letters(body)}
        indices = tuple(part for index in node.indices for part in _apart(index, used))
        if not indices:
            indices = tuple(t.Index(t.Name(name)) for name in _unsaid_indices(body, subject))
        elif isinstance(subject, t.Moment) and _is_weight(node):  # `E[X] = Σ x P(x)`
            body = t.Product((indices[0].name, body))
        return replace(node, indices=indices, body=body)

    return map_children(chain, lambda side: rewrite(side, indexed))


def _apart(index: t.Index, used: Collection[str]) -> tuple[t.Index, ...]:
    name = str(index.name)
    if index.domain is None and name not in used and all(letter in used for letter in name):
        return tuple(t.Index(t.Name(letter), span=index.span) for letter in name)
    return (index,)


def _unsaid_indices(body: t.Node, subject: t.Node) -> list[str]:
    """The names that the first side lacks or, as below Bayes' rule, those left of its bar."""
    if letters := [n for n in index_letters(body) if n not in index_letters(subject)]:
        return letters[:1]
    asked = [] if body in walk(subject) else [name.name for name in find(t.Name, subject)]
    subjects = {str(each.operands[0]) for each in find(t.Comparison, body)}
    terms = find(t.Probability, body)
    inside = dict.fromkeys(name.name for name in find(t.Name, *terms))
    negated = {str(each.operand) for each in find(t.Not, body)}
    if new := [name for name in inside if name not in {*asked, *subjects, *negated}]:
        return [name for name in new if name.islower()] or new
    query = subject.query if isinstance(subject, t.Probability) else ()
    return [str(event) for event in query if str(event) in inside]


def _is_weight(node: t.Binder) -> bool:
    """Whether what looks like the sum's index stands apart from its sign."""
    index = node.indices[0].span
    if not node.span or not index or len(node.indices) > 1:
        return False
    return node.span.passage.text[node.span.start : index.start].strip() in ("Σ", "∑")


def _shifted(event: t.Node) -> t.Subscript | None:
    match event:
        case t.Add((t.Name(name), shift)) if numeral_value(shift) is not None:
            if parts := _RUN_TOGETHER.fullmatch(name):
                return t.Subscript(parts[1], t.Add((t.Name(parts[2]), shift)), span=event.span)
    return None


def _with_limits(claim: N) -> N:
    """A bare `prod_i` runs from 1 to the claim's length, if it has just one."""
    lengths = index_letters(claim)

    def limited(node: t.Node) -> t.Node | None:
        if not isinstance(node, t.Binder) or len(node.indices) > 1 or node.indices[0].domain:
            return None
        counter = node.indices[0].name
        if str(counter) not in index_letters(node.body):
            return None
        index = t.Index(counter, t.Range(ONE, t.Name(lengths[0])))
        return replace(node, indices=(index,), body=rewrite(node.body, limited))

    spans = contains(claim, (t.Dots, t.Subscript))
    return (
        map_children(claim, lambda side: rewrite(side, limited))
        if spans and len(lengths) == 1
        else claim
    )
