"""A table in indexed variables, such as P(Z_{i+1} | Z_i), at each index that the work uses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from symprob.syntax import statements as s
from symprob.syntax.build import numeral_value
from symprob.syntax.subscripts import subscript_of
from symprob.syntax.tex.writer import substitute
from symprob.syntax.walk import walk

_INDEXED = re.compile(r"(?P<base>\w+?)_(?:[ijknt]\b|\{ *[ijknt] *(?P<shift>[-+] *\d)? *\})")
_MOST_INSTANCES = 6


def written_out(premise: s.Statement, work: Iterable[s.Chain]) -> Iterator[s.Statement]:
    """The instances of such a table. Any other premise is its own."""
    head = premise.rows[0] if isinstance(premise, s.Grid) else ()
    names = [found for cell in head for found in _INDEXED.finditer(cell.text)]
    bases = {found["base"] for found in names}
    if not isinstance(premise, s.Grid) or not bases:
        yield premise
        return
    used = (sub.index for sub in map(subscript_of, walk(*work)) if sub and sub.base in bases)
    indices = sorted({int(n) for n in map(numeral_value, used) if n is not None})
    for index in indices[:_MOST_INSTANCES]:
        if all(index + _shift(found) >= 0 for found in names):
            cells = (substitute(cell, _INDEXED, partial(_at, index)) for cell in head)
            yield replace(premise, rows=(tuple(cells), *premise.rows[1:]))


def _at(index: int, name: re.Match[str]) -> str:
    return f"{name['base']}_{index + _shift(name)}"


def _shift(name: re.Match[str]) -> int:
    return int((name["shift"] or "0").replace(" ", ""))
