"""Decides a step of a chain that has calculus in it.

An undeclared letter, as in `F(x) = x^2`, is a value that the variable can take: the step is
judged where its terms are not trivially 0, 1 or infinite.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import sympy

from symprob import exact, limits
from symprob.errors import SymprobError, Undecided, Undefined
from symprob.exact import Exact
from symprob.inference.complete import NotFixed
from symprob.inference.continuous.bounding import open_term
from symprob.inference.continuous.constants import constants
from symprob.inference.continuous.coupling import Coupling
from symprob.inference.continuous.piecewise import single_values
from symprob.inference.continuous.scope import density_of, is_calculus
from symprob.inference.continuous.symbols import value_symbol
from symprob.premises.declaring.facts import settings
from symprob.premises.evaluator import Setting
from symprob.premises.kinds import Fact
from symprob.premises.store import Premises
from symprob.premises.variables import INFINITE, Domain, label
from symprob.signs import ANY, Condition, Known, Signs, vanishes
from symprob.syntax import tree as t
from symprob.syntax.build import factors_of, numeral_value
from symprob.syntax.walk import children, find, free_slots

_SAMPLES = 12


class Judgement(NamedTuple):
    """`holds` is None if the step was neither proved nor refuted."""

    holds: bool | None
    left: Exact | None = None
    right: Exact | None = None
    where: str = ""


def judge(left: t.Node, relation: str, right: t.Node, premises: Premises) -> Judgement:
    """The step between two resolved sides; `Undefined` if they are never both defined."""
    step = Step(left, relation, right, premises)
    listed, symbols = split_slots(free_slots(left, right), premises)
    step.loose |= symbols.keys()
    found: list[Judgement] = []
    undefined = None
    with limits.interruptible():
        for setting in settings(listed, premises.vocabulary):
            try:
                found.append(step.judged({**setting, **symbols}))
            except Undefined as error:
                undefined = error
            except NotFixed:
                found.append(Judgement(None))
            if found and found[-1].holds is False:
                named = [f"{name} = {label(value)}" for name, value in setting.items()]
                return found[-1]._replace(where=", ".join(filter(None, [*named, found[-1].where])))
    if undefined and not found:
        raise undefined
    return found[0] if len(found) == 1 else Judgement(all(each.holds for each in found) or None)


def split_slots(slots: list[t.Slot], premises: Premises) -> tuple[list[t.Slot], dict[str, Any]]:
    """The slots whose values can be listed, and a symbol for each of the others."""
    domains = {s.name: premises.vocabulary.variables[str(s.variable)].domain for s in slots}
    symbols = {
        n: value_symbol(n, d is Domain.COUNTABLE) for n, d in domains.items() if d in INFINITE
    }
    return [slot for slot in slots if slot.name not in symbols], symbols


class Step:
    def __init__(self, left: t.Node, relation: str, right: t.Node, premises: Premises) -> None:
        self.sides, self.relation, self.premises = (left, right), relation, premises
        self.source = Coupling(premises, constants(premises))
        self.source.note_counts(left, right)
        stated = {name for item in premises.items for name in item.unknowns}
        names = {parameter.name for parameter in find(t.Parameter, left, right)}
        self.loose = names - stated - premises.vocabulary.parameters.keys()
        indefinite = [each for each in find(t.Integral, left, right) if each.lower is None]
        self.letter = str(indefinite[0].variable) if indefinite else None

    def judged(self, setting: Setting) -> Judgement:
        source = self.source
        cases = source.cases(lambda: self.values(setting))
        defined = [case for case in cases if not isinstance(case[0], SymprobError)]
        if not defined:
            raise cases[0][0]
        verdicts = []
        for (left, right, rank), where in defined:
            known = source.known.plus(where)
            real = {s for c in where for s in c.value.free_symbols if not s.is_integer}
            is_point = any(s.name in self.loose for s in single_values(real, known))
            verdicts.append((-1 if is_point else rank, self._compared(left, right, known), where))
        best = max(rank for rank, _, _ in verdicts)
        main = [verdict for rank, verdict, _ in verdicts if rank == best]
        refuted = next((verdict for verdict in main if verdict.holds is False), None)
        if refuted is None:
            return main[0] if len(main) == 1 else Judgement(all(v.holds for v in main) or None)
        # A formula that is right on one stretch may be meant for that stretch alone.
        bare = any(numeral_value(side) is not None for side in self.sides)
        for rank, verdict, where in verdicts:
            by_letter = any(s.name in self.loose for c in where for s in c.value.free_symbols)
            if verdict.holds is not False and by_letter and (rank == best or (bare and rank >= 0)):
                return Judgement(None)
        return refuted

    def values(self, setting: Setting) -> tuple[Any, Any, int]:
        """The two sides' values, and how far the loose letters are from making a term trivial."""
        source = self.source
        left, right = (
            exact.to_sympy(source.finished(source.value(s, setting))) for s in self.sides
        )
        rank = 2
        for term in self._loose_terms(*self.sides):
            with suppress(NotFixed):
                value = exact.to_sympy(source.value(term, setting))
                if value == 0 or value.is_infinite:
                    rank = 0
                elif value == 1 and not self._is_density(term):
                    rank = min(rank, 1)
        return left, right, rank

    def _is_density(self, term: t.Node) -> bool:
        if isinstance(term, t.Probability):
            term = factors_of(density_of(term.query, (), self.premises.vocabulary))[-1]
        return isinstance(term, t.Call) and term.function == "pdf"

    def _loose_terms(self, *nodes: t.Node) -> Iterator[t.Node]:
        for node in nodes:
            match node:
                case (
                    t.Probability()
                    | t.Moment()
                    | t.Call("pdf")
                    | t.Integral()
                    | t.Binder()
                    | t.Evaluated()
                ):
                    given = getattr(node, "given", ())
                    is_event = given and not any(map(is_equation, given))
                    for term in (node, t.Probability(given)) if is_event else (node,):
                        letters = map(str, (*find(t.Parameter, term), *free_slots(term)))
                        if not self.loose.isdisjoint(letters):
                            yield term
                case _:
                    yield from self._loose_terms(*children(node))

    def _compared(self, left: Any, right: Any, known: Known) -> Judgement:
        point = single_values(left.free_symbols | right.free_symbols, known)
        left, right = left.xreplace(point), right.xreplace(point)
        shown = (None, None) if point else (_tidy(left), _tidy(right))
        if self.letter:  # antiderivatives are alike if they differ by a constant
            x = self.source.parameter(self.letter)
            if not (left.has(x) and right.has(x)):  # the limits may only have been left off
                return Judgement(True, *shown) if left == right else Judgement(None)
            left, right = (side.diff(x) for side in (left, right))
        signs = _signs_of_difference(left, right, known, self.relation)
        verdicts = {exact.RELATIONS[self.relation](sign, 0) for sign in signs}
        if verdicts == {True}:
            return Judgement(True, *shown)
        symbols = left.free_symbols | right.free_symbols
        if not symbols:
            return Judgement(False if verdicts == {False} else None, *shown)
        if self.letter is None and not self._may_vary(left, right):
            return Judgement(None)
        found = self._refuted(left, right, known)
        return Judgement(False, *shown) if self.letter and found.holds is False else found

    def holds_throughout(self, left: Any, right: Any, known: Known) -> bool | None:
        """Whether two values are equal in the whole of a case, which may turn out to be empty."""
        if _signs_of_difference(left, right, known, "=") == {0}:
            return True
        return self._refuted(left, right, known).holds if self._may_vary(left, right) else None

    def _may_vary(self, left: Any, right: Any) -> bool:
        """False if the step may be an equation for a letter, or facts may tie its parameters."""
        loose = [{s.name for s in side.free_symbols} & self.loose for side in (left, right)]
        if any(loose) and not all(loose):
            return False
        names = {symbol.name for side in (left, right) for symbol in side.free_symbols}
        facts = [f for f in self.premises.of(Fact) if not names.isdisjoint(f.unknowns)]
        weighed = all(is_calculus(f, self.premises) or not f.variables for f in facts)
        return weighed and not self.source.fixed.unused

    def _refuted(self, left: Any, right: Any, known: Known) -> Judgement:
        symbols = left.free_symbols | right.free_symbols
        ends: list[dict[Any, Any]] = [{}]
        if found := open_term(left + sympy.Dummy() * right, self.source):
            term, gap = found
            ends = [
                {term: (gap.lower * (1 - w) + gap.upper * w)}
                for w in (sympy.Rational(k, 4) for k in (3, 1))
            ]
            symbols = (symbols | gap.lower.free_symbols | gap.upper.free_symbols) - {term}
        for point, end in ((p, e) for p in islice(known.samples(symbols), _SAMPLES) for e in ends):
            point |= {term: value.xreplace(point) for term, value in end.items()}
            with suppress(Undefined, Undecided):
                values = [exact.lowered(_at(side, point)) for side in (left, right)]
                real = all(exact.sign(value) is not None for value in values)
                if real and not exact.holds(values[0], self.relation, values[1]):
                    used = sorted(left.free_symbols | right.free_symbols, key=str)
                    where = ", ".join(f"{symbol} = {point[symbol]}" for symbol in used)
                    return Judgement(False, exact.tidy(values[0]), exact.tidy(values[1]), where)
        return Judgement(None)


def _tidy(value: Any) -> Exact:
    return exact.tidy(exact.lowered(value))


def is_equation(event: t.Node) -> bool:
    return isinstance(event, t.Outcome) or getattr(event, "relations", ()) == ("=",)


def _signs_of_difference(left: Any, right: Any, known: Known, relation: str) -> Signs:
    if left == right:
        return frozenset({0})
    difference = left - right
    if difference.has(sympy.nan, sympy.zoo):
        return ANY
    is_quick = not difference.free_symbols or difference.is_rational_function()
    signs = known.signs(difference) if is_quick or relation != "=" else ANY
    if len(signs) == 1 or 0 not in signs or not difference.free_symbols:
        return signs
    positive = {
        symbol: sympy.Dummy(symbol.name, positive=True, integer=symbol.is_integer)
        for symbol in difference.free_symbols
        if known.implies(Condition(symbol, ">"))
    }
    return frozenset({0}) if vanishes(difference.xreplace(positive)) else signs


def _at(side: Any, point: dict[Any, Any]) -> Any:
    """`xreplace` is quicker, but would put a value in for the variable of a sum too."""
    is_binding = side.has(sympy.Sum, sympy.Product, sympy.Integral)
    return side.subs(point, simultaneous=True) if is_binding else side.xreplace(point)
