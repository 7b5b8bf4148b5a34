"""A tree as LaTeX maths, which symprob reads back."""

from __future__ import annotations

import re

from symprob.syntax import tree as t
from symprob.syntax.names import GREEK
from symprob.syntax.printing.printer import Printer

_SYMBOLS = {
    ",": ", ",
    ";": ";\\; ",
    "index,": ",",
    "is": "=",
    "minus": "-",
    ":": ":",
    "..": "..",
    " ": "\\,",
    "d": "d",
    "|": " \\mid ",
    "*": " \\cdot ",
    "~": "\\neg ",
    "and": " \\land ",
    "or": " \\lor ",
    "in": " \\in ",
    "...": "\\dots ",
    "_|_": " \\perp ",
    "≈": " \\approx ",
    "∝": " \\propto ",
    "!=": " \\neq ",
    "<=": " \\leq ",
    ">=": " \\geq ",
    **{name: "\\" + name for name in ("sum", "prod", "max", "min", "int", "lim")},
    "⋃": "\\bigcup",
    "⋂": "\\bigcap",
    "->": " \\to ",
}
_FENCES = {"<": "\\langle ", ">": "\\rangle ", "{": "\\{", "}": "\\}"}
_OPERATORS = {"log", "exp", "max", "min", "sin", "cos", "tan"}
_ESCAPES = {"\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}"}


def escaped(text: str) -> str:
    """The text as LaTeX would show it, with no command left in it."""
    return re.sub(r"[\\~^#$%&_{}]", lambda mark: _ESCAPES.get(mark[0], "\\" + mark[0]), text)


class LatexPrinter(Printer):
    def symbol(self, symbol: str) -> str:
        return _SYMBOLS.get(symbol, f" {symbol} ")

    def name(self, name: str) -> str:
        stem = name.rstrip("'")
        primes = name[len(stem) :]
        if indexed := re.fullmatch(r"([A-Za-z]+)_([^\W_]+)|([A-Za-z])(\d+)", stem):
            base, index = filter(None, indexed.groups())
            if len(base) == 1 or base in GREEK:
                return f"{self.name(base)}{primes}_{{{index}}}"
        if stem in GREEK or stem == "oo":
            return ("\\infty " if stem == "oo" else f"\\{stem} ") + primes
        return (stem if len(stem) == 1 else f"\\mathit{{{escaped(stem)}}}") + primes

    def quoted(self, text: str) -> str:
        return f'\\text{{"{escaped(text)}"}}'

    def numeral(self, digits: str) -> str:
        mantissa, _, exponent = digits.lower().partition("e")
        if exponent and not exponent.endswith("%"):
            return f"{{{mantissa} \\times 10^{{{exponent}}}}}"
        return escaped(digits)

    def fenced(self, opener: str, inside: str, closer: str) -> str:
        opener, closer = _FENCES.get(opener, opener), _FENCES.get(closer, closer)
        if re.search(r"\\(frac|sum|prod|int)(?![a-z])", inside):
            return f"\\left{opener}{inside}\\right{closer}"
        return opener + inside + closer

    def fraction(self, numerator: str, denominator: str) -> str:
        return f"\\frac{{{numerator}}}{{{denominator}}}"

    def scripted(self, base: str, below: str | None, above: str | None) -> str:
        scripts = (("_", below), ("^", above))
        return base + "".join(f"{mark}{{{text}}}" for mark, text in scripts if text is not None)

    def function(self, name: str, inside: str) -> str:
        if name == "sqrt":
            return f"\\sqrt{{{inside}}}"
        head = "\\" + name if name in _OPERATORS else f"\\operatorname{{{name}}}"
        return (name if len(name) == 1 else head) + self.fenced("(", inside, ")")


def to_latex(node: t.Node) -> str:
    return LatexPrinter().show(node)
