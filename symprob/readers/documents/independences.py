"""Finds where an independence claim begins and ends in a sentence, and what is said of it."""

from __future__ import annotations

from collections.abc import Sequence

from symprob.errors import SymprobError
from symprob.readers.documents import words
from symprob.readers.documents.atoms import Atom, Kind, Page, at
from symprob.readers.documents.remarks import is_wide
from symprob.source import Passage
from symprob.syntax.parser import parse_statement
from symprob.syntax.statements import Assume, Chain, Independence, Statement
from symprob.syntax.tree import Probability, Product, Unreadable

_NAMES = (Kind.NAME, Kind.PROSE, Kind.GROUP, Kind.NUMBER)
_CONDITIONING = (["given"], ["conditioned", "on"], ["conditional", "on"], ["conditionally", "on"])


def carved(page: Page, row: list[Atom]) -> list[Atom]:
    """The row with each independence as one `PERP` atom between stops, its parts inside it."""
    atoms: list[Atom] = []
    index = 0
    while index < len(row):
        atom = row[index]
        first = _list_start(atoms) if atom.kind is Kind.PERP else len(atoms)
        end = _list_end(row, index + 1) if first < len(atoms) else index + 1
        if end == index + 1:
            atoms.append(atom.turned(Kind.OTHER) if atom.kind is Kind.PERP else atom)
            index = end
            continue
        parts = [*atoms[first:], *row[index:end]]
        if (bar := _bar_length(row, end)) and (last := _list_end(row, end + bar)) > end + bar:
            parts += [row[end].turned(Kind.BAR, "|"), *row[end + bar : last]]
            end = last
        elif at(atoms, first - 1).text.lower() == "given" and at(parts, 1).kind is Kind.COMMA:
            parts = [*parts[2:], parts[1].turned(Kind.BAR, "|"), parts[0]]  # Given C, A ⊥ B
            first -= 1
        stop = atom.turned(Kind.STOP, "")
        atoms[first:] = [stop, page.merged(Kind.PERP, atoms[first], row[end - 1], parts), stop]
        index = end
    return atoms


def _bar_length(row: Sequence[Atom], index: int) -> int:
    if at(row, index).kind is Kind.BAR:
        return 1
    ahead = [atom.text.lower() for atom in row[index : index + 2]]
    return next((len(phrase) for phrase in _CONDITIONING if ahead[: len(phrase)] == phrase), 0)


def _is_name(atom: Atom) -> bool:
    return atom.kind in _NAMES and atom.text.lower() not in words.SMALL - {"true", "false"}


def _is_joint(atom: Atom) -> bool:
    return atom.text in ("=", "_", "^", "∩", "∪", "∧", "∨", "&")


def _alike(name: Atom, other: Atom) -> bool:
    """Whether two names could be of one list, unlike "Clearly, A"."""
    if name.maths or other.maths:
        return name.maths and other.maths
    short = (name.kind is Kind.PROSE) == (other.kind is Kind.PROSE)
    return short and name.text[0].isupper() == other.text[0].isupper()


def _list_start(atoms: Sequence[Atom]) -> int:
    first = len(atoms)
    while _is_name(at(atoms, first - 1)):
        first -= 1
        while _is_joint(at(atoms, first - 1)) and _is_name(at(atoms, first - 2)):
            first -= 2
        first -= at(atoms, first - 1).text in ("¬", "~")
        name, earlier = atoms[first], at(atoms, first - 2)
        listed = at(atoms, first - 1).kind is Kind.COMMA and earlier.kind is not Kind.NUMBER
        if not listed or not _is_name(earlier) or not _alike(name, earlier) or name.starts_span:
            break
        first -= 1
    return first


def _list_end(row: Sequence[Atom], start: int) -> int:
    end = index = start
    while True:
        index += at(row, index).text in ("¬", "~", "+", "-")
        name = at(row, index)
        if not (_is_name(name) or name.text in ("∅", "...")):
            return end
        index += 1
        while _is_joint(at(row, index)) and _is_name(at(row, index + 1)):
            index += 2
        if end > start:
            begins_another = at(row, index).kind is Kind.PERP or at(row, index).text == "is"
            apart = name.starts_span or is_wide(name.gap) or not _alike(name, row[start])
            if begins_another or (apart and name.text != "..."):
                return end
        end = index
        if (
            at(row, index).kind is Kind.PERP
            or (at(row, index).text in (",", "and") and at(row, index + 2).text not in ("=", "("))
            or (at(row, index).kind is Kind.COMMA and at(row, start - 1).kind is Kind.BAR)
        ):
            index += 1
        else:
            return end


def independence(page: Page, claim: Atom, before: str, after: str) -> Statement | None:
    """What a sentence says of an independence, or None if it only asks."""
    asked = after.startswith("?") or words.QUESTION.search(before)
    denied = bool(words.DENIAL.match(after) or words.DENYING.search(before + " "))
    if asked and not denied and not words.AGREEMENT.match(after):
        return None
    span = page.cut(claim, claim).span
    parts = list(claim.inside)
    if parts[-1].text in ("∅", "{}"):
        del parts[-2:]
    denied ^= any(p.kind is Kind.PERP and p.text.endswith(("\u0338", "/_")) for p in parts)
    try:
        stated = parse_statement(Passage.join(_spelt(page, part) for part in parts))
    except SymprobError as error:
        return Chain((Unreadable(error, span=span),) * 2, ("=",), ("",), True, span=span)
    if not isinstance(stated, Independence):
        return None
    if denied:
        joint = Probability(sum(stated.groups, ()), stated.given, span=span)
        factors = tuple(Probability(group, stated.given, span=span) for group in stated.groups)
        return Chain((joint, Product(factors, span=span)), ("!=",), ("",), True, span=span)
    stated = Independence(stated.groups, stated.given, span=span)
    return Assume(stated, span=span) if words.ASSUMING.search(before) else stated


def _spelt(page: Page, part: Atom) -> Passage:
    typed = page.cut(part, part)
    if part.kind is Kind.PERP or part.respelt or part.text == "and":
        return typed.respelt({"and": ",", "|": "|"}.get(part.text, " _|_ "))
    return page.passage[part.start - len(part.gap) : part.end]
