"""Reads what is typed at a prompt or into a page: the plain language, with LaTeX among it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from symprob.errors import NotationError, SymprobError
from symprob.source import Source
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.names import words_of
from symprob.syntax.script import is_unfinished, read_script
from symprob.syntax.walk import contains

if TYPE_CHECKING:
    from symprob.readers.documents import Document

_OPENS = re.compile(r"\\begin\s*\{|(?<!\\)\\\[")
_CLOSES = re.compile(r"\\end\s*\{|(?<!\\)\\\]")
_ASKS = re.compile(
    r"\s*(?:simplify|apply|derive|explain|best|solve|plot|load|risk|equivalent)\s|\s*(?:best|parameters|independences|utilities)\s*\Z"
)
_IN_WORDS = re.compile(r"\s*(?:[-+*] |\w+[.)]\s|[A-Za-z]{2,}[ :])")
_REMARK = re.compile(r"\s[(\[]|[A-Za-z]{3} |\d,\d|[^\x00-\x7f]")  # without one, both readers agree
_PREAMBLE = re.compile(r"\\(documentclass|(re)?newcommand|def|section|begin\{(document|tabular))\b")
_CHECK = re.compile(r"^[ \t]*+check\s*+(?=\\begin|\\\[|\$\$)", re.MULTILINE)
_CONTINUATION = re.compile(r"\s*(&|\+\s|[=≈∝≠≤≥]|[<>]=?\s|!=|\\?(approx|propto)\b|by\s)")


def read_typed(text: str, known: Collection[str] = ()) -> list[s.Statement]:
    """The statements of the text, in order. What follows `check` is read as it is in a file."""
    lines = text.split("\n")
    placed = list(zip(lines, _are_document(lines), strict=True))
    script = "\n".join("" if in_document else line for line, in_document in placed)
    document = "\n".join(line if in_document else "" for line, in_document in placed)
    statements = [_as_in_a_file(each, known) for each in read_script(Source(script))]
    if document.strip():
        statements += _document(Source(document), known)
    return sorted(statements, key=lambda each: each.span.place.line if each.span else 0)


def read_work(text: str, known: Collection[str]) -> tuple[Document, list[s.Statement]]:
    """The page's work as the document that it would be in a file, and the questions among it."""
    from symprob.readers.documents import read_document

    lines = text.split("\n")
    asked = [_question(*each) for each in zip(["", *lines], lines, [*lines[1:], ""], strict=False)]
    placed = [asks and not own for asks, own in zip(asked, _are_document(lines), strict=True)]
    work, questions = (
        "\n".join(
            line if is_asked == wanted else "" for line, is_asked in zip(lines, placed, strict=True)
        )
        for wanted in (False, True)
    )
    document = read_document(Source(work), ".tex" if _PREAMBLE.search(text) else ".md", known)
    return document, list(read_script(Source(questions)))


def _question(before: str, line: str, after: str) -> bool:
    """Whether the line asks something, and is neither a sentence nor a side of a chain."""
    if continues_chain(after) or re.search(r"[-+*/=,:(]\s*\Z", before) or continues_chain(line):
        return False
    statement = next(read_script(Source(line)), None) if line.strip()[:1] != "|" else None
    if isinstance(statement, s.Evaluate):
        return words_of(statement.expression) is None and _IN_WORDS.match(line) is None
    return _ASKS.match(line) is not None


def _as_in_a_file(statement: s.Statement, known: Collection[str]) -> s.Statement:
    """A `check` without the remarks that a file may have in it, such as `(Bayes rule)`."""
    passage = statement.span.passage if statement.span else None
    if passage is None or not passage.text.startswith("check") or not _REMARK.search(passage.text):
        return statement
    from symprob.readers.documents import read_passage

    with suppress(SymprobError):
        document = read_passage(passage[len("check") :], known)
        sides = len(getattr(statement, "sides", ()))
        match document.statements:
            case [s.Chain() as chain] if not document.skipped and sides in (0, len(chain.sides)):
                if not contains(chain, t.Unreadable):
                    return replace(chain, checked=True, span=statement.span)
    return statement


def continues_chain(line: str) -> bool:
    """Whether the line starts with a relation, and so goes on from the line before."""
    return _CONTINUATION.match(line) is not None


def awaits_more(text: str) -> bool:
    """Whether the text stops in the middle of a statement or of a LaTeX environment."""
    if _open_environments(text) > 0:
        return not text.endswith("\n\n")
    if _OPENS.search(text) or "$$" in text:
        return False
    return is_unfinished(text) or _is_first_side(text)


def _is_first_side(text: str) -> bool:
    """Whether the text is `check` and one side, as the first line of a chain is."""
    if not re.fullmatch(r"\s*check\b[^\n]+", text):
        return False
    return isinstance(next(read_script(Source(text.lstrip()[5:])), None), s.Evaluate)


def _open_environments(text: str) -> int:
    return len(_OPENS.findall(text)) - len(_CLOSES.findall(text)) + text.count("$$") % 2


def _are_document(lines: list[str]) -> Iterator[bool]:
    """For each line, whether it is in a piece of LaTeX, which is for the reader of documents."""
    depth, in_dollars, document = 0, False, False
    for line in lines:
        code = "" if line.lstrip().startswith("#") else line
        if depth or in_dollars or _OPENS.search(code) or "$$" in code or code.startswith("%"):
            document = True
        elif line.strip() and not continues_chain(line):
            document = False
        depth = max(0, depth + len(_OPENS.findall(code)) - len(_CLOSES.findall(code)))
        in_dollars ^= code.count("$$") % 2 == 1
        yield document


def _document(source: Source, known: Collection[str]) -> list[s.Statement]:
    from symprob.readers.documents import read_document

    span = source.whole().strip().span
    try:
        document = read_document(source, ".tex", known)
    except SymprobError as error:
        return [s.Malformed(error, False, span=span)]
    checked = _CHECK.search(source.text) is not None
    found: list[s.Statement] = [
        replace(each, checked=True) if checked and isinstance(each, s.Chain) else each
        for each in document.statements
    ]
    for skipped in document.skipped:
        unread = NotationError(f"This was not checked: {skipped.what}.", skipped.span)
        found.append(s.Malformed(unread, False, span=skipped.span))
    if not found:
        hint = "A chain has two or more sides, joined by =."
        nothing = NotationError("There is nothing to check here.", span, hint)
        return [s.Malformed(nothing, False, span=span)]
    return found
