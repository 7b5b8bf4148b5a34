"""Gives a flat run of factors its shape: what each slash divides, and what each sum covers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from symprob.errors import NotationError
from symprob.source import Span
from symprob.syntax.subscripts import index_letters
from symprob.syntax.tree import (
    Ambiguous,
    Binder,
    Dots,
    Index,
    Name,
    Node,
    Nodes,
    Number,
    Prod,
    Product,
    Quotient,
)
from symprob.syntax.walk import contains, find, rewrite

BESIDE, TIMES, SLASH = "", "*", "/"


@dataclass(frozen=True)
class Head:
    """A sum's sign and indices, before its body is known."""

    kind: type[Binder]
    indices: tuple[Index, ...]
    span: Span
    under: Callable[[Node], Node] | None = None  # the `log` of `log sum_x ...`


class Piece(NamedTuple):
    joint: str  # what stands between this factor and the one before
    factor: Node | Head


def shaped(pieces: list[Piece]) -> Node:
    return _with_slashes(_with_fractions(_with_bodies(pieces)))


def _covering(first: Node | Head, last: Node) -> Span | None:
    return first.span and last.span and first.span._replace(end=last.span.end)


def _with_bodies(pieces: list[Piece]) -> list[tuple[str, Node]]:
    """Each sum with all that follows it as its body, innermost first."""
    done: list[tuple[str, Node]] = []  # the factors that no sum further left may cover
    tail: list[tuple[str, Node]] = []
    inner = None
    for joint, head in reversed(pieces):
        if not isinstance(head, Head):
            tail.append((joint, head))
            continue
        if not tail or tail[-1][0] == SLASH:
            raise NotationError("Nothing follows this sum.", head.span, "Add its term.")
        indices = head.indices
        if isinstance(inner, head.kind) and [part for _, part in tail] == [inner, Dots()]:
            indices += (Index(Dots()), *inner.indices)  # `sum_{x_1} ... sum_{x_n}`
            tail = [(BESIDE, inner.body)]
        elif len(tail) > 1 and isinstance(inner, Prod) and _ends_before(head, inner):
            done.append(tail.pop(0))
        elif done and head.kind is not Prod:
            tail, done = done + tail, []
        body = _with_slashes(_with_fractions(tail[::-1]))
        inner = head.kind(indices, body, span=_covering(head, body))
        tail = [(joint, head.under(inner) if head.under else inner)]
    return (done + tail)[::-1]


def _ends_before(head: Head, following: Prod) -> bool:
    """Whether this is a product that the next does not depend on, as in an HMM's joint."""
    letters = {str(index.name) for index in head.indices}
    rebound = letters == {str(index.name) for index in following.indices}
    used = {*index_letters(following), *map(str, find(Name, following))}
    return head.kind is Prod and (rebound or letters.isdisjoint(used))


def _with_fractions(pieces: list[tuple[str, Node]]) -> list[tuple[str, Node]]:
    """`1/2` as one factor, unless another slash stands next to it; `0.33...` as its digits."""
    if len(pieces) == 2 and isinstance(pieces[1][1], Dots) and isinstance(pieces[0][1], Number):
        return pieces[:1]
    joints = [joint for joint, _ in pieces] + [BESIDE]
    joined: list[tuple[str, Node]] = []
    for at, (joint, factor) in enumerate(pieces):
        alone = at and joint == SLASH and SLASH not in (joints[at - 1], joints[at + 1])
        if alone and _is_whole(factor) and _is_whole(joined[-1][1]):
            before, top = joined.pop()
            joined.append((before, Quotient(top, factor, span=_covering(top, factor))))
        else:
            joined.append((joint, factor))
    return joined


def _is_whole(node: Node) -> bool:
    return isinstance(node, Number) and node.text.isdigit()


def _with_slashes(pieces: list[tuple[str, Node]]) -> Node:
    joints, factors = zip(*pieces, strict=True)
    if (SLASH, BESIDE) in pairwise(joints):
        return Ambiguous(joints, factors, span=_covering(factors[0], factors[-1]))
    return _left_to_right(pieces)


def readings(node: Node) -> Nodes:
    """The node itself or, if it has an `x / y z`, its readings `x / (y z)` and `(x / y) z`."""
    if not contains(node, Ambiguous):
        return (node,)
    return _read(node, below=True), _read(node, below=False)


def _read(root: Node, below: bool) -> Node:
    def choose(node: Node) -> Node | None:
        if not isinstance(node, Ambiguous):
            return None
        runs: list[tuple[str, list[Node]]] = []
        for joint, factor in zip(node.joints, node.factors, strict=True):
            if not (below and joint == BESIDE and runs and runs[-1][0] == SLASH):
                runs.append((joint, []))
            runs[-1][1].append(rewrite(factor, choose))
        return _left_to_right([(joint, _product(run)) for joint, run in runs])

    return rewrite(root, choose)


def _left_to_right(pieces: list[tuple[str, Node]]) -> Node:
    factors = [pieces[0][1]]
    for joint, factor in pieces[1:]:
        if joint == SLASH:
            top = _product(factors)
            factors = [Quotient(top, factor, span=_covering(top, factor))]
        else:
            factors.append(factor)
    return _product(factors)


def _product(factors: list[Node]) -> Node:
    if len(factors) == 1:
        return factors[0]
    return Product(tuple(factors), span=_covering(factors[0], factors[-1]))
