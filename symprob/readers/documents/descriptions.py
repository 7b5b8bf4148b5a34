"""Sides that name a quantity in a way that cannot be checked, such as "favourable / total"."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from symprob.readers.documents import words
from symprob.readers.documents.atoms import Atom, Kind, at, said
from symprob.syntax.tex.symbols import UNSUPPORTED

_COUNT = re.compile(r"\b[nN] ?\([A-Z][^()\d]*\)|#|Ω|\bOmega\b|\| ?(?:[A-Z] ?[∩∪] ?)?[A-Z] ?\|")
_PARENTS = re.compile(r"\b(?:[Pp]arents?|[Pp]ar?|PA)(?: ?\(|_)")
_REFERENCES = re.compile(r"\(\d\d?\)(?: ?[-+/] ?\(\d\d?\))+")
_NAME = r"[^\W\d]\w*(?:_?\{[^{}]*\})?"
# A factor or a message, such as `f_1(A, B)` or `alpha_t(x_t)`, and not a product or a density.
_OWN_FUNCTION = re.compile(
    r"(?<![\w}])(?![fFpPE]_\{?[A-Z]|sum|prod|int|log|max|min)"
    r"(?:[^\W\d_]+_(?:\w+|\{[^{}]*\})'? ?\(|[ABG-MOQ-TW-Zg-m]'?\((?=[A-Z]))"
    rf"{_NAME}(?: ?, ?{_NAME})*\)"
)


def is_in_words(atoms: Sequence[Atom], known: Collection[str]) -> bool:
    """Whether a side has words, or counts such as `n(A)`, where numbers should be."""
    if any(atom.kind is Kind.OTHER and atom.text != "#" for atom in atoms):
        return False
    worded = any(_is_word(atom, known) for atom in _opened(atoms, "([{"))
    return worded or _COUNT.search(_outside_terms(atoms)) is not None


def description(atoms: Sequence[Atom], known: Collection[str]) -> str | None:
    """What the side is, if a reader would go on past it to the next one."""
    text, outside = said(atoms), _outside_terms(atoms)
    if _REFERENCES.fullmatch(text):
        return "a formula in the numbers of other equations"
    if _PARENTS.search(text):
        return "a formula in each variable's parents"
    if _OWN_FUNCTION.search(outside):
        return "a function of the author's own"
    if unsupported := next((name for name in UNSUPPORTED if name in text), None):
        return UNSUPPORTED[unsupported]
    is_familiar = words.DESCRIPTION.search(outside) or _COUNT.search(outside)
    return "a side in words" if is_familiar and is_in_words(atoms, known) else None


def _is_word(atom: Atom, known: Collection[str]) -> bool:
    if atom.kind is not Kind.NAME:
        return atom.kind is Kind.PROSE
    is_maths = len(atom.text) < 3 or atom.text in words.FUNCTION_NAMES or atom.text in known
    return not is_maths and atom.text != "choose" and words.is_prose(atom.text, atom.maths)


def _opened(atoms: Sequence[Atom], brackets: str) -> Iterator[Atom]:
    """The atoms with these brackets opened out, but for arguments and scripts."""
    for index, atom in enumerate(atoms):
        is_script = at(atoms, index - 1).text in ("_", "Σ", "∑")
        if atom.kind is Kind.GROUP and atom.text[0] in brackets and not is_script:
            yield from _opened(atom.inside, brackets)
        else:
            yield atom


def _outside_terms(atoms: Sequence[Atom]) -> str:
    terms = ("P(", "p(", "P[", "E[", "E(")
    opened = (atom for atom in _opened(atoms, "{[") if not atom.text.startswith(terms))
    return re.sub(r"\b[PE] ?[(\[][^()\[\]]*[)\]]", "", said(list(opened)))
