"""Tells the prose, labels and side notes of a row from its maths."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from symprob.readers.documents import words
from symprob.readers.documents.atoms import LABEL, NOTHING, OPERANDS, Atom, Kind, Page, at
from symprob.readers.documents.commas import with_vectors
from symprob.syntax.tex.symbols import COLUMN, GAP

_SCRIPTS = ("_", "^")
_ABBREVIATION = re.compile(r"[(\[](?=.*[A-Za-z]{2})[\w.'’,\s]+[)\]]")
_IN_FORMULAS = ("choose", "minus", "plus")
_INTEGRAL = re.compile(r"int(?![a-z])|∫")
_PART = re.compile(r"\(?(?:[a-h]|[ivx]{1,4})\)?")


def is_wide(gap: str) -> bool:
    return GAP in gap or COLUMN in gap or gap.count(" ") >= 3


def unlabelled(page: Page, row: list[Atom]) -> list[Atom]:
    """The row without its "a)" or "1.", which gives way to a stop."""
    first = at(row, 0)
    label = LABEL.match(page.passage.text, first.start) if row else None
    if not label or (first.maths and not (is_wide(label[0]) or ")" in label[0])):
        return row
    rest = [atom for atom in row if atom.start >= label.end()]
    whole = all(atom.end <= label.end() for atom in row[: len(row) - len(rest)])
    return [first.turned(Kind.STOP, ""), *rest] if whole else row


def classified(page: Page, row: list[Atom]) -> list[Atom]:
    """The row with its English as `PROSE`, its remarks as `NOTE`, and its vectors whole."""
    atoms = _with_remarks(page, with_vectors(page, row))
    atoms = [_as_word(page, atoms, index) for index in range(len(atoms))]
    atoms = _with_operations(page, atoms)
    atoms = [_in_context(atoms, index) for index in range(len(atoms))]
    return _with_side_note(page, atoms)


def _as_word(page: Page, atoms: Sequence[Atom], index: int) -> Atom:
    atom, before, after = atoms[index], at(atoms, index - 1), at(atoms, index + 1)
    if not _is_english(atom) or after.text == "_" or (before.text in _SCRIPTS and not atom.gap):
        return atom
    if atom.text.lower().startswith("normali") and after.kind is Kind.VECTOR:
        return atom.turned(Kind.NAME, "alpha") if before.text == "=" else atom.turned(Kind.PROSE)
    operated_on = before.kind in (Kind.OPERATOR, Kind.RELATION, Kind.NUMBER)
    if atom.text in page.known and (operated_on or after.kind is Kind.OPERATOR):
        return atom.turned(Kind.PROSE) if _is_english(after) else atom
    if len(atom.text) == 2:
        earlier = atoms[max(0, index - 99) : index] if atom.text[0] == "d" else ()
        if after.text == "^" or any(_INTEGRAL.match(part.text) for part in earlier):
            return atom
    return atom.turned(Kind.PROSE)


def _in_context(atoms: Sequence[Atom], index: int) -> Atom:
    """What a letter, a numeral or a sign is, given the words beside it."""
    atom, before, after = atoms[index], at(atoms, index - 1), at(atoms, index + 1)
    if atom.kind in (Kind.NAME, Kind.NUMBER) and _belongs_to_prose(before, atom, after):
        return atom.turned(Kind.PROSE)
    if atom.kind is Kind.CLOSE or (after.kind is Kind.CLOSE and _PART.fullmatch(atom.text)):
        is_label = _PART.fullmatch(before.text if atom.kind is Kind.CLOSE else atom.text)
        spaced = (before if atom.kind is Kind.CLOSE else atom).gap
        return atom.turned(Kind.STOP if is_label and spaced else Kind.OTHER)
    if atom.kind is Kind.GROUP and _PART.fullmatch(atom.text) and atom.gap and after.gap:
        follows_answer = before.kind is not Kind.OPERATOR and before.kind is not Kind.RELATION
        return atom.turned(Kind.STOP) if follows_answer and after.kind is Kind.CALL else atom
    if atom.text in ("~", "∼") and after.kind is Kind.NUMBER and before.kind is not Kind.OPERATOR:
        return atom.turned(Kind.RELATION, "≈")
    if atom.text in ("-", "–") and _is_dash(atoms, index):
        return atom.turned(Kind.STOP)
    if atom.text == "&" and before.kind is Kind.NUMBER and after.kind is Kind.CALL:
        return atom.turned(Kind.COMMA)
    if atom.text == "." and _is_times(before, atom, after):
        return atom.turned(Kind.OPERATOR, "*")
    if atom.text in ("α", "alpha") and _is_proportional(atoms, index):
        return atom.turned(Kind.RELATION, "∝")
    if atom.kind is Kind.COLON and _is_ratio(before, atom, after):
        return atom.turned(Kind.OPERATOR)
    if atom.text == "?" and _stands_for_operand(before, atom, after):
        return atom.turned(Kind.OTHER)
    if atom.text in ('"', "“", "”") and not atom.maths:
        return atom.turned(Kind.STOP)
    return atom


def _stands_for_operand(before: Atom, mark: Atom, after: Atom) -> bool:
    computed_with = bool(mark.gap) and Kind.OPERATOR in (before.kind, after.kind)
    return computed_with or before.text == "?" or before.kind is Kind.RELATION


def _belongs_to_prose(before: Atom, atom: Atom, after: Atom) -> bool:
    if atom.maths or not (atom.text.isalnum() or atom.kind is Kind.NUMBER):
        return False
    unattached = before.kind not in (Kind.OPERATOR, Kind.RELATION)
    if atom.text in ("a", "A", "I") and after.kind is Kind.PROSE and unattached:
        return True
    if atom.text.isalpha() and atom.text != "x" and before.maths and after.starts_span:
        return unattached and after.kind in OPERANDS
    if atom.text == "a" and before.kind is Kind.PROSE and after.kind in OPERANDS and after.gap:
        return True
    if before.kind is Kind.PROSE and before.text.lower() in words.LABELS and after.gap:
        return after.kind in OPERANDS or after.text in ("-", "–")
    if before.kind is Kind.PROSE and after.kind in OPERANDS and after.gap:
        numbers_it = after.kind is Kind.CALL and before.text.lower() not in words.BEFORE_MATHS
        return after.maths or (numbers_it and atom.text.isdigit())
    return before.maths and unattached and bool(atom.gap) and after.kind is Kind.PROSE


def _is_dash(atoms: Sequence[Atom], index: int) -> bool:
    before, after = at(atoms, index - 1), at(atoms, index + 1)
    if atoms[index].maths or not after.gap:
        return False
    if at(atoms, index - 2).text.lower() in words.LABELS and before.text.isalnum():
        return True
    if before.kind is Kind.PROSE:
        return not any(atom.kind is Kind.RELATION for atom in atoms[max(0, index - 8) : index])
    sentence = after.kind is at(atoms, index + 2).kind is Kind.PROSE
    return before.text != "1" and (sentence or after.text.lower() in words.SMALL)


def _is_times(before: Atom, dot: Atom, after: Atom) -> bool:
    """Whether a dot stands evenly between two factors, as in `P(a | b).P(b)`."""
    factors = before.kind in (Kind.CALL, Kind.GROUP) and after.kind in (Kind.CALL, Kind.GROUP)
    one_span = before.maths == dot.maths == after.maths and not after.starts_span
    return factors and one_span and dot.gap == after.gap


def _is_proportional(atoms: Sequence[Atom], index: int) -> bool:
    """Whether an alpha follows the term that opens a row, where it is typed for its look-alike."""
    before, after = at(atoms, index - 1), at(atoms, index + 1)
    opens = at(atoms, index - 2).kind in (Kind.ROW, Kind.STOP, Kind.PROSE, Kind.COLON)
    return opens and before.kind is Kind.CALL and "|" in before.text and after.kind is Kind.CALL


def _is_ratio(before: Atom, colon: Atom, after: Atom) -> bool:
    alike = before.kind is after.kind and before.kind in (Kind.NUMBER, Kind.CALL, Kind.GROUP)
    return alike and bool(colon.gap) == bool(after.gap)


def _with_operations(page: Page, atoms: list[Atom]) -> list[Atom]:
    """The atoms with "times", "out of" and "percent" as signs."""
    result: list[Atom] = []
    index = 0
    while index < len(atoms):
        atom, length = atoms[index], 1
        if atom.kind is Kind.PROSE:
            two = f"{atom.text} {at(atoms, index + 1).text}".lower()
            length += two in words.OPERATIONS or two in words.SCALES
            word = two if length == 2 else atom.text.lower()
            before, after = at(result, len(result) - 1), at(atoms, index + length)
            whole = page.merged(Kind.PROSE, atom, atoms[index + length - 1])
            sign = _sign(word, before, after, at(atoms, index + length + 1))
            atom = whole
            if word in words.SCALES and before.kind is Kind.NUMBER:
                scaled = page.merged(Kind.NUMBER, result.pop(), whole)
                atom = scaled.turned(Kind.NUMBER, before.text + words.SCALES[word])
            elif word in words.HEDGES and before.text == "=" and after.kind is Kind.NUMBER:
                atom = result.pop().turned(Kind.RELATION, "≈")
            elif sign:
                atom = whole.turned(Kind.RELATION if sign in "≈∝" else Kind.OPERATOR, sign)
        result.append(atom)
        index += length
    return result


def _sign(word: str, before: Atom, after: Atom, further: Atom) -> str | None:
    """The sign that a word stands for: in "1 in 6", but not in "0.3 over 10 trials"."""
    if before.text.isdigit() and after.kind is Kind.NUMBER and word in words.BETWEEN_COUNTS:
        return "/"
    sign = words.OPERATIONS.get(word)
    if sign in ("≈", "∝") and before.kind is Kind.ROW:
        return sign
    if word == "choose":
        return "C" if before.text.isdigit() and after.text.isdigit() else None
    if before.kind not in OPERANDS or after.kind not in OPERANDS:
        return None
    if word in ("of", "over") and further.kind not in (Kind.RELATION, Kind.OPERATOR):
        return sign if word == "over" and further.kind is not Kind.PROSE else None
    return sign


def _with_remarks(page: Page, row: Sequence[Atom]) -> list[Atom]:
    """A bracketed remark is a note after a calculation, and elsewhere may itself hold one."""
    atoms: list[Atom] = []
    calculating = False
    for index, atom in enumerate(row):
        before, after = at(atoms, len(atoms) - 1), at(row, index + 1)
        if atom.kind is not Kind.GROUP or not _is_remark(before, atom, after):
            atoms.append(atom)
            calculating |= atom.kind in (Kind.RELATION, Kind.PERP)
            calculating &= atom.kind is not Kind.STOP
        elif calculating or not any(a.kind in (Kind.RELATION, Kind.PERP) for a in atom.inside):
            atoms.append(atom.turned(Kind.NOTE))
        else:
            stops = [] if after.kind is Kind.BAR else [atom.turned(Kind.STOP, "")]
            atoms += [*stops, *_with_remarks(page, with_vectors(page, list(atom.inside))), *stops]
    return atoms


def _is_remark(before: Atom, group: Atom, after: Atom) -> bool:
    if group.text[0] == "{" or before.text in (*_SCRIPTS, "in", "∈", "⊥", "_|_", "|"):
        return False
    inside = group.inside
    signs = {atom.text for atom in inside if atom.kind in (Kind.RELATION, Kind.PERP)}
    if signs - {"<", ">"} or len(signs) == 1:
        return before.kind is not Kind.OPERATOR
    if before.kind in (Kind.OPERATOR, Kind.RELATION):  # "= (approx) 0.3"
        opening = at(inside, 0).text.lower()
        return after.kind in OPERANDS and opening in words.REASONS | words.HEDGES
    if _is_reference(before, group, after):
        return True
    if after.kind is Kind.PERP or not group.gap:
        return False
    if is_wide(group.gap) and after.kind is Kind.ROW and any(map(_is_english, inside)):
        return True
    edges = [NOTHING, *inside, NOTHING]
    triples = [(left, word, right) for (left, word), (_, right) in pairwise(pairwise(edges))]
    if any(left.kind is Kind.NUMBER and word.text in _IN_FORMULAS for left, word, _ in triples):
        return False
    return any(
        _is_english(word) and Kind.OPERATOR not in (left.kind, right.kind)
        for left, word, right in triples
    )


def _is_reference(before: Atom, group: Atom, after: Atom) -> bool:
    """Whether a bracket that ends a step is like "(1)", "(*)", "[2]", "(iv)" or "(Eq. 3)"."""
    content = group.text[1:-1]
    set_off = len(group.gap) > 1 or is_wide(group.gap) or before.kind is Kind.DOTS
    if after.kind not in (Kind.ROW, Kind.STOP, Kind.COMMA):
        return False
    if content.isdigit():
        return set_off or (group.text[0] == "[" and bool(group.gap))
    if _PART.fullmatch(content):
        return set_off or (before.kind is Kind.NUMBER and bool(group.gap))
    return content in ("*", "**", "†") or (set_off and bool(_ABBREVIATION.fullmatch(group.text)))


def _is_english(atom: Atom) -> bool:
    return atom.kind is Kind.NAME and words.is_prose(atom.text, atom.maths)


def _with_side_note(page: Page, atoms: list[Atom]) -> list[Atom]:
    """The atoms with a justification at the end of a step's row as one note."""
    signs = [n for n, atom in enumerate(atoms) if atom.kind in (Kind.RELATION, Kind.PERP)]
    first = 0 if at(atoms, 0).kind is Kind.OPERATOR else min(signs, default=len(atoms))
    aligned = max((n for n in signs if COLUMN in atoms[n].gap), default=0)
    for index in range(max(first, aligned) + 1, len(atoms)):
        if _starts_note(atoms, index, states_more=index < max(signs, default=0)):
            return [*atoms[:index], page.merged(Kind.NOTE, atoms[index], atoms[-1])]
    return atoms


def _starts_note(atoms: list[Atom], index: int, states_more: bool) -> bool:
    atom, signs = atoms[index], (Kind.RELATION, Kind.OPERATOR)
    if atom.kind in signs or atoms[index - 1].kind in signs:
        return False
    continues = atoms[0].kind is Kind.RELATION
    is_word = atom.kind is Kind.PROSE
    if atom.gap.count(COLUMN) > (not is_word):
        return continues or atom.kind is not Kind.CALL
    if atom.text.lower() in words.REASONS and atom.kind is not Kind.NAME:
        return continues or is_wide(atom.gap)
    counts = atom.kind is Kind.NUMBER and at(atoms, index + 1).kind is Kind.PROSE
    return is_wide(atom.gap) and (is_word or counts) and not states_more
