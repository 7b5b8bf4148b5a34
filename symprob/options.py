"""How strictly, and for how long, a step is judged."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from symprob import limits


class Effort(IntEnum):
    """How far the search for a step's verdict goes."""

    PROOF = 0  # no counterexample is looked for
    QUICK = 1  # the long searches are left out
    FULL = 2


@dataclass(frozen=True)
class Options:
    exact: bool = False  # whether rounding is forbidden
    digits: int = 0  # the significant digits that a rounded figure must have
    seconds: float = limits.STEP_SECONDS  # the budget for each step
    strict: bool = False  # whether the premises that a document states are all that there are
    effort: Effort = Effort.FULL
