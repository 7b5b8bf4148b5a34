"""One side of a chain: its atoms as found, tidied into the language and parsed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby

from symprob.errors import NotationError, SymprobError
from symprob.readers.documents import words
from symprob.readers.documents.atoms import Atom, Kind, Page, said
from symprob.readers.documents.commas import keeps_commas, settled
from symprob.readers.documents.descriptions import description, is_in_words
from symprob.source import Passage
from symprob.syntax.parser import parse_expression
from symprob.syntax.tex.translation import without_layout
from symprob.syntax.tree import Node, Unreadable

_NUMERAL = re.compile(
    r"[-−]?[\d.,]+(?:e-?\d+)? ?%?|[{(]*\d+[}) ]*/[{( ]*\d+[})]*|[<⟨][\d.,%; ]+[>⟩]"
)
_PHRASE = re.compile(r"""(?=.*\w)(?![*/^=])[^"(){}\[\]\\\x00-\x1f]*[^-+*/^=<>"(){}\[\]\\]""")
_BLANKS = ("?", "LHS", "RHS")


@dataclass
class Side:
    """The atoms of a side, each with the page that it is on, and the notes beside it."""

    pieces: list[tuple[Page, Atom]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def atoms(self) -> list[Atom]:
        return [atom for _, atom in self.pieces]

    @property
    def text(self) -> str:
        return said(self.atoms)

    @property
    def is_empty(self) -> bool:
        return not self.pieces

    @property
    def dangles(self) -> bool:
        """Whether more must follow."""
        return self.is_empty or self.pieces[-1][1].kind is Kind.OPERATOR

    @property
    def is_numeral(self) -> bool:
        return len(self.pieces) < 5 and _NUMERAL.fullmatch(self.text) is not None

    @property
    def is_blank(self) -> bool:
        """Whether it is only a place for something: nothing, dots, a question mark or "RHS"."""
        return self.text in _BLANKS or all(atom.kind is Kind.DOTS for atom in self.atoms)

    @property
    def is_in_words(self) -> bool:
        return bool(self.pieces) and is_in_words(self.atoms, self.pieces[0][0].known)

    @property
    def passed_over(self) -> str | None:
        return description(self.atoms, self.pieces[0][0].known) if self.pieces else None

    def drop_units(self) -> None:
        """Make `3 red / 6 balls` into `3 / 6`."""
        atoms = self.atoms
        units = [n for n, atom in enumerate(atoms) if atom.kind is Kind.PROSE]
        if all(n and atoms[n - 1].kind is Kind.NUMBER and _is_unit(atoms, n) for n in units):
            self.pieces = [piece for piece in self.pieces if piece[1].kind is not Kind.PROSE]

    def drop_restatement(self) -> None:
        """Make `0.25 (25%)` into `0.25`, which is no product."""
        if len(self.pieces) > 1 and (last := self.pieces[-1][1]).kind is Kind.GROUP and last.gap:
            first, again = Side(self.pieces[:-1]).text, last.text[1:-1].strip()
            one, other = _value(first), _value(again)
            differ = {*"%/"} & {*first} != {*"%/"} & {*again}
            if one and other and differ and abs(one - other) <= abs(one) / 20:
                self.pieces.pop()

    def as_mixed_number(self) -> None:
        """Make a final `3\\frac12` three and a half."""
        parts = re.fullmatch(r"\d+ ?\{\{(\d{1,9})\}/\{(\d{1,9})\}\}", self.text)
        if parts and int(parts[1]) < int(parts[2]):
            page, fraction = self.pieces[1]
            self.pieces[1] = page, fraction.turned(Kind.GROUP, f"+{fraction.text}")

    def passage(self) -> Passage:
        parts = [self._spelt(index) for index in range(len(self.pieces))]
        colons = [n for n, atom in enumerate(self.atoms) if atom.text == ":"]
        if len(colons) == 1:  # odds
            end = parts[-1][len(parts[-1].text) :]
            parts[colons[0]] = parts[colons[0]].respelt("}/{")
            parts = [parts[0][:0].respelt("{"), *parts, end.respelt("}")]
        return without_layout(Passage.join(parts)).strip()

    def _spelt(self, index: int) -> Passage:
        page, atom = self.pieces[index]
        typed = page.cut(atom, atom)
        if atom.respelt:
            typed = typed.respelt(atom.text)
        elif re.search("[,;]", atom.text):
            before = [earlier for _, earlier in self.pieces[max(0, index - 3) : index]]
            typed = typed if keeps_commas(before) else settled(page, atom)
        if index and (atom.gap or self.pieces[index - 1][1].end != atom.start):
            return Passage.join([typed[:0].respelt(" "), typed])
        return typed

    def parsed(self) -> Node:
        passage = self.passage()
        try:
            if self.is_in_words:
                raise NotationError("This side is in words.", hint="Write it in symbols.")
            node = parse_expression(passage)
        except SymprobError as error:
            phrased = Side([(page, _with_phrases(page, atom)) for page, atom in self.pieces])
            if phrased.atoms != self.atoms:
                return phrased.parsed()
            return Unreadable(error.at(passage.span), span=passage.span)
        object.__setattr__(node, "span", passage.span)  # with its outer brackets
        return node


def _with_phrases(page: Page, atom: Atom) -> Atom:
    """The atom with quotes round each event in it that is a phrase, as in `P(it's not raining)`."""
    if atom.respelt or not atom.inside or not any(map(_is_term, _within(atom))):
        return atom
    text, start = atom.text, atom.start
    for term in reversed([part for part in _within(atom) if _is_term(part)]):
        runs = groupby(
            term.inside, lambda part: part.kind in (Kind.COMMA, Kind.BAR) or part.text == "and"
        )
        for event in reversed([list(run) for is_joint, run in runs if not is_joint]):
            phrase = said(event)
            if _PHRASE.fullmatch(phrase) and not _parses(
                page.cut(term, term).respelt(f"P({phrase})")
            ):
                text = f'{text[: event[0].start - start]}"{phrase}"{text[event[-1].end - start :]}'
    return atom if text == atom.text else atom.turned(atom.kind, text)


def _within(atom: Atom) -> Iterator[Atom]:
    yield atom
    for part in () if _is_term(atom) else atom.inside:
        yield from _within(part)


def _is_term(atom: Atom) -> bool:
    return atom.kind is Kind.CALL and re.match(r"(?:Pr?|p) ?[(\[]", atom.text) is not None


def _parses(passage: Passage) -> bool:
    try:
        return bool(parse_expression(passage))
    except SymprobError:
        return False


def _is_unit(atoms: Sequence[Atom], index: int) -> bool:
    closes = index + 1 == len(atoms) or atoms[index + 1].kind is Kind.OPERATOR
    return closes and atoms[index].text.lower() not in words.SMALL


def _value(numeral: str) -> Fraction | None:
    digits = re.sub(r"[{}%\s]", "", numeral)
    if not re.fullmatch(r"\d{0,9}\.\d{1,20}|\d{1,20}(?:/0*[1-9]\d{0,20})?", digits, re.ASCII):
        return None
    return Fraction(digits) / (100 if "%" in numeral else 1)
