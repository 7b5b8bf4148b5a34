"""Marked text as rows of atoms: numerals, words, signs, and whole bracketed groups."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from symprob import limits
from symprob.readers.documents import words
from symprob.readers.documents.outline import MARK
from symprob.source import Passage
from symprob.syntax.tex.symbols import MATHS, NOTE, NOTE_END, PROSE, ROW


class Kind(Enum):
    NUMBER = auto()
    NAME = auto()
    CALL = auto()  # a name with its bracket, as in P(a | b)
    GROUP = auto()
    VECTOR = auto()
    DOTS = auto()
    OTHER = auto()
    OPERATOR = auto()
    RELATION = auto()
    PERP = auto()
    BAR = auto()
    COMMA = auto()
    COLON = auto()
    STOP = auto()
    PROSE = auto()
    NOTE = auto()
    ROW = auto()
    OPEN = auto()
    CLOSE = auto()
    POSTFIX = auto()


OPERANDS = frozenset({Kind.NUMBER, Kind.NAME, Kind.CALL, Kind.GROUP, Kind.VECTOR})


@dataclass(slots=True)
class Atom:
    """`gap` is the space before it. `text` is as typed, unless a sign in words has been respelt."""

    kind: Kind
    text: str
    start: int
    end: int
    gap: str = ""
    maths: bool = False
    starts_span: bool = False
    inside: Sequence[Atom] = ()
    respelt: bool = False
    opens_row: bool = False

    def turned(self, kind: Kind, text: str | None = None) -> Atom:
        respelt = self.respelt or text is not None
        return replace(self, kind=kind, text=self.text if text is None else text, respelt=respelt)


NOTHING = Atom(Kind.ROW, "", 0, 0)


def at(atoms: Sequence[Atom], index: int) -> Atom:
    """An atom, or past either end a row break."""
    return atoms[index] if 0 <= index < len(atoms) else NOTHING


def said(atoms: Sequence[Atom]) -> str:
    return "".join(" " * bool(atom.gap) + atom.text for atom in atoms).strip()


_LEXEMES = {
    Kind.ROW: rf"\n|{MARK}",
    Kind.NOTE: rf"{NOTE}[^{NOTE_END}]*{NOTE_END}?|(?<!\S)(?:#(?![\d(])|//|<-{{1,2}} |±|\+/-)[^\n]*",
    Kind.PERP: r"(?:_\|\|?_|[⊥⟂⫫]+)\u0338?|_\|/_",
    Kind.STOP: r"<?=+>|={3,}|-+>|-{2,}|[⇒⟹⇔⟺→⟶←∴∎□■✓✔☑✅✗❌—;•。、]|\.(?![.\d])|\?(?![?\w])|∵",
    Kind.RELATION: r"= ?~(?= ?[.\d])|~=|≈ ?=|!=|=/=|<=|>=|==?(?!=)|:=|[=<>≈≃≅≐∝≠≤≥⩽⩾≻≺⪰⪯]",
    Kind.DOTS: r"\.{2,}|[…⋯]|_{2,}",
    # A section's number or a date, and the scripts that no formula is written in.
    Kind.PROSE: r"\d+(?:\.\d+){2,}|[\u0400-\u1cff\u3040-\ud7af]+",
    Kind.NUMBER: r"(?:\d{1,3}(?:,\d{3})+(?!\d|,\d)(?<!\b0,\d{3})(?:\.\d+)?"
    r"|\d+(?:\.\d+|\.(?= ?[-+*/] ?[\d(.]))?|\.\d+)"
    r"(?:[eE][-+−]?\d+)?(?: ?%)?",
    Kind.NAME: r"\b(?:[iI]\.e|[eE]\.g|d\.p|s\.f)\b\.?|[α-ω]|[^\W\d_²³ᶜ]"
    r"(?:(?!(?<=[a-z])[PE][(\[])[^\W_²³ᶜ]|_(?=[^\W_])|['’](?=[a-z]{1,2}\b)|(?<=[a-z]{2})-(?=[a-z]{2}))*",
    Kind.OPEN: r"[(\[{⟨〈⌊⌈]",
    Kind.CLOSE: r"[)\]}⟩〉⌋⌉]",
    Kind.POSTFIX: r"(?<=\S)['’′!%²³ᶜ]",
    Kind.OPERATOR: r"\*\*|[-+−–*/^_·⋅∙×∗÷∕⁄~∼¬∩∪⋂⋃∧∨&√∑∏∫±]",
    Kind.BAR: r"[|∣]",
    Kind.COMMA: ",",
    Kind.COLON: ":",
    Kind.OTHER: r"\\\w+(?:\{\w+\})?|\S",
}
_LEXEME = re.compile("|".join(f"(?P<{kind.name}>{rule})" for kind, rule in _LEXEMES.items()))
_MODE = re.compile(f"[{MATHS}{PROSE}]")
_NUMBERING = r"(?:\d{1,2}(?:\.\d{1,2})*\.?[a-z]?|[a-zA-Z]|[ivx]{1,4}|[IVX]{1,4})"
LABEL = re.compile(
    r"(?:(?:[a-z]\.[ivx]{1,4}\b\.?|(?:\d{1,2}\.[a-h]|[a-h] +[-–]) (?= *P ?\()"
    rf"|(?:#|Q\.? ?)?(?:\d{{1,2}}\.? ?)?[(\[]{_NUMBERING}[)\]][.:]?(?=\s+[^\s\-+*/=<(·×]|\s*$"
    rf"|\({_NUMBERING}\)\s)"
    rf"|(?!0\.)(?:#|Q\.? ?)?{_NUMBERING}(?:\.?\)|[.:](?![\d.])(?<!\d\.(?= *[-+*/=])))"
    r"|(?:#|Q)\d+[a-z]?\b|\d{1,2}[a-h] (?= *P ?\()|[1-9]\d?\.\d\d? (?= *P ?\([^()]*\) *=))"
    r"[^\S\n]*)+"
)
_TERM_OPENERS = ("P", "p", "Pr", "E")


@dataclass(frozen=True)
class Page:
    """A passage without its marks of mode, and which of its characters are maths.

    The `known` words have a meaning in the problem.
    """

    passage: Passage
    maths: Sequence[bool]
    known: Collection[str]

    @classmethod
    def of(cls, marked: Passage, known: Collection[str]) -> Page:
        text: list[str] = []
        origins: list[int] = []
        maths: list[bool] = []
        at, mode = 0, False
        for end in (*(mark.start() for mark in _MODE.finditer(marked.text)), len(marked.text)):
            run, offsets = marked.text[at:end], list(marked.origins[at:end])
            if at and not mode and not run[:1].isalnum():
                # What ends a span of maths ends at its `$`; two spans never touch.
                run = run or " " * (marked.text[end : end + 1] == MATHS)
                offsets[:1] = [marked.origins[at - 1]] * bool(run)
            text.append(run)
            origins += offsets
            maths += [mode] * len(run)
            at, mode = end + 1, marked.text[end : end + 1] == MATHS
        return cls(
            Passage(marked.source, "".join(text), [*origins, marked.origins[-1]]), maths, known
        )

    def cut(self, first: Atom, last: Atom) -> Passage:
        return self.passage[first.start : last.end]

    def rows(self) -> Iterator[list[Atom]]:
        """The atoms of each row. A bracket that is closed on a later row joins the two."""
        row: list[Atom] = []
        listing = False
        for atom in self._grouped():
            if atom.kind is Kind.RELATION:
                listing = atom.text == "<" and bool(row) and opens_vector(row[-1])
            if atom.kind is not Kind.ROW:
                row.append(atom)
                continue
            if listing and atom.text == ROW and row[-1].kind in (Kind.COMMA, Kind.OPERATOR):
                continue
            listing = False
            yield row
            row = [] if atom.text == ROW else [atom.turned(Kind.STOP)]
        yield row

    def _lexemes(self) -> Iterator[Atom]:
        text, maths, at = self.passage.text, self.maths, 0
        for found in _LEXEME.finditer(text):
            start, end = found.span()
            starts_span = maths[start] and not all(maths[max(at - 1, 0) : start] or [False])
            kind = Kind[found.lastgroup or ""]
            atom = Atom(kind, found[0], start, end, text[at:start], maths[start], starts_span)
            atom.opens_row = text[at - 1 : at] in (ROW, "")
            yield atom
            at = end

    def _grouped(self) -> list[Atom]:
        atoms: list[Atom] = []
        openers: list[int] = []
        for atom in self._lexemes():
            if openers and atoms[-1].kind is Kind.ROW and self._starts_afresh(atom, atoms, openers):
                self._abandon(atoms, openers)
            if atom.kind is Kind.CLOSE and openers:
                opener, *inside = atoms[openers[-1] :]
                del atoms[openers.pop() :]
                self._add_group(atoms, opener, inside, atom)
            elif atom.kind is Kind.POSTFIX and atoms and _takes_postfix(atoms[-1], atom):
                atoms[-1] = self.merged(atoms[-1].kind, atoms[-1], atom, atoms[-1].inside)
            elif atom.kind is Kind.POSTFIX:
                atoms.append(atom.turned(Kind.STOP if atom.text == "!" else Kind.OTHER))
            else:
                if atom.kind is Kind.OPEN:
                    openers.append(len(atoms))
                    if len(openers) > limits.NESTING:
                        place = self.cut(atom, atom).span
                        limits.require(len(openers), limits.NESTING, "nested brackets", place)
                atoms.append(atom)
        self._abandon(atoms, openers)
        return atoms

    def _starts_afresh(self, first: Atom, atoms: list[Atom], openers: list[int]) -> bool:
        """Whether a row that starts so cannot be inside a bracket of the row before."""
        labelled = first.kind is not Kind.NUMBER and LABEL.match(self.passage.text, first.start)
        unfinished = atoms[-2].kind in (Kind.OPERATOR, Kind.COMMA, Kind.BAR)
        overran = any(atom.kind is Kind.RELATION for atom in atoms[openers[-1] :][-200:])
        return bool(
            first.kind in (Kind.RELATION, Kind.ROW) or labelled or (overran and not unfinished)
        )

    def merged(self, kind: Kind, first: Atom, last: Atom, inside: Sequence[Atom] = ()) -> Atom:
        text = self.passage.text[first.start : last.end]
        return replace(first, kind=kind, text=text, end=last.end, inside=inside, respelt=False)

    def _add_group(self, atoms: list[Atom], opener: Atom, inside: list[Atom], closer: Atom) -> None:
        inside = [atom for atom in inside if atom.kind is not Kind.ROW]
        if opener.text in "⟨〈":
            atoms.append(self.merged(Kind.VECTOR, opener, closer, inside))
        elif atoms and _is_applied(atoms[-1], opener):
            atoms[-1] = self.merged(Kind.CALL, atoms[-1], closer, inside)
        else:
            atoms.append(self.merged(Kind.GROUP, opener, closer, inside))

    def _abandon(self, atoms: list[Atom], openers: list[int]) -> None:
        """Give up on open brackets. The `=` of an unclosed `P(X = 1` must not pass for a step."""
        while openers:
            first = last = openers.pop()
            if first and atoms[first - 1].text in _TERM_OPENERS:
                while last + 1 < len(atoms) and not _ends_unclosed_term(atoms, last + 1):
                    last += 1
            atoms[first : last + 1] = [self.merged(Kind.OTHER, atoms[first], atoms[last])]


def opens_vector(before: Atom) -> bool:
    """Whether a `<` after this can only be a bracket."""
    return before.kind is Kind.OPERATOR or before.text in ("=", "≈", "∝", "alpha", "α")


def _ends_unclosed_term(atoms: list[Atom], at: int) -> bool:
    if atoms[at].kind is not Kind.RELATION:
        return atoms[at].kind is Kind.ROW
    value, *rest = atoms[at + 1 : at + 3] or [atoms[at]]
    simple = value.text.isalnum() and value.text not in _TERM_OPENERS
    return not (simple and rest and rest[0].kind not in (Kind.OPERATOR, Kind.GROUP, Kind.ROW))


def _takes_postfix(operand: Atom, postfix: Atom) -> bool:
    if operand.kind not in OPERANDS or operand.end != postfix.start:
        return False
    exclaims = "." in operand.text or "%" in operand.text or words.is_prose(operand.text, False)
    exclaims |= operand.kind in (Kind.CALL, Kind.VECTOR)
    if postfix.text == "!" and operand.maths != postfix.maths:
        return False
    return (
        postfix.text != "!"
        or (operand.kind is Kind.GROUP and operand.text[0] != "{")
        or not exclaims
    )


def _is_applied(name: Atom, opener: Atom) -> bool:
    if name.kind is not Kind.NAME:
        return False
    if name.text in words.FUNCTION_NAMES:
        return not opener.gap or (len(opener.gap) < 3 and len(name.text) < 5)
    return not opener.gap and opener.text != "{" and not words.is_prose(name.text, name.maths)
