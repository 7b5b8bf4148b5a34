"""A Jupyter notebook: its Markdown cells and the remarks in its code, with the file's lines."""

from __future__ import annotations

import json
import json.scanner
import re
from collections.abc import Collection, Iterator
from json.decoder import scanstring  # type: ignore[attr-defined]
from typing import Any

from symprob.errors import FileError
from symprob.readers.documents.chains import assemble
from symprob.readers.documents.document import Block, Document
from symprob.readers.documents.markdown import code_blocks, markdown_blocks
from symprob.source import Source
from symprob.syntax.tex.tokens import Macros

_TEXT_MAGIC = re.compile(r"\s*%%(?:latex|markdown)\b")


class _Placed(str):
    """A JSON string that knows its offset in the file."""

    offset = 0


def read_notebook(file: Source, known: Collection[str]) -> Document:
    """Lines are the file's own, and columns are the cell's, as its author saw them."""
    lines: list[str] = []
    firsts, read = [], []
    for kind, parts in _cells(file):
        line = file.place(parts[0].offset).line if parts else 0
        lines += [""] * (line - 1 - len(lines))
        firsts.append(len(lines) + 1)
        own = "".join(parts).removesuffix("\n").split("\n")
        read.append((kind, len(lines), len(lines) + len(own)))
        lines += own
    source = Source("\n".join(lines), file.name)
    document = assemble(_blocks(source, read), known)
    document.cells = firsts
    return document


def _blocks(source: Source, cells: list[tuple[str, int, int]]) -> Iterator[Block]:
    whole, macros = source.whole(), Macros()
    lines = whole.lines()
    for kind, first, last in cells:
        cell = whole[lines[first].origins[0] : lines[last - 1].origins[-1]]
        magic = _TEXT_MAGIC.match(cell.text)
        if kind == "code" and not magic:
            yield from code_blocks(cell, macros)
        else:
            yield from markdown_blocks(cell[magic.end() if magic else 0 :], macros=macros)
        yield cell[len(cell.text) :].respelt("\n\n")


def _cells(file: Source) -> Iterator[tuple[str, list[_Placed]]]:
    """Each cell's type and the strings of its source."""
    notebook = _decoded(file)
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        hint = "Save it again from Jupyter, in notebook format 4."
        raise FileError("This notebook has no list of cells.", file.whole()[:0].span, hint)
    for cell in cells:
        source = cell.get("source", []) if isinstance(cell, dict) else None
        parts: list[Any] = source if isinstance(source, list) else [source]
        if not all(isinstance(part, _Placed) for part in parts):
            raise FileError("A cell of this notebook has no text.", file.whole()[:0].span)
        yield str(cell.get("cell_type")), parts


def _decoded(file: Source) -> object:
    def placed(text: str, start: int, strict: bool) -> tuple[_Placed, int]:
        value, end = scanstring(text, start, strict)
        string = _Placed(value.encode(errors="replace").decode())
        string.offset = start
        return string, end

    decoder: Any = json.JSONDecoder(strict=False, parse_int=float)
    decoder.parse_string = placed
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(file.text)
    except (ValueError, RecursionError) as error:
        at = getattr(error, "pos", 0)
        message = "This is not a notebook: its JSON is broken here."
        raise FileError(message, file.whole()[at : at + 1].span, "Save it again.") from None
