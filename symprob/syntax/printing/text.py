"""A tree in the canonical spelling, which parses back to the same tree."""

from __future__ import annotations

import re

from symprob.syntax import tree as t
from symprob.syntax.printing.printer import Level, Printer

_TIGHT = {",": ", ", ";": "; ", "index,": ",", "is": "=", "minus": "-"}
_BARE = {" ", "~", "..", "...", ":", "d", "sum", "prod", "max", "min", "int", "lim", "⋃", "⋂"}


class TextPrinter(Printer):
    stacks_fractions = False

    def symbol(self, symbol: str) -> str:
        return symbol if symbol in _BARE else _TIGHT.get(symbol, f" {symbol} ")

    def name(self, name: str) -> str:
        return name

    def quoted(self, text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    def numeral(self, digits: str) -> str:
        return digits

    def fenced(self, opener: str, inside: str, closer: str) -> str:
        return opener + inside + closer

    def fraction(self, numerator: str, denominator: str) -> str:
        whole = numerator.isdigit() and denominator.isdigit()
        return f"{numerator}/{denominator}" if whole else f"{numerator} / {denominator}"

    def scripted(self, base: str, below: str | None, above: str | None) -> str:
        for mark, script in (("_", below), ("^", above)):
            if script is not None:
                simple = re.fullmatch(r"[A-Za-z]+'*|\d+", script)
                base += mark + (script if simple else f"{{{script}}}")
        return base

    def power(self, base: t.Node, exponent: t.Node) -> str:
        raised = self.show(exponent, Level.ATOM)
        if not isinstance(exponent, t.Number) and not isinstance(base, t.Number | t.Constant):
            raised = f"{{{self.show(exponent)}}}"  # inside P( ), `a^b` is "a and b"
        return f"{self.show(base, Level.ATOM)}^{raised}"


def to_text(node: t.Node) -> str:
    return TextPrinter().show(node)
