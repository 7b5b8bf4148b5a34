"""Cuts a script into statements: drops comments, joins continued lines and lifts out tables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from symprob.errors import SymprobError
from symprob.source import Passage, Source
from symprob.syntax.keywords import KEYWORDS
from symprob.syntax.parser import parse_statement
from symprob.syntax.statements import Grid, Malformed, Statement

_CODE = re.compile(r'(?:[^#"]+|"[^"]*"?)*')
_STARTS_WITH_RELATION = re.compile(r"[=≈∝≠≤≥<>]|!=|&|\\?(approx|propto)\b|by\s|\\[lgn]eq?\b")
_ENDS_OPEN = re.compile(r"([=≈∝,]|->|\\\\)\Z")
_KEYWORD = re.compile(rf"({'|'.join(KEYWORDS)}|load)(\s+[^\s,|)=]|\Z)")
_ASKS = re.compile(r"(check|simplify|apply|derive|explain|best|solve|plot)\b")
_MEASURE = re.compile(r"\|\s*(P|Probability|Count|U)\b[^|]*(\|[^|(]*\))?\s*\|?\Z")
_FACT = re.compile(
    r"(?P<fact>[Pp]r?\([^()]*\)(?: *[=≈] *[\d.]+(?:/\d+| ?%)?)+)"
    r"(?: +\([A-Za-z]{4}[A-Za-z' -]*\))?(?: *[,;] *(?=[Pp]r?\()| +and +|\Z)"
)
_RULE = re.compile(r"[\s|:+-]*-[\s|:+-]*")


def read_script(source: Source) -> Iterator[Statement]:
    """Each statement in turn. One that does not parse is `Malformed`, and the rest go on."""
    for lines in _groups(source.whole()):
        if _is_table(lines):
            rows = (_unescaped(row) for row in lines if not _is_rule(row))
            yield Grid(tuple(map(cells, rows)), span=_joined(lines).span)
            continue
        for passage in _statements(_joined(lines)):
            try:
                yield parse_statement(passage)
            except SymprobError as error:
                yield Malformed(error, _looks_like_premise(passage.text), span=passage.span)


def _statements(line: Passage) -> list[Passage]:
    """The line or, if it is only facts, each of them without its remark."""
    facts = list(_FACT.finditer(line.text)) if line.text[0] in "Pp" else []
    if sum(len(fact[0]) for fact in facts) < len(line.text):
        return [line]
    return [line[fact.start() : fact.end("fact")] for fact in facts]


def is_unfinished(text: str) -> bool:
    """Whether more lines must follow before the text's last statement can run."""
    groups = list(_groups(Source(text).whole()))
    if not groups or not text.rsplit("\n", 1)[-1].strip():
        return False
    last = groups[-1]
    unclosed = sum(_depth(line.text) for line in last) > 0
    return _is_table(last) or unclosed or _ENDS_OPEN.search(last[-1].text) is not None


def cells(row: Passage) -> tuple[Passage, ...]:
    """The cells of a Markdown row. A bar inside brackets, as in `P(T | W)`, divides nothing."""
    row = row.strip()
    bars, depth = [], 0
    for mark in re.finditer(r'"[^"]*"|\\\||[|()]', row.text):
        depth = max(0, depth + (mark[0] == "(") - (mark[0] == ")"))
        if mark[0] == "|" and (depth == 0 or ")" not in row.text[mark.end() :]):
            bars.append(mark.start())
    edges = [*([] if bars[:1] == [0] else [-1]), *bars]
    edges += [] if edges[-1] == len(row.text) - 1 else [len(row.text)]
    return tuple(row[left + 1 : right].strip() for left, right in pairwise(edges))


def _unescaped(row: Passage) -> Passage:
    """The row with Markdown's `P(a \\| B)` as `P(a | B)`."""
    while (at := row.text.find("\\|")) > row.text.find("(") >= 0:
        row = Passage.join([row[:at], row[at + 1 :]])
    return row


def _groups(script: Passage) -> Iterator[list[Passage]]:
    """The lines of each statement, without comments."""
    lines = script.lines()
    group: list[Passage] = []
    depth = 0
    for whole, following in zip(lines, [*lines[1:], script[:0]], strict=True):
        line = _uncommented(whole).strip(" \t\r\ufeff\xa0")
        if not whole.text.strip():
            depth = 0
        if line.text:
            ends = bool(group) and not _continues(group, depth, line, following)
        else:
            ends = not whole.text.strip() and _is_table(group)
        if ends:
            yield group
            group, depth = [], 0
        if line.text:
            group.append(line)
            depth += _depth(line.text)
    if group:
        yield group


def _uncommented(line: Passage) -> Passage:
    code = _CODE.match(line.text) if "#" in line.text else None
    return line[: code.end()] if code else line


def _continues(group: list[Passage], depth: int, line: Passage, following: Passage) -> bool:
    if _is_table(group):
        return _is_next_row(group, line, following)
    if len(group) == 1 and "|" in group[0].text and _is_rule(line):
        return True
    if _KEYWORD.match(line.text):
        return False
    if line.text[0] in "+-" and group[0].text.startswith("check") and line.text[1:2] == " ":
        return True
    if depth > 0 or _STARTS_WITH_RELATION.match(line.text):
        return True
    return not _is_row(line) and _ENDS_OPEN.search(group[-1].text) is not None


def _depth(text: str) -> int:
    text = re.sub(r'"[^"]*"', "", text) if '"' in text else text
    return sum(map(text.count, "([{⟨")) - sum(map(text.count, ")]}⟩"))


def _is_row(line: Passage) -> bool:
    return line.text.startswith("|")


def _is_rule(line: Passage) -> bool:
    return "|" in line.text and _RULE.fullmatch(line.text) is not None


def _is_table(group: list[Passage]) -> bool:
    """Whether the lines start with a bar or, as Markdown also allows, have a rule as the second."""
    return any(map(_is_row, group[:1])) or any(map(_is_rule, group[1:2]))


def _is_next_row(table: list[Passage], line: Passage, following: Passage) -> bool:
    if _is_rule(following) and any(map(_is_rule, table[1:])) and _MEASURE.search(line.text):
        return False  # the header of another table
    return _is_row(line) if _is_row(table[0]) else len(cells(line)) > 1


def _joined(lines: list[Passage]) -> Passage:
    if len(lines) == 1:
        return lines[0]
    parts = [lines[0]]
    for before, line in pairwise(lines):
        repeated = before.text[-1] in "=≈∝" and line.text[0] == before.text[-1]
        parts += [before[len(before.text) :].respelt("\n"), line[1:] if repeated else line]
    return Passage.join(parts)


def _looks_like_premise(text: str) -> bool:
    if _KEYWORD.match(text):
        return not _ASKS.match(text)
    fact = re.fullmatch(r"[PpU]\w*\s*\(.*\)\s*=[^=]*", text, re.DOTALL)
    return bool(fact and not re.search(r"=.*\b[Pp]\s*\(", text[text.index(")") :])) or " ~ " in text
