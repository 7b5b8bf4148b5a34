"""Settles what a word is where it stands: a name, a connective, a function or a differential."""

from __future__ import annotations

import re

from lark import Token

from symprob.syntax.cursor import ENDS_EVENT, TERMS, Cursor, Mode
from symprob.syntax.keywords import DECISION_FUNCTIONS, FUNCTIONS, MOMENTS, PREFIXES
from symprob.syntax.spellings import BINDERS

_BETWEEN_EVENTS = {"v": "OR", "V": "OR", "u": "OR", "U": "OR", "n": "AND", "given": "BAR"}
_DIFFERENTIAL = re.compile(r"d([^\W\d](_?\w)?|theta|lambda|mu|tau)")


def settle_word(cursor: Cursor, token: Token) -> None:
    word, following = token.value, cursor.ahead(1)
    if cursor.keyword == "alias" and not any(t.type == "RELATION" for t in cursor.out):
        return
    glued = following.type == "NUMBER" and following.start_pos == token.end_pos
    if glued and following.value[0] == "." and word not in ("x", "alpha", "α"):
        raise cursor.error(
            token, f"{word}{following} is no number.", "Is the letter meant as a digit?"
        )
    operand_follows = following.type not in ENDS_EVENT and following.type != "RELATION"
    if operand_follows and cursor.after_operand and (joint := _connective(cursor, token)):
        token.type = joint
    elif operand_follows and word.lower() in ("not", "no"):
        is_value = cursor.last.type == "RELATION" and word.lower() == "no"
        token.type = "NAME" if is_value else "NOT"
    elif cursor.integrals and _is_differential(cursor, token):
        token.type = "DIFFERENTIAL"
        cursor.integrals -= 1
    elif word in BINDERS and word not in FUNCTIONS and _has_body(cursor):
        token.type = "BARE_BINDER"
    elif following.type == "OPEN" and (_is_function(cursor, word) or _is_applied(cursor, token)):
        token.type = "FUNCTION"
    elif cursor.mode is not Mode.EVENT:
        takes_operand = PREFIXES.fullmatch(word) or (word in MOMENTS and _is_averaged(following))
        if takes_operand and following.type in ("NAME", "NUMBER", "BINDER", *TERMS):
            token.type = "PREFIX"
        elif word in ("x", "X"):
            _settle_cross(cursor, token)


def _connective(cursor: Cursor, token: Token) -> str | None:
    word, following = token.value, cursor.ahead(1)
    if word.lower() in ("and", "or") or word == "in":
        return str(word.upper())
    if word == "not" and following.value == "in":
        cursor.swallow(token, 1, "not in")
        return "NOT_IN"
    if word in ("for", "if") and cursor.keyword in ("density", "pmf"):
        return "ON"
    arithmetic = len(word) == 1 and "NUMBER" in (cursor.last.type, following.type)
    return _BETWEEN_EVENTS.get(word) if cursor.mode is Mode.EVENT and not arithmetic else None


def _is_differential(cursor: Cursor, token: Token) -> bool:
    if token.value == "d" and cursor.ahead(1).type == "NAME":
        cursor.swallow(token, 1, "d" + cursor.ahead(1).value)
        return True
    return _DIFFERENTIAL.fullmatch(token.value) is not None


def _is_function(cursor: Cursor, word: str) -> bool:
    if cursor.last.type in ("BINDER", "UNDERSCORE") or cursor.names_a_family:
        return False
    if cursor.mode is Mode.EVENT and len(word) == 1:
        return word == "E" and cursor.ahead(1).value == "["
    known = word in MOMENTS or word in FUNCTIONS or word in DECISION_FUNCTIONS
    return known or PREFIXES.fullmatch(word) is not None


def _is_applied(cursor: Cursor, name: Token) -> bool:
    """Whether the bracket after a name can only hold its arguments: `L(t | y)`, `log g(x)`."""
    opener = cursor.ahead(1)
    if opener != "(" or opener.start_pos != name.end_pos or cursor.mode is Mode.EVENT:
        return False
    marks = [token.type for depth, token in cursor.within(cursor.at + 1) if depth == 0]
    parted = marks.count("BAR") == 1 or "SEMICOLON" in marks
    return not cursor.keyword and (parted or (cursor.last.type == "PREFIX" and len(marks) == 1))


def _has_body(cursor: Cursor) -> bool:
    following = cursor.ahead(1)
    starts_term = following.type in ("NAME", "OPEN", "BINDER", *TERMS)
    return starts_term and cursor.mode is not Mode.EVENT and cursor.keyword in ("", "check")


def _is_averaged(word: Token) -> bool:
    """Whether `E` before the word is its mean, as in `E X` and `E Var(Y | X)`."""
    return word.value in MOMENTS or re.fullmatch(r"[X-Z](_\w+)?", word.value) is not None


def _settle_cross(cursor: Cursor, token: Token) -> None:
    """`x` is times between numerals, and between other factors if it is never anything else."""
    before, after = cursor.last, cursor.ahead(1)
    if before.type == after.type == "NUMBER" and not cursor.integrals:
        token.type = "TIMES"
        return
    if cursor.crosses is None:
        return
    follows = before.type in ("NUMBER", "CLOSE", "VECTOR_CLOSE", "PLAIN_TERM") or before == "alpha"
    precedes = after.type in ("NUMBER", "OPEN", "VECTOR_OPEN", *TERMS)
    precedes |= after == "<" and before.type != "NUMBER"
    binds = cursor.keyword in ("density", "pmf") or cursor.integrals
    if follows and precedes and not binds and not any(t.type == "BINDER" for t in cursor.out):
        cursor.crosses.append(token)
    else:
        cursor.crosses = None
