"""A LaTeX file as blocks: its prose and maths in the plain language, and its tables."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from symprob import limits
from symprob.readers.documents.chains import assemble
from symprob.readers.documents.document import Block, Document, Skipped
from symprob.readers.documents.includes import Folder
from symprob.readers.documents.outline import ITEM, NAMED, mark
from symprob.readers.documents.text_tables import as_block, as_cell
from symprob.source import Passage, Source
from symprob.syntax.statements import Grid
from symprob.syntax.tex import symbols
from symprob.syntax.tex.symbols import MATHS, PROSE, ROW, names
from symprob.syntax.tex.tokens import (
    BEGIN,
    END,
    MACRO,
    SIGN,
    TEXT,
    VERBATIM,
    Macros,
    Stream,
    Token,
    spelling,
    tokenize,
)
from symprob.syntax.tex.translator import Translator

DISPLAYS = names(
    "align aligned alignat alignedat flalign eqnarray equation split gather gathered multline "
    "displaymath math dmath IEEEeqnarray empheq array"
)
_TABLES = names("tabular tabularx longtable tabu")
_PICTURES = names("tikzpicture picture forest pspicture")
_HEADINGS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_HEADINGS |= {"subparagraph": 6}
_ITEMS = {"question": NAMED, "problem": NAMED, "part": ITEM, "subpart": ITEM + 1}
_LISTS = names("enumerate itemize description compactenum inparaenum")
_EXERCISES = re.compile(r"(?i).*(?:problem|exercise|question|example|theorem|lemma|definition)")
_INCLUDES = names("input include subfile usepackage")
_FILE = "file"  # the kind of token that stands for an included file
_IMAGES = names("includegraphics includepdf includesvg")
_NEW_PARAGRAPH = re.compile(r"\n[^\S\n]*\n[^\S\n]*[A-Za-z]{2,} [a-z]")
_TERM_IN_CODE = re.compile(r"\bP\(.*\)\s*=")


def read_latex(source: Source, known: Collection[str]) -> Document:
    limits.require(len(source.text), limits.STATEMENT_CHARACTERS, "characters in a document")
    folder = Folder(source.name)
    document = assemble(LatexReader(source, Macros(), folder).read(source.whole()), known)
    document.included = folder.opened
    return document


class LatexReader:
    """Reads one file or, with no `folder`, the maths of a Markdown file, which TeX never sees."""

    def __init__(self, source: Source, macros: Macros, folder: Folder | None = None) -> None:
        self.source = source
        self.macros = macros
        self._folder = folder
        self._included: dict[int, list[Block]] = {}  # by the offset of the command
        self._translator = Translator(source, maths=False)
        self._lists: list[str] = []  # the open ones

    def read(self, passage: Passage) -> Iterator[Block]:
        tokens = self._expanded(passage)
        body = next((n for n, token in enumerate(tokens) if token[:2] == (BEGIN, "document")), 0)
        stream = Stream(tokens[body:])
        for token in stream:
            if token[:2] == (END, "document"):
                break
            yield from self._token(token, stream)
        yield self._flush(passage.origins[-1])

    def _expanded(self, passage: Passage) -> list[Token]:
        """The file's tokens. An included file is read at once, since it may define macros."""
        stream = Stream(tokenize(passage, typeset=self._folder is not None))
        expanded: list[Token] = []
        pending: list[Token] = []
        for token in stream:
            if token.kind != MACRO or token.text not in _INCLUDES or not self._folder:
                pending.append(token)
                continue
            stream.optional()
            name = spelling(stream.argument() if stream.at_sign("{") else _bare_name(stream))
            expanded += [*self.macros.expand(pending, self.source), token._replace(kind=_FILE)]
            self._included[token.origins[0]] = self._include(token, name, self._folder)
            pending = []
        return expanded + self.macros.expand(pending, self.source)

    def _include(self, command: Token, name: str, folder: Folder) -> list[Block]:
        is_package = command.text == "usepackage"
        if source := folder.open(name, ".sty" if is_package else ".tex"):
            blocks = list(LatexReader(source, self.macros, folder).read(source.whole()))
        else:
            what = f"the file {name}, which is missing, outside this folder or already read"
            blocks = [Skipped(command.span(self.source), what)]
        return [] if is_package else blocks

    def _flush(self, end: int) -> Passage:
        passage = self._translator.out.passage(end)
        self._translator = Translator(self.source, maths=False)
        return passage

    def _token(self, token: Token, stream: Stream) -> Iterator[Block]:
        name, at = token.text.rstrip("*"), token.origins[0]
        write = self._translator.out.write
        if token.is_sign("$") or (token.kind == MACRO and name in ("(", "[")):
            display = name == "[" or (name == "$" and _doubled(token, stream))
            closer = (SIGN, "$") if name == "$" else (MACRO, {"(": ")", "[": "]"}[name])
            body, end = _maths(stream, closer)
            if display and name == "$" and stream.at_sign("$"):
                stream.skip_space()
                stream.take()
            yield from self._maths(body, display, at, end)
        elif token.kind == BEGIN and name in DISPLAYS:
            body = stream.environment(token.text)
            yield from self._maths([token, *body], True, at, stream.end)
        elif token.kind == BEGIN and name in _TABLES:
            yield from self._table(token, stream)
        elif token.kind == BEGIN and name in _PICTURES:
            stream.environment(token.text)
            yield Skipped(token.span(self.source), "a drawing")
        elif token.kind == VERBATIM and _TERM_IN_CODE.search(token.text):
            yield Skipped(token.span(self.source), "a block of code")
        elif token.kind == _FILE:
            yield self._flush(at)
            yield from self._included.pop(at, [])
        elif token.kind in (BEGIN, END):
            stream.skip(symbols.ENVIRONMENT_ARGUMENTS.get(name, "") if token.kind == BEGIN else "")
            write(ROW + self._edge(name, token.kind == BEGIN), at)
        elif token.kind != MACRO:
            self._translator.translate([] if token.text in ("{", "}") else [token])
        elif name in _IMAGES:
            stream.match(r"\*")
            stream.optional()
            yield Skipped(token.span(self.source), f"the image {spelling(stream.argument())}")
        elif name in _HEADINGS or name in _ITEMS or name == "item":
            stream.match(r"\*")
            is_numbered = stream.optional() or self._lists[-1:] != ["itemize"]
            rank = _HEADINGS.get(name) or _ITEMS.get(name) or ITEM + 1 + len(self._lists)
            write(ROW + (mark(rank) if is_numbered or name != "item" else "• "), at)
            if name in _HEADINGS:
                stream.push([*stream.argument(), Token(MACRO, "par", (stream.end, stream.end))])
        elif name == "par":
            write(ROW, at)
        elif name == "footnote":
            stream.push([_text(" (", at), *stream.argument(), _text(")", stream.end)])
        elif roles := symbols.DECORATIONS.get(name):
            stream.match(r"\*")
            # What is kept goes back into the stream, because it may hold a display or a table.
            for role in roles:
                inside = stream.optional() if role == "[" else stream.argument()
                if inside and role in "mt":
                    stream.push(inside)
        else:
            self._translator.command(token, stream)

    def _edge(self, environment: str, begins: bool) -> str:
        """The mark for the start or the end of an environment that holds an exercise or parts."""
        if environment in _LISTS and begins:
            self._lists.append(environment)
        elif environment in _LISTS and self._lists:
            self._lists.pop()
            return mark(ITEM + 2 + len(self._lists), opens=False) + ROW
        return mark(NAMED) + ROW if begins and _EXERCISES.fullmatch(environment) else ""

    def _maths(self, body: list[Token], display: bool, at: int, end: int) -> Iterator[Block]:
        stream = Stream(body)
        for token in stream:
            if token.kind == BEGIN and token.text in ("array", *_TABLES):
                grid = self._grid(token, stream, maths=token.text == "array")
                if isinstance(as_block(grid), Grid):
                    yield from (self._flush(at), grid)
                    return
                break
        edge = ROW if display else ""
        self._translator.out.write(edge + MATHS, at)
        inner = Translator(self.source)
        inner.translate(body)
        self._translator.out.extend(inner.out)
        self._translator.out.write(PROSE + edge, end)

    def _table(self, begin: Token, stream: Stream) -> Iterator[Block]:
        body = stream.environment(begin.text)
        grid = self._grid(begin, Stream(body), maths=False)
        yield self._flush(begin.origins[0])
        if block := as_block(grid):
            yield block
        if isinstance(block, Grid):
            return
        for row in _rows(begin, Stream(body)):
            for cell in row:
                self._translator.translate(cell)
                self._translator.out.write(symbols.GAP, stream.end)
            self._translator.out.write(ROW, stream.end)

    def _grid(self, begin: Token, stream: Stream, maths: bool) -> Grid:
        rows = []
        for row in _rows(begin, stream):
            cells = [cell for tokens in row for cell in self._cells(tokens, maths, stream.end)]
            if any(cell.text for cell in cells):
                rows.append(tuple(cells))
        return Grid(tuple(rows), span=begin.span(self.source))

    def _cells(self, tokens: Sequence[Token], maths: bool, end: int) -> list[Passage]:
        """A cell's text, and an empty cell for each further column that it spans."""
        translator = Translator(self.source, maths=maths)
        translator.translate(tokens)
        cell = as_cell(translator.out.passage(tokens[-1].origins[-1] if tokens else end))
        spanned = re.search(r"\\multicolumn\{(\d)\}", spelling(tokens))
        return [cell] + [cell[:0]] * (int(spanned[1]) - 1 if spanned else 0)


def _text(text: str, at: int) -> Token:
    return Token(TEXT, text, [at] * (len(text) + 1))


def _bare_name(stream: Stream) -> list[Token]:
    return [name] if (name := stream.match(r" *\S+")) else []


def _doubled(dollar: Token, stream: Stream) -> bool:
    """Whether a second `$` follows directly, which is then taken."""
    doubled = not stream.ahead() and stream.at_sign("$")
    return doubled and stream.take().text == dollar.text


def _maths(stream: Stream, closer: tuple[str, str]) -> tuple[list[Token], int]:
    """The tokens up to the closer, and its place. A forgotten one costs only its paragraph."""
    tokens: list[Token] = []
    groups: list[bool] = []  # whether each open one is text, which may hold maths of its own
    for token in stream:
        if token[:2] == closer and not (any(groups) and closer[0] == SIGN):
            return tokens, token.origins[0]
        if token.is_sign("{") or token.kind == BEGIN:
            command = tokens[-1].text if tokens and tokens[-1].kind == MACRO else ""
            roles = symbols.DECORATIONS.get(command, "")
            groups.append(token.text in _TABLES or roles in ("t", "n") or command == "intertext")
        elif token.is_sign("}") or token.kind == END:
            del groups[-1:]
        elif token.kind == TEXT and not groups and (prose := _NEW_PARAGRAPH.search(token.text)):
            stream.push([token.cut(prose.start())])
            return [*tokens, token.cut(0, prose.start())], token.origins[prose.start()]
        tokens.append(token)
    return tokens, stream.end


def _rows(begin: Token, stream: Stream) -> list[list[list[Token]]]:
    """The tokens of each cell of each row, up to the table's end."""
    stream.skip(symbols.ENVIRONMENT_ARGUMENTS.get(begin.text, "[{"))
    rows: list[list[list[Token]]] = [[[]]]
    depth = 0
    for token in stream:
        depth += token.is_sign("{") - token.is_sign("}")
        depth += (token.kind == BEGIN) - (token.kind == END)
        if depth < 0:
            break
        if depth == 0 and token.kind == MACRO and token.text in ("\\", "tabularnewline"):
            stream.match(r" *\[\s*-?[\d.]+\s*[a-z]{2}\s*\]")
            rows.append([[]])
        elif depth == 0 and token.is_sign("&"):
            rows[-1].append([])
        elif token[:2] == (MACRO, "cmidrule"):
            stream.match(r"\(\w*\)")
            stream.argument()
        else:
            rows[-1][-1].append(token)
    return rows
