"""What an exercise has stated or taken for granted so far, and for how long each thing holds."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from itertools import count, islice

from symprob.homework.figures import is_numeric, value_of
from symprob.source import Span
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, subtract
from symprob.syntax.names import fold
from symprob.syntax.terms import complement, has_terms, key_of, subjects, variables_of
from symprob.syntax.walk import contains, find

# A step is judged under the latest beliefs about its variables, so that its cost has a bound.
_MOST_BELIEFS = 24
_MOST_VARIABLES = 7


@dataclass(eq=False)
class Belief:
    """A premise, a need, or the result of a chain. A value is kept as a `term` and its `value`.

    `needs` are those that it rests on: none if it is stated, and itself if it is one.
    `rivals` are the other ways to read the step that it was read from.
    """

    statement: s.Statement
    span: Span | None = None
    needs: tuple[Belief, ...] = ()
    is_result: bool = False
    is_proved: bool = True
    rivals: list[dict[Belief, t.Node]] = field(default_factory=list)
    serial: int = 0
    is_firm: bool = True
    is_held: bool = True

    @classmethod
    def that(cls, term: t.Node, value: t.Node, span: Span | None) -> Belief:
        return cls(s.Given(s.Chain((term, value), ("=",), ("",))), span)

    def as_need(self) -> Belief:
        self.needs = (self,)
        return self

    @property
    def sides(self) -> t.Nodes:
        statement = self.statement
        is_equation = isinstance(statement, s.Given) and statement.chain.relations == ("=",)
        return statement.chain.sides if is_equation else ()  # type: ignore[attr-defined]

    @property
    def number(self) -> Fraction | None:
        return value_of(self.sides[1]) if self.sides else None

    @property
    def line(self) -> int | None:
        return self.span.place.line if self.span else None

    @cached_property
    def variables(self) -> frozenset[str]:
        statement = self.statement
        if isinstance(statement, s.Given):
            return variables_of(statement)
        if isinstance(statement, s.Let) and statement.span is None:  # only ever written out
            return frozenset()
        if isinstance(statement, s.Grid):
            cells = " ".join(cell.text for row in statement.rows for cell in row)
            return frozenset(map(fold, re.findall(r"[^\W\d]\w*", cells))) - {"p"}
        names = find(t.Name, statement) if isinstance(statement, s.Var) else subjects(statement)
        return frozenset(fold(getattr(name, "text", str(name))) for name in names)

    def __str__(self) -> str:
        return _line(self.statement)


def _line(statement: s.Statement) -> str:
    """The statement as a line of a `.prob` file."""
    match statement:
        case s.Given(s.Chain((t.Probability(), value), ("=",)) as chain) if not variables_of(value):
            return str(chain)
        case s.Given(chain):
            return f"given {chain}"
        case s.Assume(independence):
            return f"assume {independence}"
        case s.Exclusive(events, exhaustive):
            return (
                f"assume {'partition' if exhaustive else 'exclusive'} {', '.join(map(str, events))}"
            )
        case s.Var((name,), t.Range(_, t.Node() as last) as values) if not is_numeric(last):
            each = t.Probability((t.Comparison((name, t.Name("k")), ("=",)),))
            return f"given {t.Sum((t.Index(t.Name('k'), values),), each)} = 1"
        case s.Var(names, domain):
            return f"var {', '.join(map(str, names))}" + (f" in {domain}" if domain else "")
        case s.Param(names, domain):
            return f"param {', '.join(map(str, names))} in {domain}"
        case s.Grid():
            return "the table"
        case s.Network(nodes, arrows):
            alone = [str(node) for node in nodes if not any(node in arrow for arrow in arrows)]
            return "network " + ", ".join([*(f"{a} -> {b}" for a, b in arrows), *alone])
    return " ".join(statement.span.typed.split()) if statement.span else ""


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
