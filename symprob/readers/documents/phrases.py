"""Cuts a row into phrases: unbroken stretches of maths, with the words before and after."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from symprob.readers.documents import words
from symprob.readers.documents.atoms import OPERANDS, Atom, Kind, Page, at, said
from symprob.readers.documents.commas import is_decimal_comma
from symprob.readers.documents.independences import carved
from symprob.readers.documents.remarks import is_wide
from symprob.syntax.tex.symbols import COLUMN, GAP, SOURCE_BREAK

_BREAKS = (Kind.PROSE, Kind.STOP, Kind.COMMA, Kind.COLON)
_SIGNS = (Kind.OPERATOR, Kind.RELATION)
_FIGURES = (Kind.NUMBER, Kind.GROUP, Kind.OPERATOR, Kind.COMMA)
_TRUTH_TABLE = re.compile(r"(true|false): ?([\d.]+), ?(?!\1)(true|false): ?([\d.]+)")
_ENDS = OPERANDS | {Kind.NOTE}


@dataclass
class Phrase:
    """`lead` is what stands between the phrase and the one before it on its row."""

    page: Page
    atoms: list[Atom]
    lead: list[Atom]
    trail: list[Atom]
    follows_maths: bool

    @property
    def starts_row(self) -> bool:
        return not self.lead and not self.follows_maths

    @property
    def is_alone(self) -> bool:
        return not self.lead and not self.trail

    def has(self, kind: Kind) -> bool:
        return any(atom.kind is kind for atom in self.atoms)


def phrases(page: Page, row: list[Atom]) -> list[Phrase]:
    found: list[Phrase] = []
    lead: list[Atom] = []
    for is_maths, atoms in _stretches(
        _with_lists(page, _with_columns(carved(page, _with_truth_table(page, row))))
    ):
        if not is_maths:
            lead = [*lead, *atoms]
            if found:
                found[-1].trail = lead
            continue
        for part in _parted(atoms):
            found.append(Phrase(page, part, lead, [], bool(found)))
            lead = []
    return found


def _with_columns(row: list[Atom]) -> list[Atom]:
    """The row with a stop for each bar that stands free in plain text, as a drawn table's does."""
    is_drawn = any(a.kind is Kind.BAR and a.gap and b.gap and not a.maths for a, b in pairwise(row))
    return [a.turned(Kind.STOP) if is_drawn and a.kind is Kind.BAR else a for a in row]


def _with_truth_table(page: Page, row: list[Atom]) -> list[Atom]:
    """The row with `True: 0.3, False: 0.7` as one vector."""
    for index in range(len(row) - 6):
        run = row[index : index + 7]
        if run[1].kind is Kind.COLON and (found := _TRUTH_TABLE.fullmatch(said(run).lower())):
            entries = found.group(2, 4) if found[1] == "true" else found.group(4, 2)
            vector = page.merged(Kind.VECTOR, run[0], run[-1], run)
            return [
                *row[:index],
                vector.turned(Kind.VECTOR, f"⟨{', '.join(entries)}⟩"),
                *row[index + 7 :],
            ]
    return row


def _with_lists(page: Page, row: list[Atom]) -> list[Atom]:
    """The row with `0,25` as one numeral, and a closing `= 0.6, 0.3, 0.1` as one vector."""
    atoms: list[Atom] = []
    for atom in row:
        comma, whole = at(atoms, len(atoms) - 1), at(atoms, len(atoms) - 2)
        if is_decimal_comma(whole, comma, atom):
            number = page.merged(Kind.NUMBER, whole, atom)
            atoms[-2:] = [number.turned(Kind.NUMBER, f"{whole.text}.{atom.text}")]
        else:
            atoms.append(atom)
    end = len(atoms) - (at(atoms, len(atoms) - 1).kind is Kind.STOP)
    start = end
    while at(atoms, start - 1).kind in _FIGURES:
        start -= 1
    listed = atoms[start:end]
    entries = said(listed).split(",")
    fractional = len(entries) > 1 and all(re.search(r"\d/|\.\d", entry) for entry in entries)
    if (
        fractional
        and at(atoms, start - 1).kind is Kind.RELATION
        and any(a.text == "," for a in listed)
    ):
        vector = page.merged(Kind.VECTOR, listed[0], listed[-1], listed)
        atoms[start:end] = [vector.turned(Kind.VECTOR, f"⟨{vector.text}⟩")]
    return atoms


def _stretches(row: list[Atom]) -> Iterator[tuple[bool, list[Atom]]]:
    """Maths and breaks in turn. Words that stand where an operand should are part of the maths."""
    runs = [(k, list(run)) for k, run in groupby(row, key=lambda atom: atom.kind in _BREAKS)]
    maths: list[Atom] = []
    for index, (is_break, run) in enumerate(runs):
        if not is_break:
            maths += run
            continue
        right = runs[index + 1][1][0] if index + 1 < len(runs) else at(run, -1)
        head, tail = _embedded(maths, run, right)
        if head == len(run):
            maths += run
            continue
        if maths:
            yield True, maths + run[:head]
        yield False, run[head : len(run) - tail]
        maths = run[len(run) - tail :]
    if maths:
        yield True, maths


def _embedded(maths: list[Atom], run: list[Atom], right: Atom) -> tuple[int, int]:
    """How many of a break's first atoms belong to the maths before it, and of its last, after."""
    left = at(maths, len(maths) - 1)
    leading = next((n for n, atom in enumerate(run) if atom.kind is not Kind.PROSE), len(run))
    last = run[-1].text.lower()
    calculating = any(atom.kind is Kind.RELATION for atom in maths[-200:])
    binary = right.kind is Kind.OPERATOR and right.text not in "-−~¬√∑∏∫" and not right.starts_span
    binary |= right.text in ("-", "−") and left.kind in _SIGNS
    if leading < len(run) or not maths:
        head = leading if left.kind in _SIGNS and calculating else 0
        return head, int(binary and run[-1].kind is Kind.PROSE and head < len(run))
    if left.kind in _SIGNS and (calculating or right.kind in _SIGNS):
        separates = right.kind in OPERANDS and last in words.CONNECTIVES and len(run) > 1
        return len(run) - separates, 0
    if left.kind in OPERANDS and calculating and last not in words.CONNECTIVES:
        side = takewhile(lambda atom: atom.kind is not Kind.RELATION, reversed(maths))
        if any(atom.kind is Kind.PROSE for atom in side):
            return len(run), 0
    if left.kind in OPERANDS and (binary or (right.text in ("-", "−") and len(run) == 1)):
        return (0, 0) if last in words.CONNECTIVES else (len(run), 0)
    return 0, int(binary)


def _parted(atoms: list[Atom]) -> Iterator[list[Atom]]:
    """The atoms cut where one statement stands beside another, with no word between."""
    relations = [index for index, atom in enumerate(atoms) if atom.kind is Kind.RELATION]
    first = 0
    for previous, following in zip([-1, *relations], relations, strict=False):
        for index in range(following - 1, previous + 1, -1):
            if _is_seam(atoms, previous, index, following):
                yield atoms[first:index]
                first = index
                break
    yield atoms[first:]


def _is_seam(atoms: list[Atom], previous: int, index: int, following: int) -> bool:
    before, atom = atoms[index - 1], atoms[index]
    if before.kind not in _ENDS or atom.kind not in OPERANDS:
        return False
    if atom.starts_span and before.maths and not atoms[following].starts_span:
        return True
    if previous < 0:
        return is_wide(atom.gap) and before.kind is not Kind.CALL and atom.kind is Kind.CALL
    if GAP in atom.gap or COLUMN in atom.gap:
        is_factor = atom.kind is Kind.GROUP and [a.kind for a in atom.inside] == [Kind.NUMBER]
        return not (is_factor and index == following - 1)
    one_term = index == following - 1 and atom.kind is not Kind.NUMBER
    answered = atoms[previous + 1].kind is Kind.NUMBER and all(
        note.kind is Kind.NOTE for note in atoms[previous + 2 : index]
    )
    set_off = len(atom.gap) > 1 or SOURCE_BREAK in atom.gap or before.kind is Kind.NOTE
    return one_term and (is_wide(atom.gap) or (answered and set_off))
