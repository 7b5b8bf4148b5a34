"""Products of matrices and vectors, written out entry by entry."""

from __future__ import annotations

from functools import reduce

from symprob.errors import NotationError
from symprob.syntax import tree as t
from symprob.syntax.build import numeral_value, product
from symprob.syntax.walk import find, map_children

Rows = list[t.Nodes]
_HIGHEST_POWER = 5  # since its entries are written out
_TRANSPOSED = (t.Name("T"), t.Name("true"))  # `\top` is also read as true


def multiplied_out(side: t.Node) -> t.Node:
    """The side with no matrix left: one that is not multiplied is the vector of its cells."""
    if not any(call.function == "matrix" for call in find(t.Call, side)):
        return side
    if rows := _rows(side):
        return t.Vector(sum(rows, ()), span=side.span)
    if not isinstance(side, t.Product) or not any(map(_rows, side.factors)):
        return map_children(side, multiplied_out)
    scalars: list[t.Node] = []
    result: Rows = []
    for factor in side.factors:
        rows = _rows(factor)
        if isinstance(vector := multiplied_out(factor), t.Vector) and not rows:
            rows = [(entry,) for entry in vector.entries] if result else [vector.entries]
        if rows:
            result = _times(result, rows, side) if result else rows
        else:
            scalars.append(factor)
    return product([*scalars, t.Vector(sum(result, ()), span=side.span)])


def _rows(node: t.Node) -> Rows:
    match node:
        case t.Call("matrix", rows):
            return [row.entries for row in rows if isinstance(row, t.Vector)]
        case t.Power(base, exponent) if exponent in _TRANSPOSED:
            return list(zip(*_rows(base), strict=False))
        case t.Power(base, exponent) if square := _rows(base):
            times = numeral_value(exponent)
            if times not in range(1, _HIGHEST_POWER + 1):
                hint = f"The powers from 1 to {_HIGHEST_POWER} are read."
                raise NotationError("I cannot work out this power of a matrix.", node.span, hint)
            return reduce(
                lambda left, _: _times(left, square, node), range(1, int(times or 0)), square
            )
    return []


def _times(left: Rows, right: Rows, whole: t.Node) -> Rows:
    if {len(row) for row in left} != {len(right)} or len({len(row) for row in right}) > 1:
        raise NotationError("The sizes of these matrices do not fit.", whole.span)
    columns = list(zip(*right, strict=True))
    return [
        tuple(t.Add(tuple(map(t.Product, zip(row, column, strict=True)))) for column in columns)
        for row in left
    ]
