"""LaTeX as a stream of tokens, with the author's own macros expanded."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from symprob import limits
from symprob.source import Passage, Source, Span

TEXT, MACRO, BEGIN, END, SIGN, VERBATIM = "text", "macro", "begin", "end", "sign", "verbatim"

_KINDS = {"macro": MACRO, "begin_environment": BEGIN, "end_environment": END}
_SPECIAL = re.compile(r"[\\%{}$&~^_#]")
_LITERAL = re.compile(
    r"\\(?:verb\*?|lstinline(?!\{))([^a-zA-Z\s])[^\n]*?\1"
    r"|\\(?:url|href|lstinline)\{[^{}\n]*\}"
    r"|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|\\begin\{([vV]erbatim\*?|lstlisting|minted|comment|pycode)\}.*?(?:\\end\{\2\}|\Z)",
    re.DOTALL,
)
_NO_MACROS = LatexContextDb()


class Token(NamedTuple):
    """A run of ordinary characters, a command, or one special sign, with its source offsets."""

    kind: str
    text: str
    origins: Sequence[int]

    def cut(self, start: int, stop: int | None = None) -> Token:
        stop = len(self.text) if stop is None else stop
        return Token(self.kind, self.text[start:stop], self.origins[start : stop + 1])

    def is_sign(self, sign: str) -> bool:
        return self.kind == SIGN and self.text == sign

    def span(self, source: Source) -> Span:
        return Passage(source, " ", (self.origins[0], self.origins[-1])).span


def tokenize(passage: Passage, typeset: bool = False) -> Iterator[Token]:
    """The tokens of a passage. Unless TeX itself will read it, `5%` is a percentage."""
    text, origins = passage.text, passage.origins
    walker = LatexWalker(text, latex_context=_NO_MACROS)
    state = walker.make_parsing_state()
    at = 0
    while special := _SPECIAL.search(text, at):
        start = special.start()
        if start > at:
            yield Token(TEXT, text[at:start], origins[at : start + 1])
        at = start + 1
        if special[0] == "%":
            if typeset or not text[max(0, start - 2) : start].rstrip()[-1:].isdigit():
                at = stop if (stop := text.find("\n", start)) >= 0 else len(text)
            else:
                yield Token(TEXT, "%", origins[start : at + 1])
        elif special[0] != "\\":
            yield Token(SIGN, special[0], origins[start : at + 1])
        elif literal := _LITERAL.match(text, start):
            at = literal.end()
            if literal[2] not in (None, "comment"):
                yield Token(VERBATIM, literal[0], origins[start : at + 1])
        else:
            try:
                command = walker.get_token(start, parsing_state=state)
            except LatexWalkerEndOfStream:
                return
            at = start + command.len - len(command.post_space)
            kind = _KINDS.get(command.tok, MACRO)
            name = command.arg if command.tok in _KINDS else command.arg[1:]
            yield Token(kind, name, (origins[start], origins[at]))
    if at < len(text):
        yield Token(TEXT, text[at:], origins[at:])


def spelling(tokens: Iterable[Token]) -> str:
    """The characters of the tokens, with commands by name."""
    return "".join(f"\\{t.text}" if t.kind == MACRO else t.text for t in tokens).strip()


class Stream:
    """Tokens still to be read, with TeX's ways of taking an argument."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._stack = list(tokens)[::-1]
        self.end = 0

    def __iter__(self) -> Iterator[Token]:
        while self._stack:
            yield self.take()

    def take(self) -> Token:
        token = self._stack.pop()
        self.end = token.origins[-1]
        return token

    def push(self, tokens: Sequence[Token]) -> None:
        self._stack.extend(reversed(tokens))

    def peek(self) -> Token | None:
        """The next token that is not blank, without its leading space."""
        for token in reversed(self._stack):
            if token.kind != TEXT:
                return token
            if not token.text.isspace():
                return token.cut(len(token.text) - len(token.text.lstrip()))
        return None

    def at_sign(self, sign: str) -> bool:
        return (token := self.peek()) is not None and token.is_sign(sign)

    def ahead(self) -> str:
        """The ordinary characters that come next, spaces included."""
        return self._stack[-1].text if self._stack and self._stack[-1].kind == TEXT else ""

    def upcoming(self) -> str:
        """How the next few tokens are spelt."""
        return spelling(self._stack[:-9:-1])

    def match(self, pattern: str) -> Token | None:
        """Take the ordinary characters that come next, if they fit the pattern."""
        found = re.match(pattern, self.ahead())
        if not found or not found.end():
            return None
        token = self._stack.pop()
        if found.end() < len(token.text):
            self._stack.append(token.cut(found.end()))
        self.end = token.origins[found.end()]
        return token.cut(0, found.end())

    def skip_space(self) -> None:
        while self.match(r"\s+"):
            pass

    def argument(self) -> list[Token]:
        """What the next braces hold, or else the next character or command."""
        self.skip_space()
        if character := self.match("."):
            return [character]
        if not self._stack or self.at_sign("}") or self.at_sign("$"):
            return []
        first = self.take()
        if not first.is_sign("{"):
            return [first]
        tokens: list[Token] = []
        depth = 1
        for token in self:
            if token.kind == SIGN:
                depth += (token.text == "{") - (token.text == "}")
                if not depth:
                    return tokens
            tokens.append(token)
        # A brace that is never closed stays in sight, and spoils only its own row.
        row = next((n for n, t in enumerate(tokens) if t[:2] == (MACRO, "\\")), len(tokens))
        self.push(tokens[row:])
        self.end = tokens[row].origins[0] if row < len(tokens) else self.end
        return [Token(TEXT, "{", first.origins), *tokens[:row]]

    def optional(self) -> list[Token] | None:
        """What the next square brackets hold, if there are any."""
        return self.until("]") if self.match(r" *\[") else None

    def skip(self, arguments: str) -> None:
        """Drop an optional argument for each `[`, and a required one for each `{`."""
        for bracket in arguments:
            (self.optional if bracket == "[" else self.argument)()

    def until(self, closer: str) -> list[Token]:
        """The tokens before a closing character, which is taken too."""
        tokens: list[Token] = []
        for token in self:
            if token.kind == TEXT and (at := token.text.find(closer)) >= 0:
                self.push([token.cut(at)])
                self.match(".")
                return [*tokens, token.cut(0, at)] if at else tokens
            tokens.append(token)
        return tokens

    def environment(self, name: str) -> list[Token]:
        """The body of the environment that has just begun."""
        tokens, depth = [], 1
        for token in self:
            if token.text == name:
                depth += (token.kind == BEGIN) - (token.kind == END)
                if not depth:
                    break
            tokens.append(token)
        return tokens


class Macro(NamedTuple):
    """A definition. Each parameter ends at a character, or is an ordinary argument ("")."""

    body: Sequence[Token]
    parameters: Sequence[str] = ()
    default: Sequence[Token] | None = None
    opener: str = ""


@dataclass
class Macros:
    """The definitions that one document has made so far, and the work spent on them."""

    defined: dict[tuple[str, str], Macro] = field(default_factory=dict)
    expansions: int = 0
    characters: int = 0

    def expand(self, tokens: Iterable[Token], source: Source) -> list[Token]:
        """The tokens with each definition learnt and removed, and each use replaced."""
        stream = Stream(tokens)
        expanded = []
        for token in stream:
            if token.kind == MACRO and token.text in _DEFINERS:
                self._define(token.text, stream)
            elif macro := self.defined.get((token.kind, token.text)):
                replacement = _replacement(macro, token, stream)
                self.expansions += 1
                self.characters += sum(len(part.text) for part in replacement)
                place = token.span(source)
                limits.require(self.expansions, limits.MACRO_EXPANSIONS, "macro expansions", place)
                limits.require(
                    self.characters, limits.STATEMENT_CHARACTERS, "characters from macros", place
                )
                stream.push(replacement)
            else:
                expanded.append(token)
        return expanded

    def _define(self, definer: str, stream: Stream) -> None:
        stream.match(r"\*")
        name = spelling(stream.argument()).removeprefix("\\")
        macro = _DEFINERS[definer](stream)
        if definer.endswith("environment"):
            self.defined[BEGIN, name] = macro
            self.defined[END, name] = Macro(stream.argument())
        elif spelling(macro.body) != f"\\{name}":
            self.defined[MACRO, name] = self._settled(macro, definer)

    def _settled(self, macro: Macro, definer: str) -> Macro:
        words = spelling(macro.body)
        if definer == "let":
            # `\let` copies the present meaning, which a later definition must not reach.
            name = words.removeprefix("\\")
            builtin = Macro([_synthetic(MACRO, f"@{name}")]) if name != words else macro
            return self.defined.get((MACRO, name), builtin)
        if not macro.parameters and _DRAWN_INDEPENDENCE.search(words):
            negated = re.search(r"\\(?:center)?not\b|\\cancel", words)
            return Macro([_synthetic(MACRO, "nperp" if negated else "perp")])
        return macro


_DRAWN_INDEPENDENCE = re.compile(
    r"(?=.*\\(?:perp|bot|models|vDash))(?=.*\\(?:mathpalette|\w+box|rlap|mkern))", re.DOTALL
)


def _synthetic(kind: str, text: str) -> Token:
    return Token(kind, text, (0, 0))


def _replacement(macro: Macro, use: Token, stream: Stream) -> list[Token]:
    """The macro's body with its arguments in place. The body stands where the use does."""
    arguments: list[Sequence[Token]] = []
    stream.match(re.escape(macro.opener))
    if macro.default is not None:
        chosen = stream.optional()
        arguments.append(_placed(macro.default, use.origins[0]) if chosen is None else chosen)
    for closer in macro.parameters[len(arguments) :]:
        arguments.append(stream.until(closer) if closer else stream.argument())
    body = Stream(macro.body)
    tokens: list[Token] = []
    offset = use.origins[0]
    for token in body:
        number = body.match("[1-9]") if token.is_sign("#") else None
        if number and int(number.text) <= len(arguments):
            tokens += arguments[int(number.text) - 1]
            offset = max(offset, stream.end - 1)
        else:
            tokens += _placed([token], offset)
        limits.require(len(tokens), limits.STATEMENT_CHARACTERS, "characters from macros")
    return tokens


def _placed(tokens: Sequence[Token], offset: int) -> list[Token]:
    return [Token(t.kind, t.text, [offset] * (len(t.text) + 1)) for t in tokens]


def _newcommand(stream: Stream) -> Macro:
    count = spelling(stream.optional() or [])
    default = stream.optional()
    arity = int(count) if re.fullmatch("[0-9]", count) else 0
    return Macro(stream.argument(), [""] * arity, default)


def _document_command(stream: Stream) -> Macro:
    signature = spelling(stream.argument())
    return Macro(stream.argument(), [""] * signature.count("m"))


def _def(stream: Stream) -> Macro:
    pattern = []
    while stream.peek() and not stream.at_sign("{"):
        pattern.append(stream.take())
    opener, *closers = re.split(r"#[1-9]", spelling(pattern))
    return Macro(stream.argument(), [closer[:1] for closer in closers], opener=opener[:1])


def _let(stream: Stream) -> Macro:
    stream.match(r"\s*=")
    return Macro(stream.argument())


def _operator(stream: Stream) -> Macro:
    name = stream.argument()
    return Macro([_synthetic(MACRO, "mathrm"), _synthetic(SIGN, "{"), *name, _synthetic(SIGN, "}")])


def _delimiters(stream: Stream) -> Macro:
    opener, closer = stream.argument(), stream.argument()
    left, right = _synthetic(MACRO, "left"), _synthetic(MACRO, "right")
    inside = [_synthetic(SIGN, "#"), Token(TEXT, "1", (0, 0))]
    return Macro([left, *opener, *inside, right, *closer], [""])


_DEFINERS = {
    **dict.fromkeys(["newcommand", "renewcommand", "providecommand"], _newcommand),
    **dict.fromkeys(["DeclareRobustCommand", "newenvironment", "renewenvironment"], _newcommand),
    **dict.fromkeys(["NewDocumentCommand", "RenewDocumentCommand"], _document_command),
    **dict.fromkeys(["def", "gdef", "edef"], _def),
    "let": _let,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _delimiters,
}
