"""A tree as MathML, which browsers and notebooks typeset with no script."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape, unescape

from symprob.syntax import tree as t
from symprob.syntax.names import GREEK
from symprob.syntax.printing.printer import Printer

_SIGNS = {
    "index,": ",",
    "is": "=",
    "minus": "−",
    "-": "−",
    "*": "⋅",
    "~": "¬",
    "and": "∧",
    "or": "∨",
    "in": "∈",
    "...": "…",
    "_|_": "⊥",
    "!=": "≠",
    "<=": "≤",
    ">=": "≥",
    "->": "→",
    "sum": "∑",
    "prod": "∏",
    "int": "∫",
}
_THIN = '<mspace width="0.17em"></mspace>'
_SPACES = {"+": 0.22, "-": 0.22, "*": 0.22, "|": 0.22, "_|_": 0.28, "is": 0.08, ":": 0.08}
_SPACES |= dict.fromkeys(("index,", "~", "minus", "..", "sum", "prod", "max", "min", "int"), 0)
_FENCES = {"<": "⟨", ">": "⟩"}
_TALL = re.compile(r"<mfrac|<munder|∫")
_TAKES_LIMITS = re.compile(r"<mo[^>]*>(∑|∏|max|min)</mo>")


class MathMLPrinter(Printer):
    """Every piece is one element, so that it can stand as the argument of any other."""

    def row(self, pieces: Iterable[str]) -> str:
        return f"<mrow>{''.join(pieces)}</mrow>"

    def symbol(self, symbol: str) -> str:
        if symbol in (" ", "d"):
            return _THIN if symbol == " " else "<mi>d</mi>"
        space = _SPACES.get(symbol)
        spacing = "" if space is None else f' lspace="{space}em" rspace="{space}em"'
        rigid = ' stretchy="false"' if symbol == "|" else ""
        return f"<mo{spacing}{rigid}>{escape(_SIGNS.get(symbol, symbol))}</mo>"

    def name(self, name: str) -> str:
        stem = name.rstrip("'")
        if primes := len(name) - len(stem):
            return self.scripted(self.name(stem), None, f"<mo>{'′' * primes}</mo>")
        if indexed := re.fullmatch(r"([A-Za-z]+)_([^\W_]+)|([A-Za-z])(\d+)", name):
            base, index = filter(None, indexed.groups())
            if len(base) == 1 or base in GREEK or index.isdigit() or len(index) == 1:
                below = self.numeral(index) if index.isdigit() else self.name(index)
                return self.scripted(self.name(base), below, None)
        letter = unescape(f"&{name};") if name in GREEK else "∞" if name == "oo" else name
        return f"<mi>{escape(letter)}</mi>"

    def quoted(self, text: str) -> str:
        return f"<mtext>“{escape(text)}”</mtext>"

    def numeral(self, digits: str) -> str:
        if scientific := re.fullmatch(r"([\d.]+)[eE]\+?(-?\d+)", digits):
            exponent = self.numeral(scientific[2].replace("-", "−"))
            scale = self.scripted(self.numeral("10"), None, exponent)
            return self.row([self.numeral(scientific[1]), self.symbol("×"), scale])
        return f"<mn>{escape(digits)}</mn>"

    def fenced(self, opener: str, inside: str, closer: str) -> str:
        stretchy = str(_TALL.search(inside) is not None).lower()
        left, right = (
            f'<mo stretchy="{stretchy}">{_FENCES.get(fence, fence)}</mo>'
            for fence in (opener, closer)
        )
        return self.row([left, inside, right])

    def fraction(self, numerator: str, denominator: str) -> str:
        return f"<mfrac>{numerator}{denominator}</mfrac>"

    def scripted(self, base: str, below: str | None, above: str | None) -> str:
        low, high = ("under", "over") if _TAKES_LIMITS.fullmatch(base) else ("sub", "sup")
        tag = "m" + low * (below is not None) + high * (above is not None)
        return f"<{tag}>{base}{below or ''}{above or ''}</{tag}>" if below or above else base

    def function(self, name: str, inside: str) -> str:
        return f"<msqrt>{inside}</msqrt>" if name == "sqrt" else super().function(name, inside)


def to_mathml(node: t.Node) -> str:
    return f'<math displaystyle="true">{MathMLPrinter().show(node)}</math>'
