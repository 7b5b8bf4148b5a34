"""Settles the symbols whose meaning depends on where they stand, before the parser sees them."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile

from lark import Token

from symprob.source import Passage
from symprob.syntax.cursor import ENDS_EVENT, ENDS_OPERAND, TERMS, Cursor, Mode
from symprob.syntax.keywords import KEYWORDS
from symprob.syntax.words import settle_word

_WORDS = {word.upper() for first, rest in KEYWORDS.items() for word in (first, *rest)} | {"IID"}
_IN_NO_INDEX = {"BAR", "AND", "OR", "SEMICOLON", "CARET", "TIMES"}
_PARTNER = {"(": ")", "[": "]", "{": "}"}


def settle(tokens: list[Token], passage: Passage, statement: bool) -> list[Token]:
    """The tokens with their final types."""
    cursor = Cursor(tokens, passage)
    if statement:
        _begin(cursor)
    while cursor.at < len(cursor.tokens):
        token = cursor.tokens[cursor.at]
        if token.type in _WORDS and not _is_keyword(cursor, token):
            token.type = "NAME"
        if handler := _HANDLERS.get(token.type):
            handler(cursor, token)
        cursor.out.append(token)
        cursor.at += 1
    if not cursor.outermost:
        opener = cursor.brackets[-1].token
        closer = _PARTNER.get(opener.value, ">")
        raise cursor.error(opener, f"This {opener} is never closed.", f"Add a {closer}.")
    for cross in cursor.crosses or ():
        cross.type = "TIMES"
    return cursor.out


def _begin(cursor: Cursor) -> None:
    """Take the keyword, and mark the statements that only a later symbol identifies."""
    first, second = cursor.ahead(0), cursor.ahead(1)
    is_compared = second.type == "RELATION" and second.value != "<"  # `risk = 0.2`, not `check <`
    if first.type in _WORDS and first.value in KEYWORDS and not is_compared:
        glued = second.type == "OPEN" and second.start_pos == first.end_pos
        if not (glued and first.value == "var"):
            cursor.keyword = first.value
            cursor.out.append(first)
            cursor.at = 1
    marker = _marker(cursor) if cursor.keyword in ("", "check", "assume") else None
    if marker == "INDEPENDENCE" and cursor.ahead(0) == "(":  # `(X _|_ Y | Z)`
        inside = [token for _, token in cursor.within(cursor.at)]
        if cursor.at + len(inside) + 2 == len(cursor.tokens):
            cursor.tokens[cursor.at :] = inside
    if marker:
        cursor.out.append(Token.new_borrow_pos(marker, "", cursor.ahead(0)))
    states_events = cursor.keyword in ("assume", "check") and cursor.ahead(0).type in _WORDS
    if marker or states_events or cursor.keyword in ("alias", "best"):
        cursor.brackets[0].mode = Mode.EVENT
    elif cursor.keyword in ("let", "density", "pmf", "explain", "plot"):
        cursor.brackets[0].mode = Mode.QUANTITY


def _marker(cursor: Cursor) -> str | None:
    for at, token in enumerate(cursor.tokens):
        if token.type == "PERP":
            return "INDEPENDENCE"
        if token.type in TERMS:
            return None
        if token.type == "NOT" and token.value in "~∼" and at and not cursor.keyword:
            family = [t.type for t in cursor.tokens[at + 1 : at + 4] if t.type != "IID"]
            named = family[:2] in (["NAME", "OPEN"], ["PROBABILITY", "OPEN"])
            if named and cursor.tokens[at - 1].type in ENDS_OPERAND:
                return "DISTRIBUTION"
    return None


def _is_keyword(cursor: Cursor, token: Token) -> bool:
    if not cursor.outermost:
        return False
    if token.type == "IID":
        return cursor.last.type == "DRAWN"
    if token.value not in KEYWORDS.get(cursor.keyword, ()):
        return False
    return token.value in ("on", "to", "from") or len(cursor.out) == 1


def _open(cursor: Cursor, token: Token) -> None:
    last, mode = cursor.last, cursor.mode
    if last.type == "PROBABILITY" or (cursor.keyword == "apply" and last.type == "NAME"):
        mode = Mode.EVENT
    elif last.type == "FUNCTION":
        of_events = last.value in ("EU", "MEU", "VPI", "EVPI", "VOI")
        chooses = of_events and cursor.ahead(1).type != "NUMBER"
        mode = Mode.EVENT if chooses else Mode.QUANTITY
    elif _opens_set(cursor, token):
        token.type = "SET_OPEN"
    elif last.type in ("BINDER", "UNDERSCORE", "CARET"):
        mode = Mode.QUANTITY
    cursor.push(token, mode)
    _limits(cursor)


def _opens_set(cursor: Cursor, token: Token) -> bool:
    last, outermost = cursor.last, cursor.outermost
    if last.type in ("IN", "NOT_IN"):
        return not (outermost and cursor.keyword == "apply")
    if outermost and cursor.keyword in ("density", "pmf"):
        return last.type in ("ON", "COMMA")
    return cursor.names_a_family and last.type == "NAME" and token.value != "("


def _close(cursor: Cursor, token: Token) -> None:
    if cursor.outermost:
        raise cursor.error(token, f"This {token} closes nothing.", "Remove it, or open it earlier.")
    opener = cursor.brackets.pop().token
    expected = _PARTNER.get(opener.value, ">")
    interval = opener.type == "SET_OPEN" and opener.value != "{"
    if token.value != expected and not interval:
        raise cursor.error(token, f"This {token} does not match {opener}.", f"Use {expected}.")


def _vector_open(cursor: Cursor, token: Token) -> None:
    cursor.push(token, Mode.ARITHMETIC)


def _vector_close(cursor: Cursor, token: Token) -> None:
    if cursor.brackets[-1].token.type == "VECTOR_OPEN":
        cursor.brackets.pop()


def _relation(cursor: Cursor, token: Token) -> None:
    if token is cursor.brackets[-1].closer:
        if token.value == ">=":
            cursor.tokens.insert(cursor.at + 1, Token.new_borrow_pos("RELATION", "=", token))
        token.type = "VECTOR_CLOSE"
        cursor.brackets.pop()
    elif token.value == "<" and cursor.keyword == "network":
        token.type = "ARROW"
        while cursor.ahead(1).type == "SIGN":
            cursor.swallow(token, 1, "←")
    elif token.value == "<" and cursor.mode is not Mode.EVENT and (closer := _vector_end(cursor)):
        token.type = "VECTOR_OPEN"
        cursor.push(token, Mode.ARITHMETIC, closer)


def _vector_end(cursor: Cursor) -> Token | None:
    if cursor.keyword in ("density", "pmf"):
        return None
    listed = False
    for token in cursor.level():
        listed |= token.type == "COMMA"
        if token.type == "RELATION" and token.value != "=":
            return token if listed and token.value in (">", ">=") else None
    return None


def _bar(cursor: Cursor, token: Token) -> None:
    if token is cursor.brackets[-1].closer:
        token.type = "ABS_CLOSE"
        cursor.brackets.pop()
    elif _opens_absolute(cursor) and (
        closer := next((t for t in cursor.level() if t.type == "BAR"), None)
    ):
        token.type = "ABS_OPEN"
        cursor.push(token, Mode.QUANTITY, closer)
    elif cursor.mode is Mode.QUANTITY:
        cursor.brackets[-1].mode = Mode.EVENT


def _opens_absolute(cursor: Cursor) -> bool:
    if cursor.last.type == "BAR" or cursor.ahead(1).type == "BAR":
        return False
    return not cursor.after_operand or (cursor.mode is Mode.ARITHMETIC and cursor.keyword == "")


_ENDS_SIDE = ("COMMA", "BAR", "AND", "OR", "PROBABILITY")


def _caret(cursor: Cursor, token: Token) -> None:
    following = cursor.ahead(1)
    braced = following.value == "{" and cursor.ahead(3).value == "}"
    letter = cursor.ahead(2) if braced else following
    tight = token.start_pos == cursor.last.end_pos and following.start_pos == token.end_pos
    in_events = cursor.mode is Mode.EVENT
    after_numeral = cursor.last.type == "NUMBER"
    if token.value != "^" or not (in_events or cursor.keyword == "let") or _ends_index(cursor):
        return
    if after_numeral and not _ends_comparison(cursor):  # `2^X > 4`
        return
    if letter.value in ("c", "C") and (tight or braced) and not after_numeral:
        token.type = "COMPLEMENT"
        cursor.swallow(token, 3 if braced else 1, "ᶜ" if braced else letter.value)
    elif in_events and not _numeral_follows(cursor) and following.value != "{":
        token.type = token.type if tight and _is_exponential(cursor) else "AND"


def _ends_index(cursor: Cursor) -> bool:
    """Whether the caret comes after the `_{i=1}` of a sum or a union."""
    return [token.type for token in cursor.out[-6:-4]] == ["BINDER", "OPEN"] and cursor.last == "}"


def _ends_comparison(cursor: Cursor) -> bool:
    """Whether the event so far has its relation, as `X=1` has in `X=1 ^ Y=2`."""
    starts = ("RELATION", "OPEN", "COMMA", "BAR", "AND", "OR")
    return next((t.type for t in reversed(cursor.out) if t.type in starts), "") == "RELATION"


def _is_exponential(cursor: Cursor) -> bool:
    """Whether `e^` is in an inequality, as in `P(X < e^(-w))`, and so is no event e."""
    before = takewhile(lambda t: t.type not in _ENDS_SIDE, reversed(cursor.out))
    after = takewhile(lambda t: t.type not in _ENDS_SIDE, cursor.level())
    compared = any(t.type == "RELATION" and t.value != "=" for t in (*before, *after))
    return cursor.last.value == "e" and compared


def _numeral_follows(cursor: Cursor) -> bool:
    following = cursor.ahead(2) if cursor.ahead(1).type in ("SIGN", "OPEN") else cursor.ahead(1)
    return following.type == "NUMBER"


def _negation(cursor: Cursor, token: Token) -> None:
    if not cursor.after_operand:
        return
    if token.value == "!":
        token.type = "FACTORIAL"
    elif token.value != "¬" and cursor.outermost:
        token.type = "DRAWN" if cursor.names_a_family else "RELATION"
        token.value = "~"
    elif cursor.mode is Mode.EVENT and cursor.last.type == "NAME":
        cursor.out.append(Token.new_borrow_pos("AND", "", token))  # `P(A ¬B)`


def _sign(cursor: Cursor, token: Token) -> None:
    if cursor.mode is not Mode.EVENT or cursor.ahead(1).type not in ENDS_EVENT:
        return
    token.type, token.value = "NAME", "+" if token.value == "+" else "-"
    if cursor.last.type == "NAME" and cursor.last.end_pos == token.start_pos:  # `P(T+ | D)`
        stem = cursor.out.pop()
        token.value, token.start_pos = stem.value + token.value, stem.start_pos


def _slash(cursor: Cursor, token: Token) -> None:
    """`P(a/b)`, where nothing else could be meant, is `P(a | b)`."""
    opened = cursor.brackets[-1].at
    if cursor.mode is Mode.EVENT and opened > 0 and cursor.tokens[opened - 1].type == "PROBABILITY":
        inside = (other.type for _, other in cursor.within(opened))
        if not any(kind in ("BAR", "RELATION", "NUMBER", "IN") for kind in inside):
            token.type = "BAR"


def _colon(cursor: Cursor, token: Token) -> None:
    if cursor.outermost and cursor.keyword in ("density", "pmf"):  # the condition ends here
        cursor.brackets[0].mode = Mode.QUANTITY


def _comma(cursor: Cursor, token: Token) -> None:
    if cursor.outermost and cursor.keyword in ("density", "pmf"):
        separators = [t.type for t in cursor.level() if t.type in ("COMMA", "SEMICOLON", "ON")]
        if separators[:1] == ["ON"] and any(t.type == "ON" for t in cursor.out):
            token.type = "SEMICOLON"


def _number(cursor: Cursor, token: Token) -> None:
    if not cursor.outermost or cursor.keyword not in ("", "check", "given"):
        return
    # Outside brackets a comma has no other use, so `1/50,000` is safe to read.
    while cursor.ahead(1).type == "COMMA" and re.fullmatch(r"[1-9]\d*", token.value):
        group = cursor.ahead(2)
        if group.start_pos != (token.end_pos or 0) + 1 or not re.match(r"\d{3}\b", group):
            return
        cursor.swallow(token, 2, token.value + group.value)


def _probability(cursor: Cursor, token: Token) -> None:
    """`p(1-p)`, `p(a + b)` and `p(P(a) + 1)` are products."""
    inside = [other for _, other in cursor.within(cursor.at + 1)] if token.value == "p" else []
    arithmetic = any(t.type in ("SIGN", "NUMBER", "CARET") for t in inside)
    kinds = [other.type for other in inside]
    is_sum = "+" in inside[1:-1] or kinds[:2] == ["NUMBER", "SIGN"]
    is_factor = is_sum and {"RELATION", "BAR", "COMMA"}.isdisjoint(kinds)
    if (arithmetic and "p" in inside) or is_factor or not set(TERMS).isdisjoint(kinds):
        token.type = "NAME"


def _semicolon(cursor: Cursor, token: Token) -> None:
    """In `p(x; t)` and `f(x; t)`, what follows is a condition."""
    opened = cursor.brackets[-1].at
    if opened > 0 and cursor.tokens[opened - 1].type == "BINDER":
        token.type = "COMMA"
    elif opened > 0 and cursor.tokens[opened - 1].type in ("PROBABILITY", "FUNCTION"):
        earlier = cursor.tokens[opened : cursor.at]
        token.type = "COMMA" if any(other.type == "BAR" for other in earlier) else "BAR"


def _binder(cursor: Cursor, token: Token) -> None:
    following = cursor.ahead(1)
    is_index = following.value == "{" or (following.type == "NAME" and "_" not in following.value)
    if not token.value.endswith("_") and not is_index:
        token.type = "BARE_BINDER"


def _limits(cursor: Cursor) -> None:
    """Drop the `x=` of a limit such as `[F]_{x=0}^{x=1}`."""
    owners = [token.type for token in cursor.out[-2:]]
    named = cursor.ahead(1).type == "NAME" and cursor.ahead(2).value == "="
    if named and owners[:1] in (["CLOSE"], ["INTEGRAL"]) and owners[-1] in ("UNDERSCORE", "CARET"):
        cursor.at += 2


def _integral(cursor: Cursor, token: Token) -> None:
    cursor.integrals += 1


def _underscore(cursor: Cursor, token: Token) -> None:
    """Attached to nothing, `_` is the last result."""
    attached = cursor.last.end_pos == token.start_pos and cursor.after_operand
    if attached and cursor.ahead(1) == "{" and cursor.last.type in ("NAME", "NUMBER"):
        script = [other for _, other in cursor.within(cursor.at + 1)]
        if (
            cursor.last == "1"
            or "=" in script
            or not _IN_NO_INDEX.isdisjoint(other.type for other in script)
        ):
            stem = cursor.out.pop()  # one name, such as `mu_{Y|X}` or the indicator `1_{A}`
            name = f"{'I' if stem == '1' else stem}_{{{''.join(script)}}}"
            token.type, token.start_pos = "NAME", stem.start_pos
            cursor.swallow(token, len(script) + 2, name)
    if not attached and cursor.last.type != "INTEGRAL":
        token.type = "NAME"


_HANDLERS: dict[str, Callable[[Cursor, Token], None]] = {
    "OPEN": _open,
    "CLOSE": _close,
    "VECTOR_OPEN": _vector_open,
    "VECTOR_CLOSE": _vector_close,
    "RELATION": _relation,
    "BAR": _bar,
    "CARET": _caret,
    "NOT": _negation,
    "SIGN": _sign,
    "SLASH": _slash,
    "COLON": _colon,
    "COMMA": _comma,
    "SEMICOLON": _semicolon,
    "BINDER": _binder,
    "NUMBER": _number,
    "PROBABILITY": _probability,
    "INTEGRAL": _integral,
    "UNDERSCORE": _underscore,
    "NAME": settle_word,
}
