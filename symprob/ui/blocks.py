"""The few shapes that any result is shown in. The terminal, HTML and LaTeX each draw them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from symprob.results import Derivation, Verdict
from symprob.source import Span
from symprob.syntax.tree import Node


@dataclass(frozen=True)
class Display:
    """How much of a result is shown."""

    answers: bool = True  # if not, a wrong step shows only its place and the kind of slip
    whole: bool = False  # every digit, row and counterexample
    on_request: str = "--whole"  # how this interface asks for that
    lines: bool = False  # whether steps and errors give their lines


class Sign(str):
    """A relation between two pieces of maths."""


Phrase: TypeAlias = tuple[Node | Sign | str, ...]
Tone: TypeAlias = Literal["plain", "aside", "good", "doubt", "bad"]

MARKS: dict[Verdict, tuple[str, Tone]] = {
    "valid": ("✓", "good"),
    "rounded": ("✓", "good"),
    "tested": ("✓", "good"),
    "assumes": ("~", "doubt"),
    "undecided": ("?", "doubt"),
    "unreadable": ("!", "doubt"),
    "invalid": ("✗", "bad"),
}


@dataclass(frozen=True)
class Line:
    """Words and maths. The tone colours the label, or the whole line if there is none."""

    phrase: Phrase
    label: str = ""
    tone: Tone = "plain"


class Bar(NamedTuple):
    share: float  # of the longest
    solid: bool = True


@dataclass(frozen=True)
class Grid:
    """A table. The last cell of a short row spans the remaining columns."""

    headings: tuple[Phrase, ...]
    rows: tuple[tuple[Phrase, ...], ...]
    bars: tuple[Bar, ...] = ()  # none, or one for each row


@dataclass(frozen=True)
class Code:
    """Text in the language, to be copied."""

    label: str
    text: str


@dataclass(frozen=True)
class Quotation:
    """A line of the user's, with a stretch pointed out."""

    span: Span


@dataclass(frozen=True)
class Row:
    """One line of working, with what is said about it."""

    phrase: Phrase
    reason: str = ""
    verdict: Verdict | None = None
    number: int | None = None
    stands_out: bool = False
    details: tuple[Block, ...] = ()


@dataclass(frozen=True)
class Working:
    rows: tuple[Row, ...]


Block: TypeAlias = Line | Grid | Code | Quotation | Working | Derivation
