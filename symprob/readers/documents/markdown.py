"""Markdown or plain text as blocks: its prose and maths in the plain language, and its tables."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from symprob import limits
from symprob.readers.documents.code import is_working, remarks
from symprob.readers.documents.document import Block, Skipped
from symprob.readers.documents.latex import DISPLAYS, LatexReader
from symprob.readers.documents.outline import mark
from symprob.readers.documents.stacked import unstacked
from symprob.readers.documents.text_tables import as_block, as_cell, tables
from symprob.source import Passage, Span
from symprob.syntax.statements import Grid
from symprob.syntax.tex.symbols import GAP, ROW
from symprob.syntax.tex.tokens import Macros, tokenize
from symprob.syntax.tex.translation import with_connectives
from symprob.syntax.tex.translator import Translator
from symprob.syntax.tex.writer import substitute

_TERM = re.compile(r"\b(?:P|Pr|E)[(\[].*[)\]]\s*(?:=|≈)")
_COMMENT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)|(?<=;base64,)[\w+/=]+"
    r"|\{% *highlight.*?(?:endhighlight *%\}|\Z)"
    r"|\A---\r?\n(?:(?:[\w-]+:|[ #-] )[^\n]*\n)+?(?:---|\.\.\.)(?=\s)",  # front matter
    re.DOTALL,
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufeff\u200b-\u200d\u2061]")
_DISPLAY_BULLET = re.compile(r"^ *[-*+] +(?=\$\$|\\\[)", re.MULTILINE)  # or it would be a sign
_QUOTE = re.compile(r"^ {0,3}(?:> ?)+(?!=)", re.MULTILINE)
_TEXT_COMMENT = re.compile(
    r"^ *(?:#+(?!\d|#| *(?:Problem|Exercise|Question))|//|%(?!\w)).*", re.MULTILINE
)
_HEADING = re.compile(r"^ {0,3}(?:#{1,6}(?= )|[=_*-]{3,} *$|(?:[*-] +){2,}[*-] *$)", re.MULTILINE)
_INSERT = re.compile(
    r"(?P<escape>\\\\(?![\[(])|\\[$`])"
    r"|(?P<quoted>\$`[^`]+`\$|`\$[^`]+\$`)"
    r"|(?P<code>(?P<ticks>`+)(?!`)[^\n]{1,2000}?(?P=ticks))"
    r"|(?P<image>!\[[^\[\]\n]*\][(\[](?P<file>[^)\]\s]*)[^)\]\n]*[)\]]|<img\b[^<>]*>)"
    r"|(?P<maths>\$\$(?:(?!\$\$|\n#+ ).)+\$\$"
    r"|\$(?!\$)(?:\\.|\\text\{[^{}$]*(?:\$[^{}$]*\$[^{}$]*)+\}|[^$\n\\]|\n(?! *\n))++\$"
    r"|\\{1,2}\((?:(?!\\[()]).)*\\\)|\\{1,2}\[(?:(?!\\[\[\]]).)*\\\]"
    rf"|\\begin\{{(?P<name>(?:{'|'.join(sorted(DISPLAYS))}|tabular)\*?)\}}"
    r".*?(?:\\end\{(?P=name)\}|\Z)"
    r"|\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^\n]*)",
    re.DOTALL,
)
_TAGS = "b|i|u|em|strong|span|font|p|div|center|mark|big|small|li|ul|ol|h[1-6]|a|table|tbody|thead"
_INLINE: list[tuple[re.Pattern[str], str]] = [
    (re.compile(r"<sub>([^<>]*)</sub>"), r"_{\1}"),
    (re.compile(r"<sup>([^<>]*)</sup>"), r"^{\1}"),
    (re.compile(r"</?(?:br|hr|tr|p|li|div)\b(?: +[^<>\n]*=[^<>\n]*)? */?>", re.IGNORECASE), ROW),
    (re.compile(r"</?t[dh]\b[^<>\n]*>"), GAP),
    (re.compile(r"<(del|s|strike|code)>[^<]*</\1>|(?<![(~|,])~~(?=\S)[^~\n]+(?<=\S)~~"), " "),
    (re.compile(rf"</?(?:{_TAGS})(?: +[\w-]+ *=[^<>\n]*)?>", re.IGNORECASE), ""),
    (re.compile(r"\((?:https?:|www\.)[^\s()]*\)|<?https?://\S+"), " link "),
    (re.compile(r"(\*{1,3}|_{1,2})(P|Pr|E)\1(?= ?[(\[])"), r"\2"),
]
_EMPHASIS = re.compile(
    r"(?<![^\s(\[|,=<:])(\*{1,3}|_{1,2})(?=[^\s*_|])([^\n]{1,500}?)(?<=[^\s*\\|])\1(?![\w(*$]|\.\d)"
)
_ESCAPE = re.compile(r"\\([*_|<>~#()\[\]{}.+!&%$-])|(?<!\\)\\++ *+$", re.MULTILINE)
_ENTITY = re.compile(r"&#?\w{1,10};")
_COMMAND_LINE = re.compile(r"^.*\\[a-zA-Z]{2}.*$", re.MULTILINE)
_CURRENCY = re.compile(r"[$£€¥](?= ?-?\.?\d)|(?<=\d) ?[$£€¥]")
_NO_LANGUAGE = ("", "text", "txt", "plain", "plaintext", "none", "markdown", "md")
_HOLE = "\ufffc"


def markdown_blocks(
    whole: Passage, plain: bool = False, macros: Macros | None = None
) -> Iterator[Block]:
    """In `plain` text an indent is not code, a `#` starts a comment, and `>` quotes nothing."""
    reader = _Reader(whole, plain, macros or Macros())
    text = substitute(substitute(whole, _COMMENT, " "), _CONTROL, "")
    limits.require(len(text.text), limits.STATEMENT_CHARACTERS, "characters in a document")
    for kind, part in _fenced(substitute(text, _TEXT_COMMENT, "") if plain else text, plain):
        if kind == "maths":
            opener, closer = part[:0].respelt("\\["), part[len(part.text) :].respelt("\\]")
            yield from reader.latex.read(Passage.join([opener, part, closer]))
        elif kind == "text":
            yield from reader.blocks(part if plain else substitute(part, _QUOTE, ""))
        elif kind == "working":
            yield from _apart(part, reader.latex.macros)
        else:
            yield from code_blocks(part, reader.latex.macros)


def code_blocks(code: Passage, macros: Macros) -> Iterator[Block]:
    """The working in a program's comments and docstrings."""
    for remark in remarks(code):
        yield from _apart(remark, macros)


def _apart(working: Passage, macros: Macros) -> Iterator[Block]:
    """Plain text that continues no chain before it."""
    yield working[:0].respelt("\f")
    yield from _Reader(working, True, macros).blocks(substitute(working, _CONTROL, ""))


def _fenced(text: Passage, plain: bool) -> Iterator[tuple[str, Passage]]:
    """The text in stretches of "text", "maths", "code", and "working" that is fenced like code."""
    if not re.search(r"```|~~~" if plain else r"```|~~~|(?:\n[^\S\n]*\n|\A)(?:    |\t)", text.text):
        yield "text", text
        return
    from markdown_it import MarkdownIt

    starts = [0, *(line.end() for line in re.finditer("\n", text.text)), len(text.text)]
    at = 0
    for block in MarkdownIt().disable(["inline", "html_block"]).parse(text.text):
        # Work is often indented only to set it off.
        is_work = plain or re.search(r"\b(P|Pr|E)[(\[]|\$|\\[a-z]|^\s*[=≈|]", block.content)
        if block.map and (block.type == "fence" or (block.type == "code_block" and not is_work)):
            first, last = block.map
            yield "text", text[at : starts[first]]
            at = starts[last]
            fenced = block.type == "fence"
            closed = fenced and text.text[starts[last - 1] : at].strip()[:3] in ("```", "~~~")
            inside = text[starts[first + fenced] : starts[last - closed]]
            language = block.info.strip(" {}").lower()
            if language in ("math", "latex", "tex"):
                yield "maths", inside
            else:
                is_plain = language in _NO_LANGUAGE and is_working(inside)
                yield "working" if is_plain else "code", inside
    yield "text", text[at:]


class _Reader:
    def __init__(self, whole: Passage, plain: bool, macros: Macros) -> None:
        self.plain = plain
        self.latex = LatexReader(whole.source, macros)

    def blocks(self, text: Passage) -> Iterator[Block]:
        text = substitute(text, _DISPLAY_BULLET, "")
        lines = text.lines()
        at = 0
        for first, last, rows in tables(lines):
            yield from self._running(_rejoined(lines[at:first]) if first > at else text[:0])
            yield from self._table(rows, _rejoined(lines[first:last]).strip().span)
            at = last
        if at < len(lines):
            yield from self._running(_rejoined(lines[at:]) if at else text)

    def _table(self, rows: Sequence[Sequence[Passage]], span: Span) -> Iterator[Block]:
        found = [[list(self._running(cell)) for cell in row] for row in rows]
        texts = [[_text_of(blocks) for blocks in row] for row in found]
        tidy = tuple(tuple(map(as_cell, row)) for row in texts)
        yield from (b for row in found for cell in row for b in cell if isinstance(b, Skipped))
        if block := as_block(Grid(tidy, span=span)):
            yield block
        if isinstance(block, Grid):
            return
        for row in filter(None, texts):
            gaps = (cell[len(cell.text) :].respelt(GAP) for cell in row)
            yield Passage.join(part for pair in zip(row, gaps, strict=True) for part in pair)

    def _running(self, text: Passage) -> Iterator[Block]:
        """Maths is lifted out while Markdown's own signs are dropped, and then put back."""
        parts, inserts, at = [], [], 0
        for insert in _inserts(text):
            piece = text[insert.start() : insert.end()]
            parts += [text[at : insert.start()], piece.respelt(_HOLE)]
            inserts.append(self._insert(insert, piece))
            at = insert.end()
        prose = self._prose(Passage.join([*parts, text[at:]]))
        yield from _merged(_refilled(prose, parts[1::2], inserts))

    def _insert(self, insert: re.Match[str], piece: Passage) -> list[Block]:
        if insert["image"]:
            name = re.search(r"""src=["']?([^"'\s>]*)""", piece.text)
            file = name[1] if name else insert["file"] or ""
            return [
                Skipped(
                    piece.span, "an image" if file[:5] in ("", "data:") else f"the image {file}"
                )
            ]
        if insert["code"]:
            is_work = self.plain or _TERM.search(piece.text)
            return [piece.strip("`") if is_work else piece.respelt(" code ")]
        if insert["quoted"]:
            piece = substitute(piece, re.compile("`"), "")
        if piece.text.startswith("\\\\"):
            piece = substitute(
                piece, re.compile(r"\\\\(?=[\]()a-zA-Z]|\[(?!\d+pt))"), lambda _: "\\"
            )
        return list(self.latex.read(piece))

    def _prose(self, text: Passage) -> Passage:
        text = substitute(unstacked(text), re.compile("\t"), "    ")
        text = with_connectives(substitute(text, _HEADING, lambda sign: mark(sign[0].count("#"))))
        if re.search(r"[<~*_]|http", text.text):
            for pattern, replacement in _INLINE:
                text = substitute(text, pattern, replacement)
            text = _unemphasised(_unemphasised(text))
        text = substitute(text, _ESCAPE, lambda escape: escape[1] or "")
        text = substitute(text, _ENTITY, lambda entity: _CONTROL.sub("", html.unescape(entity[0])))
        return self._with_commands(substitute(text, _CURRENCY, ""))

    def _with_commands(self, text: Passage) -> Passage:
        """The text with the LaTeX translated that was typed without its dollar signs."""
        parts, at = [], 0
        for found in _COMMAND_LINE.finditer(text.text) if "\\" in text.text else ():
            line = text[found.start() : found.end()]
            translator = Translator(text.source, mixed=True)
            translator.translate(self.latex.macros.expand(tokenize(line), text.source))
            parts += [text[at : found.start()], translator.out.passage(line.origins[-1])]
            at = found.end()
        return Passage.join([*parts, text[at:]]) if parts else text


def _inserts(text: Passage) -> Iterator[re.Match[str]]:
    """Each piece of maths, code or picture. The dollar signs of prices open nothing."""
    at = 0
    while insert := _INSERT.search(text.text, at):
        at = insert.end()
        if insert["maths"] and _is_not_maths(insert[0], text.text[at : at + 1]):
            at = insert.start() + 1
        elif not insert["escape"]:
            yield insert


def _is_not_maths(piece: str, following: str) -> bool:
    if piece.startswith("\\["):  # an editor's escape for a square bracket
        return not re.search(r"[=<>\n]|\\[a-zA-Z]", piece)
    if piece.startswith("$$") or not piece.startswith("$"):
        return False
    priced = re.match(r"\$-?\.?\d", piece) or following.isdigit()
    wordy = re.search(r" [a-z]{2,}[ ,.]", piece)
    open_ended = following.isdigit() or (wordy and piece[-2] in " (\n")
    return bool(priced and open_ended and not re.search(r"\\[a-zA-Z]", piece))


def _unemphasised(text: Passage) -> Passage:
    parts, at = [], 0
    for found in _EMPHASIS.finditer(text.text):
        parts += [text[at : found.start()], text[found.start(2) : found.end(2)]]
        at = found.end()
    return Passage.join([*parts, text[at:]]) if parts else text


def _refilled(prose: Passage, holes: list[Passage], inserts: list[list[Block]]) -> Iterator[Block]:
    """The prose with what was lifted out put back, unless it has been struck out since."""
    waiting = {hole.origins[0]: blocks for hole, blocks in zip(holes, inserts, strict=True)}
    at = 0
    for hole in re.finditer(_HOLE, prose.text):
        yield prose[at : hole.start()]
        yield from waiting.get(prose.origins[hole.start()], [prose[hole.start() : hole.end()]])
        at = hole.end()
    yield prose[at:]


def _merged(blocks: Iterator[Block]) -> Iterator[Block]:
    """Neighbouring passages as one. What was skipped does not part a row."""
    listed = list(blocks)
    yield from (block for block in listed if isinstance(block, Skipped))
    kept = (block for block in listed if not isinstance(block, Skipped))
    for is_text, group in groupby(kept, key=lambda block: isinstance(block, Passage)):
        run = list(group)
        yield from [_text_of(run)] if is_text else run


def _text_of(blocks: Sequence[Block]) -> Passage:
    return Passage.join(block for block in blocks if isinstance(block, Passage))


def _rejoined(lines: list[Passage]) -> Passage:
    breaks = (line[len(line.text) :].respelt(ROW) for line in lines)
    return Passage.join(part for pair in zip(lines, breaks, strict=True) for part in pair)
