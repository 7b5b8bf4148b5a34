"""Short runs of LaTeX tokens: what they are, and what stands for them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symprob.syntax.tex.tokens import MACRO, SIGN, TEXT, Token, spelling


def comma(token: Token) -> Token:
    return Token(TEXT, ",", (token.origins[0], token.origins[-1]))


def braced(tokens: Sequence[Token], at: int) -> list[Token]:
    return [Token(SIGN, "{", (at, at)), *tokens, Token(SIGN, "}", (at, at))]


def on_own_row(tokens: list[Token], at: int) -> list[Token]:
    row = Token(MACRO, "\\", (at, at))
    return [row, *tokens, row]


def is_bracketed(tokens: Sequence[Token]) -> bool:
    return bool(re.match(r"(\\left|\\[bB]igg?l?)?\s*[(\[]", spelling(tokens))) and bool(
        re.fullmatch(r"[^)\]]*[)\]]", spelling(tokens))
    )


def is_decoration(tokens: Sequence[Token]) -> bool:
    """Whether braces only hold a font, a colour or a sign, as in `{\\bf P}` and `{=}`."""
    return bool(re.fullmatch(r"\\(bf|it|rm|sf|tt|cal|color)\b.*|\W?|\\\w+", spelling(tokens)))
