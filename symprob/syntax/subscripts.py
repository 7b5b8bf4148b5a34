"""Names with an index, such as `x_1` and `X_{t+1}`, and the letters that such indices use."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from symprob.errors import NotationError, Undecided
from symprob.syntax import tree as t
from symprob.syntax.build import number
from symprob.syntax.walk import children, find, rewrite, walk

Setting = Mapping[str, int]

_SUBSCRIPTED = re.compile(r"(.+?)(?:_([A-Za-z]|\d+)|(?<=[^\W\d_])(\d+))('*)")


class UnfitSetting(Undecided):
    """At these index values a sum would capture a free name, or a range would run backwards."""


def subscript_of(node: t.Node) -> t.Subscript | None:
    """The name as a base and an index: `x_t`, `x_1` and `x1` too."""
    if isinstance(node, t.Subscript):
        return node
    parts = _SUBSCRIPTED.fullmatch(node.name) if isinstance(node, t.Name) else None
    if parts is None:
        return None
    index = parts[2] or parts[3]
    base = parts[1] + parts[4]
    return t.Subscript(base, number(int(index[:18])) if index.isdigit() else t.Name(index))


def index_letters(*roots: t.Node) -> list[str]:
    """The letters in subscripts, and in the limits of products over them, that nothing binds."""
    found: dict[str, None] = {}

    def visit(node: t.Node, bound: frozenset[str]) -> None:
        parts: Sequence[t.Node] = ()
        if subscript := subscript_of(node):
            parts = children(subscript)
        else:
            if isinstance(node, t.Binder) and (counter := counter_of(node)):
                parts = children(node.indices[0])[1:]
                bound |= {counter}
            elif isinstance(node, t.Binder):
                bound |= {str(index.name) for index in node.indices}
            for child in children(node):
                visit(child, bound)
        found.update((name.name, None) for name in find(t.Name, *parts) if name.name not in bound)

    for root in roots:
        visit(root, frozenset())
    return list(found)


def abbreviates(root: t.Node) -> bool:
    """Whether the tree has a range, an ellipsis or a product over an index."""
    return any(
        isinstance(node, t.Subscript | t.Dots) or (isinstance(node, t.Binder) and counter_of(node))
        for node in walk(root)
    )


def counter_of(node: t.Binder) -> str | None:
    """The binder's index, if it counts through subscripts in the body."""
    index = node.indices[0] if node.indices else None
    if index and isinstance(index.name, t.Name) and isinstance(index.domain, t.Range):
        subscripts = filter(None, map(subscript_of, walk(node.body)))
        if index.name in find(t.Name, *subscripts):
            return index.name.name
    return None


def spelling_of(nodes: t.Nodes) -> list[str]:
    """What lists share if they differ only in the spelling of subscripts or the order of events."""

    def normal(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Probability):
            query, given = (
                tuple(map(t.Name, sorted(spelling_of(e)))) for e in (node.query, node.given)
            )
            return t.Probability(query, given)
        return t.Name(node.name.replace("_", "")) if isinstance(node, t.Name) else None

    return [str(rewrite(node, normal)) for node in nodes]


def index_value(node: t.Node, setting: Setting) -> int:
    match node:
        case t.Number(Fraction(denominator=1) as value):
            return int(value)
        case t.Name(name) if name in setting:
            return setting[name]
        case t.Name(name):
            hint = "Give a number in its place; only `check` tries several lengths."
            raise Undecided(f"The index {name} has no value.", node.span, hint)
        case t.Negative(operand):
            return -index_value(operand, setting)
        case t.Add(terms):
            return sum(index_value(term, setting) for term in terms)
        case t.Product((left, right)):
            return index_value(left, setting) * index_value(right, setting)
    raise NotationError("An index is a whole number, such as 3, t or t+1.", node.span)
