"""Text to tree, with errors in the user's words."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files
from typing import Any, cast

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from symprob import limits
from symprob.errors import LimitExceeded, NotationError, did_you_mean
from symprob.source import Passage, Span
from symprob.syntax.expression_builder import parsing, plain_term
from symprob.syntax.keywords import KEYWORDS
from symprob.syntax.spellings import canonical
from symprob.syntax.statement_builder import StatementBuilder
from symprob.syntax.statements import Statement
from symprob.syntax.tokens import settle
from symprob.syntax.tree import Node
from symprob.syntax.walk import require_shallow

_CLOSING_PUNCTUATION = re.compile(r"(=\s*)?\?\Z|(?<!\.)\.\Z|;\Z")
_LATEX = re.compile(r"\\[A-Za-z(\[,;{ ]|\A\$.*\$\Z", re.DOTALL)
_FORMS = {
    "var": "var Weather in {sun, rain}",
    "decision": "decision Umbrella in {take, leave}",
    "param": "param p in (0, 1)",
    "alias": "alias wg = WetGrass",
    "let": "let Total = D1 + D2",
    "assume": "assume A _|_ B | C, or assume independent A, B, C",
    "network": "network A -> B <- C, B -> D",
    "density": "density X: 2 x on [0, 1]",
    "pmf": "pmf K: 1/2^k on 1..",
    "prefer": "prefer L > M",
    "apply": "apply bayes to P(A | B)",
    "derive": "derive P(A | B) from P(A), P(B | A)",
    "best": "best Umbrella | bad",
    "solve": "solve p: P(a | b) = 1/2",
    "load": 'load "alarm.bif"',
}


def grammar() -> str:
    return files("symprob.grammar").joinpath("symprob.lark").read_text(encoding="utf-8")


@cache
def _lark() -> Lark:
    return Lark(
        grammar(),
        parser="lalr",
        lexer="basic",
        start=["statement", "expression"],
        keep_all_tokens=True,
        transformer=cast(Any, StatementBuilder()),
        cache=True,
    )


def parse_statement(passage: Passage) -> Statement:
    return cast(Statement, _parse(passage, "statement"))


def parse_plain_term(passage: Passage) -> Node | None:
    """The term, if the passage is the one token of a plain term. That needs no parser."""
    return plain_term(passage.span) if _plain_term().fullmatch(passage.text) else None


@cache
def _plain_term() -> re.Pattern[str]:
    return re.compile(_lark().get_terminal("PLAIN_TERM").pattern.to_regexp())


def parse_expression(passage: Passage) -> Node:
    return _parse(passage, "expression")


def _parse(passage: Passage, start: str) -> Node:
    size = len(passage.text)
    limits.require(size, limits.STATEMENT_CHARACTERS, "characters in a statement", passage.span)
    passage = _plain(passage)
    parser = _lark().parse_interactive("", start)
    tokens: list[Token] = []
    previous = parsing.set(passage)
    try:
        spelt = canonical(_lex(passage.text), passage.text, _lex)
        tokens = settle(spelt, passage, start == "statement")
        feed = parser.parser_state.feed_token
        for token in tokens:
            feed(token)
        tree: Node = feed(Token("$END", "", len(passage.text)), is_end=True)
        if len(tokens) > limits.DEPTH:
            require_shallow(tree)
        return tree
    except UnexpectedCharacters as error:
        raise _stray(passage, error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        raise _misplaced(passage, tokens, error.token) from None
    except RecursionError:
        raise LimitExceeded("This is nested too deeply.", passage.span) from None
    finally:
        parsing.reset(previous)


def _lex(text: str) -> list[Token]:
    lexer: Any = _lark().parse_interactive(text, "expression").lexer_thread
    return list(lexer.lex(None))


def _plain(passage: Passage) -> Passage:
    """The passage in the plain language, without a full stop or a question mark at its end."""
    passage = passage.strip()
    if _LATEX.search(re.sub(r'"[^"\n]*"|\Aload .*', "", passage.text)):
        from symprob.syntax.tex.translation import from_tex

        passage = from_tex(passage).strip()
    if passage.text.endswith(("?", ".", ";")) and (
        mark := _CLOSING_PUNCTUATION.search(passage.text)
    ):
        return passage[: mark.start()]
    return passage


def _stray(passage: Passage, at: int) -> NotationError:
    character = passage.text[at]
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    hint = {
        '"': "Close the quotation on the same line.",
        "?": "A ? stands only in a table, for an entry that is not known.",
        ".": "A decimal point needs a digit beside it.",
    }.get(character, "Remove it, or put a name that has it in double quotes.")
    return NotationError(f"The symbol {shown} means nothing here.", Span(passage, at, at + 1), hint)


def _misplaced(passage: Passage, tokens: list[Token], token: Token) -> NotationError:
    start = token.start_pos or 0
    span = Span(passage, start, token.end_pos or start)
    earlier = [other for other in tokens if (other.start_pos or 0) < start and other.value]
    before = earlier[-1].value if earlier else ""
    if token.type == "$END":
        message = f"Something is missing after {before}." if before else "There is nothing here."
    elif not before:
        message = f"A statement cannot start with {token.value}."
    else:
        message = f"{token.value} cannot follow {before} here."
    return NotationError(message, span, _likely_fix(earlier, token))


def _likely_fix(earlier: list[Token], token: Token) -> str | None:
    if not earlier:
        return "Put the left side before it." if token.type == "RELATION" else None
    first, depth = earlier[0], sum((t.type == "OPEN") - (t.type == "CLOSE") for t in earlier)
    if first.value in _FORMS and depth == 0:
        return f"The form is: {_FORMS[first.value]}"
    if first.type == "NAME" and depth == 0 and (near := did_you_mean(first.value, KEYWORDS, 0.75)):
        return near
    if [other.type for other in earlier[:2]] == ["NAME", "NAME"]:
        return "Ask in notation, such as P(a | b) or check A _|_ B."
    if (earlier[-1].type, token.type) == ("NUMBER", "COMMA") and depth == 0:
        return "A decimal takes a point, as in 0.3."
    if depth > 0 and any(other.type == "RELATION" for other in earlier[-5:]):
        return 'Put a value that has odd characters in quotes, as in Age="<5".'
    if token.type == "BAR":
        if depth == 0:
            return "A bar stands inside P( ), as in P(a | b)."
        return "A term has one bar: list all its conditions after it, with commas."
    if token.type in ("COMMA", "AND", "OR", "NOT") and depth == 0:
        return "Events stand inside P( ), and each statement has a line of its own."
    if earlier[-1].type in ("OPEN", "BAR", "COMMA", "AND", "OR", "NOT"):
        return "Put an event there, such as rain or X = 2."
    return "Put a number or a term there."
