"""A sentence of words and formulas, and what it comes to: premises, claims and breaks."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from symprob.errors import SymprobError
from symprob.readers.documents.atoms import Atom, Kind, Page
from symprob.readers.documents.calculations import Draft, concluded
from symprob.readers.documents.clauses import premises_in
from symprob.readers.documents.document import Break, Formula, Role, Skipped
from symprob.readers.documents.roles import (
    CLAUSE,
    FORMULA,
    changes_scenario,
    names_case,
    roles,
    says_something,
)
from symprob.syntax import statements as s
from symprob.syntax.parser import parse_statement
from symprob.syntax.tex.symbols import MARKS

_ENDINGS = frozenset(".?!;•。∎□■")
_LONGEST = 400  # pieces, past which a run of formulas with no full stop is cut


@dataclass
class Sentence:
    pieces: list[tuple[Page, Atom] | Draft | s.Statement] = field(default_factory=list)

    def say(self, page: Page, atoms: Sequence[Atom]) -> None:
        self.pieces += ((page, atom) for atom in atoms if atom.text)

    @property
    def is_over(self) -> bool:
        last = self.pieces[-1] if self.pieces else None
        ends = isinstance(last, tuple) and last[1].kind is Kind.STOP and last[1].text in _ENDINGS
        return ends or len(self.pieces) > _LONGEST

    @property
    def ends_in_words(self) -> bool:
        return bool(self.pieces) and isinstance(self.pieces[-1], tuple)

    def contents(self) -> Iterator[Formula | Break | Skipped]:
        """What it states in words comes first, as that holds for all its formulas."""
        texts = [_text(piece) for piece in self.pieces]
        text, worded = "".join(texts), []
        for place, line in premises_in(text):
            if stated := self._premise(line, texts, place):
                worded.append((place.start, stated))
                text = text[: place.start] + CLAUSE.ljust(len(place)) + text[place.stop :]
        if changes_scenario(text):
            yield Break.SCENARIO
        elif says_something(text.partition(FORMULA)[0]) or names_case(text):
            yield Break.WORDS
        for start, stated in worded:
            *_, (role, _) = roles(text[:start] + FORMULA)
            if role not in (Role.GOAL, Role.DENIED):
                yield Formula(stated, role if role is Role.SUPPOSED else Role.GIVEN, in_words=True)
        said = roles(" ".join(text.split()))
        for piece, own in zip(self.pieces, texts, strict=True):
            if own.strip() == ":":  # a label, such as "t = 2:"
                yield Break.WORDS
            role, hedged = next(said) if FORMULA in own else (Role.CLAIM, False)
            if isinstance(piece, s.Statement):  # an independence, whose denial is a claim too
                yield Formula(
                    piece,
                    Role.CLAIM if role is Role.DENIED and isinstance(piece, s.Chain) else role,
                    hedged,
                )
            for item in concluded(piece) if isinstance(piece, Draft) else ():
                yield item if isinstance(item, Skipped) else Formula(item, role, hedged)

    def _premise(self, line: str, texts: list[str], place: range) -> s.Statement | None:
        starts = [0]
        for text in texts:
            starts.append(starts[-1] + len(text))
        piece = self.pieces[bisect_right(starts, place.start) - 1]
        if isinstance(piece, s.Statement):
            return None
        page, atom = piece if isinstance(piece, tuple) else (piece.page, piece.first)
        clause = page.cut(atom, atom).respelt(line)
        with suppress(SymprobError):
            return replace(parse_statement(clause), span=clause.span)
        return None


def _text(piece: tuple[Page, Atom] | Draft | s.Statement) -> str:
    if isinstance(piece, s.Statement):
        return f" {FORMULA}"
    if isinstance(piece, tuple):
        return " " * (bool(piece[1].gap) or (piece[1].text[0].isalnum() and piece[1].opens_row)) + (
            _unmarked(piece[1].text)
        )
    if not piece.relations:
        return " " + _unmarked(piece.sides[0].text)
    notes = (note for side in piece.sides for note in side.notes if note)
    return f" {FORMULA}" + "".join(f" ({_unmarked(note)})" for note in notes)


def _unmarked(text: str) -> str:
    return text.strip(MARKS).replace(FORMULA, " ").replace(CLAUSE, " ")
