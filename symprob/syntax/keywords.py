"""The words that the language gives a meaning, where they stand in the right place."""

from __future__ import annotations

import re

# Each statement keyword, with the further keywords that it allows outside brackets.
KEYWORDS: dict[str, tuple[str, ...]] = {
    "var": (),
    "decision": (),
    "param": (),
    "alias": (),
    "let": (),
    "given": (),
    "assume": ("independent", "exclusive", "partition", "positive"),
    "network": (),
    "density": ("on",),
    "pmf": ("on",),
    "prefer": (),
    "check": ("independent",),
    "simplify": (),
    "apply": ("to",),
    "derive": ("from",),
    "explain": ("best",),
    "best": (),
    "solve": (),
    "plot": ("best", "to"),
    "parameters": (),
    "independences": (),
    "utilities": (),
    "risk": (),
    "equivalent": (),
}
MOMENTS = {"E": "E", "𝔼": "E", "Var": "Var", "var": "Var", "V": "Var", "Cov": "Cov", "cov": "Cov"}
DECISION_FUNCTIONS = {"U", "u", "EU", "MEU", "EMV", "CE", "RP", "VPI", "EV", "EVPI", "VOI"}
PREFIXES = re.compile(r"sqrt|exp|ln|log(_?\d+)?")
# The functions of plain numbers, by their names in a tree.
ARITHMETIC = {"sqrt", "exp", "log", "binom", "factorial", "gamma", "abs", "max", "min", "floor"}
ARITHMETIC |= {"ceil", "erf", "Phi", "sin", "cos", "tan", "atan"}
FUNCTIONS = {"binom", "C", "max", "min", "abs", "erf", "Phi", "Φ", "factorial", "gamma"}
FUNCTIONS |= {"sin", "cos", "tan", "atan", "pdf", "cdf", "f", "F", "SD", "Corr", "floor"}
FUNCTIONS |= {"ceil", "matrix", "Gamma", "Γ", "arctan", "choose", "nCr", "comb"}
