"""Finds the chains, claims and tables in homework as it is handed in.

A reader for each format turns the file into blocks of marked plain text. From there one path
serves them all: `atoms` lexes the rows, `phrases` parts maths from prose, `chains` joins what
continues, `sides` parses it, and `sentences` and `outline` give it a role and a place.
"""

from __future__ import annotations

from collections.abc import Collection

from symprob.readers.documents.chains import assemble
from symprob.readers.documents.document import Document, Skipped
from symprob.readers.documents.latex import read_latex
from symprob.readers.documents.markdown import code_blocks, markdown_blocks
from symprob.readers.documents.notebook import read_notebook
from symprob.source import Passage, Source
from symprob.syntax.tex.tokens import Macros

__all__ = ["SUFFIXES", "Document", "Skipped", "read_document", "read_passage"]

SUFFIXES = (".tex", ".md", ".markdown", ".rmd", ".qmd", ".ipynb", ".txt", ".py")


def read_passage(work: Passage, known: Collection[str]) -> Document:
    """Some lines of plain text, as they would be read in a file."""
    return assemble(markdown_blocks(work, plain=True), known)


def read_document(source: Source, suffix: str, known: Collection[str] = ()) -> Document:
    """The statements that a document makes, in order, and what in it could not be checked.

    The `known` names mean something in the problem, so they are neither prose nor abbreviations.
    """
    match suffix.lower():
        case ".ipynb":
            return read_notebook(source, known)
        case ".tex":
            return read_latex(source, known)
        case ".py":
            return assemble(code_blocks(source.whole(), Macros()), known)
        case other:
            return assemble(markdown_blocks(source.whole(), plain=other == ".txt"), known)
