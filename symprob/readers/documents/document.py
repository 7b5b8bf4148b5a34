"""What a reader finds in homework: a tree of exercises and parts, with formulas in it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple, TypeAlias

from symprob.source import Passage, Span
from symprob.syntax import statements as s
from symprob.syntax.terms import has_terms
from symprob.syntax.tree import Probability


class Skipped(NamedTuple):
    """Something that may hold work, and could not be checked."""

    span: Span
    what: str


# A passage is running text and maths in the plain language, with the marks of `tex.symbols`.
Block: TypeAlias = Passage | s.Grid | Skipped


class Role(Enum):
    """What a sentence does with a formula."""

    CLAIM = auto()
    GIVEN = auto()  # "we are told that": a premise for the rest of its part
    RECALLED = auto()  # "since": a claim if it can be judged, and otherwise a premise
    SUPPOSED = auto()  # "if", "is called": a premise for the rest of its paragraph
    IMAGINED = auto()  # "if it were": a claim about other figures than the problem's
    GOAL = auto()  # "show that"
    DENIED = auto()  # "it is false that"


@dataclass(frozen=True)
class Formula:
    """A statement in its sentence.

    It is `hedged` if it is said to hold under a condition that could not be read, and `in_words`
    if it is how a clause such as "A and B are independent" was read.
    """

    statement: s.Statement
    role: Role = Role.CLAIM
    hedged: bool = False
    in_words: bool = False

    @property
    def as_script(self) -> s.Statement:
        """The statement that a `.prob` file would have in its place."""
        statement = self.statement
        if self.role is Role.GIVEN and isinstance(statement, s.Independence):
            return s.Assume(statement, span=statement.span)
        if self.role is Role.GIVEN and isinstance(statement, s.Chain):
            *terms, _ = statement.sides
            if all(isinstance(term, Probability) for term in terms) or (
                len(terms) == 1 and has_terms(terms[0])
            ):
                return s.Given(statement, span=statement.span)
        return statement


class Break(Enum):
    """A place where what went before loses some of its force."""

    WORDS = auto()  # a figure that is given again may be for another case
    PARAGRAPH = auto()  # suppositions end
    SCENARIO = auto()  # "now suppose a second coin": figures may change without being wrong


@dataclass
class Section:
    """An exercise, or a part of one. What comes before its first part is its stem."""

    title: str = ""
    is_part: bool = False
    content: list[Formula | Break | Section] = field(default_factory=list)

    def formulas(self, own: bool = False) -> Iterator[Formula]:
        """Those in it and in its parts, and unless only its `own`, in exercises inside it."""
        for item in self.content:
            if isinstance(item, Formula):
                yield item
            elif isinstance(item, Section) and (item.is_part or not own):
                yield from item.formulas(own)

    def exercises(self) -> Iterator[Section]:
        """Itself, unless it is a part, and each exercise inside it."""
        yield from [] if self.is_part else [self]
        for item in self.content:
            yield from item.exercises() if isinstance(item, Section) else ()


@dataclass
class Document:
    """`cells` has the first line of each cell of a notebook, and `included` each file read in."""

    body: Section = field(default_factory=Section)
    skipped: list[Skipped] = field(default_factory=list)
    cells: list[int] = field(default_factory=list)
    included: set[Path] = field(default_factory=set)

    @property
    def statements(self) -> list[s.Statement]:
        """All that it states or claims, as a script would."""
        kept = (each for each in self.body.formulas() if each.role is not Role.DENIED)
        return [
            each.as_script
            for each in kept
            if not (each.in_words and isinstance(each.statement, s.Let))
        ]

    def cell(self, line: int) -> int | None:
        """The number of the notebook cell that a line of the file is in."""
        return bisect_right(self.cells, line) or None
