"""What an exercise has stated or taken for granted so far, and for how long each thing holds."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from itertools import count, islice

from symprob.homework.beliefs import Belief
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, subtract
from symprob.syntax.terms import complement, has_terms, key_of
from symprob.syntax.walk import contains

# A step is judged under the latest beliefs about its variables, so that its cost has a bound.
_MOST_BELIEFS = 24
_MOST_VARIABLES = 7


def stem(variable: str) -> str:
    """What `x_1`, `x_t` and `x_{t+1}` share."""
    return re.sub(r"(?<=.)(?:_?\{.*|\d+)\Z|(?<=\A.)[ijkmnt]\Z", "", variable)


class Kind(Enum):
    """A term may have a value of each kind at once."""

    FIGURE = auto()  # in numbers or letters
    TABLE = auto()  # as in `P(A) = <0.6, 0.4>`
    FORMULA = auto()  # in other terms


def kind_of(value: t.Node) -> Kind:
    if has_terms(value):
        return Kind.FORMULA
    return Kind.TABLE if contains(value, t.Vector) else Kind.FIGURE


class Knowledge:
    def __init__(self) -> None:
        self._serials = count(1)
        self._about: dict[str, list[Belief]] = defaultdict(list)
        self._values: dict[Hashable, list[Belief]] = defaultdict(list)
        self._names: dict[str, list[Belief]] = defaultdict(list)
        self._made: list[Belief] = []  # in the innermost section
        self._set_aside: list[Belief] = []  # by it, of those that were made before it
        self._section = 0  # the serial at which it began
        self._supposed: int | None = None  # where in `_made` the open supposition began
        self.has_results = False  # in this scenario
        self._said = 0  # the serial at which the author last said something in words
        self.words = 0  # or ended a paragraph
        self.scenario = 0  # what is older than this may be replaced without an alarm

    def add(self, belief: Belief) -> Belief:
        belief.serial = next(self._serials)
        self._made.append(belief)
        self.has_results |= belief.is_result or bool(belief.needs)
        for name in {stem(variable) for variable in belief.variables}:
            self._about[name].append(belief)
        if isinstance(belief.statement, s.Let):
            self._names[belief.statement.name].append(belief)
        elif belief.sides:
            if isinstance(belief.sides[1], t.Name) and not belief.needs:
                self._names[belief.sides[1].name].append(belief)
            self._values[key_of(belief.sides[0]), kind_of(belief.sides[1])].append(belief)
        return belief

    def set_aside(self, beliefs: Iterable[Belief]) -> None:
        for belief in beliefs:
            belief.is_held = False
            self._set_aside += [belief] * (belief.serial < self._section)

    def is_firm(self, belief: Belief) -> bool:
        """Whether a figure that clashes with it is wrong, and not just another scenario's."""
        return belief.is_firm and (belief.serial == 0 or belief.serial > self.scenario)

    # Looking up

    def value(self, term: t.Node, kind: Kind = Kind.FIGURE) -> tuple[t.Node, Belief] | None:
        """The value that a belief gives the term or its complement."""
        if direct := _latest(self._values.get((key_of(term), kind), [])):
            return direct.sides[1], direct
        opposite = complement(term) if kind is Kind.FIGURE else None
        if opposite and (direct := _latest(self._values.get((key_of(opposite), kind), []))):
            return subtract(ONE, direct.sides[1]), direct
        return None

    def meaning(self, name: str) -> t.Node | None:
        """What the author said that a name stands for, as in `T = U + V` or `p = P(a)`."""
        belief = _latest(self._names.get(name, []))
        if belief and isinstance(belief.statement, s.Let):
            return belief.statement.meaning
        return belief.sides[0] if belief and not belief.needs else None

    def about(self, variables: Iterable[str]) -> list[Belief]:
        """The beliefs that shared variables tie to these, oldest first."""
        reached = set(variables)
        stems = list(dict.fromkeys(map(stem, sorted(reached))))
        found: dict[Belief, None] = {}
        for name in stems:
            for belief in islice(
                filter(_is_held, reversed(self._about.get(name, []))), _MOST_BELIEFS
            ):
                more = (
                    belief.variables - reached if isinstance(belief.statement, s.Given) else set()
                )
                if not more or len(reached) + len(more) <= _MOST_VARIABLES:
                    found[belief] = None
                    reached |= more
                    fresh = {stem(variable) for variable in belief.variables}.difference(stems)
                    stems += sorted(fresh)[: 3 * _MOST_VARIABLES - len(stems)]
        return sorted(found, key=lambda belief: belief.serial)

    # Scopes

    def suppose(self) -> None:
        """What is added from here on holds only to the end of the paragraph."""
        if self._supposed is None:
            self._supposed = len(self._made)

    def end_paragraph(self) -> None:
        if self._supposed is not None:
            for belief in self._made[self._supposed :]:
                self._loosen(belief)
                belief.needs = belief.needs or (belief,)
        self._supposed = None
        self.words = next(self._serials)

    def note_words(self) -> None:
        self.words = self._said = next(self._serials)

    def work_anew(self, term: t.Node) -> None:
        """A term that is worked out again after some words may be so for another case."""
        earlier = self.value(term)
        if earlier and earlier[1].serial < self._said:
            for belief in (earlier[1], *earlier[1].needs):
                belief.is_firm = False

    def change_scenario(self) -> None:
        self.scenario, self.has_results = next(self._serials), False

    @contextmanager
    def section(self, is_part: bool) -> Iterator[None]:
        """An exercise's beliefs end with it. A part's figures stay, for later parts to reuse."""
        self.end_paragraph()
        outer = self._made, self._set_aside, self._section, self.scenario
        self._made, self._set_aside, self._section = [], [], next(self._serials)
        if not is_part:
            self.change_scenario()
        yield
        self.end_paragraph()
        made = self._made
        for belief in made:
            self._loosen(belief)
            belief.is_held &= is_part and not self._set_aside  # or they clash with the stem's
        for belief in self._set_aside:
            belief.is_held = True
        self._made, self._set_aside, self._section, self.scenario = outer
        self._made += filter(_is_held, made)

    def _loosen(self, belief: Belief) -> None:
        belief.is_firm = False
        belief.is_held &= bool(belief.sides) or isinstance(belief.statement, s.Grid | s.Var | s.Let)


def _is_held(belief: Belief) -> bool:
    return belief.is_held


def _latest(beliefs: list[Belief]) -> Belief | None:
    return next(filter(_is_held, reversed(beliefs)), None)
