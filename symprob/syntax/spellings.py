"""The one table of other spellings of signs, names and short forms, for scripts and documents."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lark import Token


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, listed in rows.items() for spelling in listed.split()}


RELATIONS = _table(
    {
        "=": "= == :=",
        "≈": "≈ ≃ ≅ ≐ ~= =~ ≈= approx",
        "∝": "∝ propto",
        "!=": "!= ≠ =/=",
        "<": "<",
        ">": ">",
        "<=": "<= ≤ ⩽",
        ">=": ">= ≥ ⩾",
    }
)
PREFERENCES = _table({">": "≻", "<": "≺", ">=": "⪰ ≽", "<=": "⪯"})
NAMES = _table(
    {"alpha": "@", "oo": "∞", "lambda": "λ", "epsilon": "ϵ", "phi": "ϕ", "Phi": "Φ", "Gamma": "Γ"}
)
FUNCTIONS = _table(
    {
        "log": "ln",
        "sqrt": "√",
        "Phi": "Φ",
        "gamma": "Gamma Γ",
        "atan": "arctan",
        "binom": "choose nCr comb",
        "U": "u",
        "EMV": "EV",
        "VPI": "EVPI VOI",
    }
)
BINDERS = _table(
    {
        "sum": "sum Sum SUM Σ ∑",
        "prod": "prod Prod Π ∏",
        "max": "max",
        "min": "min",
        "union": "∪ ⋃ ∨",
        "intersection": "∩ ⋂ ∧",
    }
)

_LETTER, _COUNT = r"[a-z]", r"(\d+|[a-z])"
_UP_TO = r"(?:\.\.\.?|…|:|to)"
_SUM = "(?:[Ss]um|[Σ∑])"

# A form is one pattern for each of a run of tokens, parted by spaces, and what the run stands for.
# `#` before a pattern asks for a gap before its token, and `&` for none.
FORMS = {
    r"(\d*\.\d\d+|\d\.\d) &(?:\.\.\.?|…)": "{0}",  # digits that were cut off
    r"([1-9]\d{0,2}) #(\d{3}) #(\d{3})": "{0}{1}{2}",
    r"([1-9]\d{0,2}|\d*\.\d{3}) #(\d{3})": "{0}{1}",
    r"(\d*\.?\d+) #e &[-−] &(\d+)": "{0}e-{1}",
    r"(\d+) #(\d) &/ &(\d+)": "({0} + {1}/{2})",
    rf"{_COUNT} choose {_COUNT}": "binom({0}, {1})",
    r"(\d+) C (\d+)": "binom({0}, {1})",
    r"(\d+) C(\d+)": "binom({0}, {1})",
    r"[⌊]": "floor(",
    r"[⌈]": "ceil(",
    r"[⌋⌉]": ")",
    r"(?:[Nn]ormali[sz]e|NORMALIZE) &\(": "alpha (",
    r"E U &\(": "EU(",
    r"E_\w+ &([(\[])": "E{0}",
    r"(?:in|∈) (?:[Dd]om(?:ain)?|[Vv]al(?:ues)?) \( (\w+) \)": "in {0}",
    r", \.\. ,": ", ...,",
    r", (?:\.\.\.|[…⋯]) ([A-Za-z]\w*)": ", ..., {0}",
    r", \|": "|",
    r"([A-Za-z]\w*) &\^ &[*∗]": "{0}star",
    r"E _ \{ \w+ , \w+ \} ([(\[])": "E{0}",
    r"([A-Za-z]_?\d) \.\. ([A-Za-z]_?\w)": "{0}, ..., {1}",
    rf"(\w+_|[Σ∑Π∏]_) \{{ ({_LETTER}) = (\d) {_UP_TO} (\w+) \}}": "{0}{{{1}={2}}}^{{{3}}}",
    rf"(\w+_|[Σ∑Π∏]_) \{{ ({_LETTER}) = (\d) , {_UP_TO} , (\w+) \}}": "{0}{{{1}={2}}}^{{{3}}}",
    rf"{_SUM} &\( ({_LETTER}) \)": "sum_{{{0}}}",
    rf"{_SUM} &\( ({_LETTER}) , ({_LETTER}) \)": "sum_{{{0}, {1}}}",
}


@dataclass(frozen=True)
class _Form:
    parts: tuple[re.Pattern[str], ...]
    gaps: tuple[bool | None, ...]
    meaning: str

    @classmethod
    def of(cls, patterns: str, meaning: str) -> _Form:
        parts = patterns.split()
        gaps = tuple({"#": True, "&": False}.get(part[0]) for part in parts)
        return cls(tuple(re.compile(part.lstrip("#&")) for part in parts), gaps, meaning)

    def captured(self, tokens: Sequence[Token], start: int) -> list[str] | None:
        found: list[str] = []
        for at, (part, gap) in enumerate(zip(self.parts, self.gaps, strict=True), start):
            match = part.fullmatch(tokens[at].value) if at < len(tokens) else None
            if not match or gap == (tokens[at].start_pos == tokens[at - 1].end_pos):
                return None
            found += match.groups()
        return found


_FORMS = [_Form.of(*entry) for entry in FORMS.items()]
_ANY_FORM = re.compile(
    "|".join(r"\s*".join(f"(?:{part.pattern})" for part in form.parts) for form in _FORMS)
)
_BINDS_TIGHTLY = ("CARET", "UNDERSCORE")  # `2^1 1/2` has no mixed number


def canonical(tokens: list[Token], text: str, lex: Callable[[str], list[Token]]) -> list[Token]:
    """The tokens of the text, with each of `FORMS` replaced by what it stands for."""
    if not _ANY_FORM.search(text):
        return tokens
    result: list[Token] = []
    at = 0
    while at < len(tokens):
        before = tokens[at - 1]
        is_glued = at and before.end_pos == tokens[at].start_pos
        bound = is_glued and tokens[at].type == "NUMBER" and before.type in _BINDS_TIGHTLY
        for form in () if bound else _FORMS:
            if (found := form.captured(tokens, at)) is not None:
                first, last = tokens[at], tokens[at + len(form.parts) - 1]
                for new in lex(form.meaning.format(*found)):
                    result.append(Token(new.type, new.value, first.start_pos, end_pos=last.end_pos))
                at += len(form.parts)
                break
        else:
            result.append(tokens[at])
            at += 1
    return result
