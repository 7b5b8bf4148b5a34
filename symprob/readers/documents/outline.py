"""Builds a document's tree of exercises and parts from its headings, list items and labels."""

from __future__ import annotations

import re
from typing import NamedTuple

from symprob import limits
from symprob.readers.documents.document import Break, Formula, Section

# The rank of a heading is its level, from 1 to 6. Each of these lies inside any of lower rank.
RULE, NAMED, ITEM, LABELLED = 0, 7, 10, 40
_FIRST_RANK = 0xE000  # in the text, a rank is a form feed and then one private character
MARK = r"\f[\ue000-\ue0ff]{0,2}"

_NUMBER = r"\s*(?:#|No\.?)?\s*(?:\d+(?:\.\d+)*|[IVX]+\b|[A-Z]\b)"
_EXERCISE = re.compile(
    r"(?i:exercise|problem|question|task|example|theorem|lemma|proposition|corollary|definition"
    rf"|aufgabe|exercice|ejercicio){_NUMBER}|Q\d+\b|(?:Example|Theorem|Definition)\s*[.:]"
)
_PART = re.compile(
    r"(?i:part|step|case|scenario)\s*(?:\(?\w\b|\d)|\(?(?:[a-z]|[ivx]{1,4})[.)]|\d+\W?[a-z]\b"
)
_ANSWER = re.compile(r"(?i:(?:my |final )?(?:solution|answer|proof|working|response)s?)\W*")
_NUMBERING = re.compile(r"(?P<number>\d+(?:\.\d+)*)|(?P<roman>\b(?:[ivx]{2,4}|i|v)\b)|[a-zA-Z]")


class Heading(NamedTuple):
    """It ends each open section of its `style` or of a higher rank, and starts one if `opens`."""

    rank: int
    style: str = ""
    title: str = ""
    is_part: bool = True
    opens: bool = True


def mark(rank: int, opens: bool = True) -> str:
    """What a format's reader writes at the start of a row to give it this rank."""
    return "\f" + chr(_FIRST_RANK + min(rank, LABELLED - 1)) * (1 if opens else 2)


def marked(sign: str, title: str) -> Heading | None:
    """The heading that a `mark` stands for. "Solution" is none, as its exercise goes on."""
    rank = ord(sign[1]) - _FIRST_RANK if sign[1:] else RULE
    if rank == RULE or (rank < ITEM and _ANSWER.fullmatch(title)):
        return None
    if rank >= ITEM:
        return Heading(rank, str(rank), opens=len(sign) == 2)
    return Heading(rank, str(rank), title, bool(_PART.match(title)), len(sign) == 2)


def named(row: str) -> Heading | None:
    """The heading that a row is if it starts like "Exercise 4" or "Part (b)"."""
    if found := _EXERCISE.match(row):
        return Heading(NAMED, "exercise", found[0].rstrip(".:"), is_part=False)
    is_part = row[:4].lower() == "part" and _PART.match(row)
    return Heading(LABELLED, "part") if is_part else None


def labelled(label: str) -> list[Heading]:
    """A heading for each number or letter of a label such as "4.3 (b) ii."."""
    styles = (
        found.lastgroup or ("small" if found[0].islower() else "capital")
        for found in _NUMBERING.finditer(label.lstrip("#Q"))
    )
    return [Heading(LABELLED, style) for style in styles]


class Outline:
    def __init__(self) -> None:
        self.body = Section()
        self._open: list[tuple[Heading, Section]] = []

    def add(self, item: Formula | Break | Section) -> None:
        (self._open[-1][1] if self._open else self.body).content.append(item)

    def begin(self, heading: Heading) -> None:
        for depth, (earlier, _) in enumerate(self._open):
            if earlier.style == heading.style or earlier.rank > heading.rank:
                del self._open[depth:]
                break
        if heading.opens:
            limits.require(len(self._open), limits.NESTING, "nested parts")
            section = Section(heading.title, heading.is_part)
            self.add(section)
            self._open.append((heading, section))
