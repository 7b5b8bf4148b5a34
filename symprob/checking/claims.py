"""A step as a mathematical claim, what came of it, and how one distribution tests it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import product
from math import prod
from random import Random

from symprob import exact, limits
from symprob.errors import Undefined
from symprob.exact import Exact
from symprob.inference.witness import Witness
from symprob.options import Effort
from symprob.premises import kinds
from symprob.premises.evaluator import Setting
from symprob.premises.store import Premises
from symprob.premises.variables import Vocabulary
from symprob.syntax import tree as t
from symprob.syntax.walk import contains, free_slots, variables_in, walk

ASSUMPTIONS = (kinds.Independent, kinds.Graph, kinds.Exclusion, kinds.Positivity, kinds.Ranged)
TERMS = (t.Probability, t.Moment, t.Unknown)

_MOST_SETTINGS = 4096
_MOST_IN_A_DRAW = 64  # a random distribution that breaks a claim breaks it nearly everywhere
_SAMPLED_SETTINGS = 40

Values = Callable[[t.Node, Setting], Exact]


class Basis(Enum):
    """What a finding rests on."""

    AXIOMS = auto()
    ASSUMPTIONS = auto()
    NUMBERS = auto()
    WITNESS = auto()


@dataclass(frozen=True)
class Finding:
    """Whether a claim holds: proved, refuted, or with None neither, for the reason in `note`."""

    holds: bool | None
    basis: Basis | None = None
    left: Exact | None = None
    right: Exact | None = None
    setting: Setting = field(default_factory=dict)
    witness: Witness | None = None
    note: str = ""
    where: str = ""  # in place of a setting


@dataclass(frozen=True, eq=False)
class Claim:
    """Resolved sides and a relation. `query` is what a `∝` is proportional in."""

    left: t.Node
    relation: str
    right: t.Node
    model: Premises
    query: tuple[t.Outcome, ...] = ()
    effort: Effort = Effort.FULL

    @cached_property
    def parts(self) -> list[t.Node]:
        return list(walk(self.left, self.right))

    @cached_property
    def slots(self) -> list[t.Slot]:
        return free_slots(self.left, self.right)

    @cached_property
    def variables(self) -> list[str]:
        known = self.model.vocabulary.variables
        return [name for name in variables_in(self.left, self.right) if not known[name].definition]

    @cached_property
    def reals(self) -> list[str]:
        """Its parameters and unknowns."""
        named = (part.name for part in self.parts if isinstance(part, t.Parameter | t.Unknown))
        return list(dict.fromkeys(named))

    @cached_property
    def premises(self) -> Premises:
        """The premises that bear on it."""
        return self.model.about(self.variables + self.reals)

    @cached_property
    def assumptions(self) -> list[kinds.Premise]:
        """Those of its premises that give no numbers."""
        return [item for item in self.premises.items if isinstance(item, ASSUMPTIONS)]

    @property
    def has_numbers(self) -> bool:
        return len(self.assumptions) < len(self.premises.items)

    @cached_property
    def divisors(self) -> list[t.Node]:
        """What must not be 0 for the sides to be defined."""
        found: list[t.Node] = []
        for part in self.parts:
            match part:
                case t.Probability(_, events) | t.Moment(_, _, events) if events:
                    found.append(t.Probability(tuple(sorted(events, key=str))))
                case t.Quotient(_, t.Probability(events, ())):
                    found.append(t.Probability(tuple(sorted(events, key=str))))
                case t.Quotient(_, below) | t.Alpha(below) if contains(
                    below, (*TERMS, t.Parameter)
                ):
                    found.append(below)
        return found

    @cached_property
    def has_terms(self) -> bool:
        return any(isinstance(part, TERMS) for part in self.parts)

    def count(self, vocabulary: Vocabulary) -> int:
        """How many settings its slots have."""
        return prod(len(vocabulary.values(str(slot.variable))) for slot in self.slots)

    def settings(self, vocabulary: Vocabulary, most: int) -> Iterator[Setting]:
        """Every setting of the slots, or a sample if there are more than `most`."""
        names = [slot.name for slot in self.slots]
        domains = [vocabulary.values(str(slot.variable)) for slot in self.slots]
        rows: Iterator[tuple[t.Value, ...]] = product(*domains)
        if self.count(vocabulary) > most:
            choose = Random(0).choice
            sample = (tuple(map(choose, domains)) for _ in range(_SAMPLED_SETTINGS))
            rows = iter([next(rows), *sample])
        return (dict(zip(names, row, strict=True)) for row in rows)

    def cells(
        self, value: Values, vocabulary: Vocabulary, most: int = _MOST_SETTINGS
    ) -> Iterator[tuple[Setting, Exact, Exact]]:
        """Both sides' values wherever both are defined. Raises `Undefined` if that is nowhere."""
        undefined, defined = None, False
        for setting in self.settings(vocabulary, most):
            limits.checkpoint()
            try:
                cell = setting, value(self.left, setting), value(self.right, setting)
            except Undefined as error:
                undefined = undefined or error
                continue
            defined = True
            yield cell
        if undefined and not defined:
            raise undefined

    def tested(
        self, value: Values, vocabulary: Vocabulary, basis: Basis, draw: bool = False
    ) -> Finding:
        """Whether the claim holds in one distribution."""
        most = _MOST_IN_A_DRAW if draw else _MOST_SETTINGS
        last: tuple[Setting, Exact, Exact] = {}, None, None
        for last in self.cells(value, vocabulary, most):
            setting, left, right = last
            if not exact.holds(left, self.relation, right):
                return Finding(False, basis, left, right, setting)
        if self.count(vocabulary) > most:
            return Finding(None, note="there are too many cases to compare them all")
        return Finding(True, basis, *((None, None) if self.slots else last[1:]))
