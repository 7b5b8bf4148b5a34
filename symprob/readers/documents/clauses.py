"""Premises that a sentence states in words or arrows: "since U and V are independent"."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from symprob.readers.documents import words

_SUBSCRIPT = r"(?:_?\d+|_\w+|_\{[^{}]*\})?"
_WORD = r"(?:[A-Z][a-z]+(?:[A-Z][a-z]+)*|[A-Za-z])"
_NAME = rf"(?:(?<![\w'’]){_WORD}{_SUBSCRIPT}(?:\^\{{?c\}}?)?(?![\w(\['’]))"
_SUBSET = r"(?<![∩∪]\s)(?<![∩∪])(?P<part>\b[A-Z]\w?)\s*[⊆⊂]\s*(?P<whole>[A-Z]\w?)\b(?!\s*[∩∪^_])"
_AND = r"(?:\s*,\s*(?:\.\.\.\s*,?\s*)?(?:(?:and|or)\s+)?|\s+(?:and|or)\s+)"
_NAMES = rf"(?P<names>{_NAME}(?:{_AND}{_NAME}){{1,20}})"
_KIND = r"(?:(?:the|two|three|events?|random|variables?|r\.v\.s)\s+)*"
_GIVEN = (
    rf"(?:\s*,?\s+(?:given|condition(?:al|ed)\s+on)\s+(?:both\s+)?{_KIND}"
    rf"(?P<given>{_NAME}(?:(?:\s*,\s*|\s+and\s+){_NAME}(?!\s+(?:is|are)\b)){{0,8}}))"
)
_ENDS = r"(?!\w|\s*,?\s+(?:given|condition|if|iff|when|only|of\s+(?!each|one)))"
_ARE = r"\s+(?:are|be|being)\s+(?:(?:two|three|also|all|both|assumed|to|be)\s+)*"
_ARROW = r"\s*(?:-+>|<-+|[→←])\s*"
_NODE = rf"(?<!\w)[A-Z]\w*{_SUBSCRIPT}(?![\w(])"
_PATH = re.compile(rf"{_NODE}(?:{_ARROW}{_NODE})+")
_GRAPH = re.compile(r"\b(?:net|network|graph|model|chain|structure|dag|edges|arcs|bn)\b", re.I)
# What follows these is asked, denied or concluded, and so is no premise.
_NO_PREMISE = re.compile(
    r"(?:\b(?:not|whether|show|prove|verify|check|so|thus|hence|therefore|then|implies|means"
    r"|conclude|were|say|called|determine)\b|§ ?,)(?:(?!\b(?:since|because|as|if)\b).)*\Z",
    re.IGNORECASE,
)


def _listed(names: str) -> str:
    parts = re.findall(rf"\.\.\.|{_NAME}", re.sub(r"\b(?:and|or)\b", ",", names))
    return ", ".join(part for part in parts if part.lower() not in words.SMALL - {"true", "false"})


def _condition(found: re.Match[str]) -> str:
    return f" | {_listed(found['given'])}" if found["given"] else ""


def _independent(found: re.Match[str]) -> str:
    names = [name if name.isupper() else name[0].upper() + name[1:] for name in _names(found)]
    listed = " _|_ ".join(names) if len(names) == 2 else f"independent {', '.join(names)}"
    return f"assume {listed}{_condition(found)}"


def _names(found: re.Match[str]) -> list[str]:
    return _listed(found["names"]).split(", ")


Reading = Callable[[re.Match[str]], str]
_CLAUSES: dict[str, Reading] = {
    rf"{_NAMES}{_ARE}(?:mutually\s+)?(?:conditionally\s+(?=independent\W+given))?"
    rf"(?:independent|i\.?i\.?d\b)(?:{_GIVEN}|{_ENDS})": _independent,
    rf"independence\s+of\s+{_NAMES}(?:{_GIVEN}|{_ENDS})": _independent,
    rf"(?P<one>{_NAME})\s+is\s+(?:conditionally\s+)?independent\s+(?:of|from)\s+"
    rf"(?P<other>{_NAME})(?:{_GIVEN}|{_ENDS})": lambda found: (
        f"assume {found['one']} _|_ {found['other']}{_condition(found)}"
    ),
    rf"{_NAMES}{_ARE}(?:(?:pairwise|mutually)\s+)?(?:disjoint|exclusive)(?P<all>\s+and\s+(?:\w+\s+)?"
    r"exhaustive)?": lambda found: (
        f"assume {'partition' if found['all'] else 'exclusive'} {_listed(found['names'])}"
    ),
    rf"{_NAMES}\s+(?:(?:is|are|be|forms?)\s+a\s+)?partitions?\b": lambda found: (
        f"assume partition {_listed(found['names'])}"
    ),
    rf"exactly\s+one\s+of\s+(?:[a-z]{{2,}}\s+){{0,3}}{_NAMES}": lambda found: (
        f"assume partition {_listed(found['names'])}"
    ),
    _SUBSET: lambda found: f"assume exclusive {found['part']}, ~{found['whole']}",
}
_COMPILED = {re.compile(pattern): reading for pattern, reading in _CLAUSES.items()}
_ANY = re.compile(r"independen|i\.?i\.?d|disjoint|exclusive|partition|exactly one|[⊆⊂]")


def premises_in(sentence: str) -> Iterator[tuple[range, str]]:
    """The place of each clause that states a premise, and that premise in the language."""
    if sentence.rstrip().endswith("?"):
        return
    for pattern, reading in _COMPILED.items() if _ANY.search(sentence) else ():
        for found in pattern.finditer(sentence):
            if not _NO_PREMISE.search(sentence[max(0, found.start() - 200) : found.start()]):
                yield range(*found.span()), reading(found)
    if _GRAPH.search(sentence) and (paths := list(_PATH.finditer(sentence))):
        arrows = ", ".join(path[0] for path in paths)
        yield range(paths[0].start(), paths[-1].end()), f"network {arrows}"
