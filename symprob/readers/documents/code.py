"""The working that people leave in code: its comments and docstrings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symprob.source import Passage

_REMARK = re.compile(
    r"""(?P<quotes>"{3}|'{3})(?P<docstring>.*?)(?:(?P=quotes)|\Z)"""
    r"""|(?<![^\s])(?:\#+'?|//+)(?P<comment>[^\n]*)"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)
# A line of a program: it assigns what a call gives, or has a keyword, an index or an attribute.
_PROGRAM = re.compile(
    r"^[ \t]*+(?:(?:import|from|def|class|for|while|if|elif|return|print|library|function)\b.*[:(]"
    r"|import \w|.*(?:<-|[-+*/]=|==|\w\.[a-z_]+\(|\w\[['\":\d]|;\s*$|\b\w+\(\w+ ?= ?['\"]))",
    re.MULTILINE,
)
_WORKING = re.compile(
    r"\b(?:P|Pr|p|E|Var) ?[(\[].{0,200}[=≈]|\d *\)? *[=≈] *\(?\.?\d|^[ \t]*+=", re.M
)


def remarks(code: Passage) -> Iterator[Passage]:
    """Each docstring, and each run of comments with no code between, if it has working in it."""
    run: list[Passage] = []
    end = 0
    for found in _REMARK.finditer(code.text):
        part = "docstring" if found["quotes"] else "comment"
        if found[part] is None:
            continue
        between = code[end : found.start()]
        if part == "docstring" or between.text.strip():
            yield from _if_working(run)
            run = []
        elif run:
            run.append(between)
        if not _PROGRAM.match(found[part]) or _WORKING.search(found[part]):
            run.append(code[found.start(part) : found.end(part)])
        end = found.end()
    yield from _if_working(run)


def _if_working(run: list[Passage]) -> Iterator[Passage]:
    if run and _WORKING.search((joined := Passage.join(run)).text):
        yield joined


def is_working(fence: Passage) -> bool:
    """Whether a fence that names no language holds a calculation, and not a program."""
    return len(_WORKING.findall(fence.text)) > len(_PROGRAM.findall(fence.text))
