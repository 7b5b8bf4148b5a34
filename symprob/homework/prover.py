"""Puts a question to the checker, with some of an exercise's beliefs as its premises."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from symprob import exact, limits
from symprob.checking.chains import CONTEXT
from symprob.checking.steps import Written
from symprob.errors import OutOfTime, SymprobError
from symprob.homework.beliefs import Belief
from symprob.inference.answer import Valuation
from symprob.inference.consistency import is_inconsistent
from symprob.options import Effort, Options
from symprob.premises.declaring.instances import instantiated
from symprob.premises.declaring.statements import declare
from symprob.premises.resolving.scope import Purpose
from symprob.premises.resolving.sides import resolve_sides
from symprob.premises.resolving.usage import noting_usage
from symprob.premises.store import Premises
from symprob.questions import ask
from symprob.results import Bounds, Check, Step
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE
from symprob.syntax.terms import has_alpha
from symprob.syntax.walk import contains, find, free_slots

# Most open steps are put to the checker several times, so each try gets a share of the budget.
_SHARE = 1 / 8


class Prover:
    """`base` has no premises, and knows which names the exercise uses as events."""

    def __init__(self, base: Premises, options: Options) -> None:
        self.base = base
        self.options = options
        self.seconds = options.seconds * (1 if options.strict else _SHARE)
        self.timeouts = 0
        self._built: dict[tuple[s.Statement, ...], tuple[Premises, int]] = {}

    def premises(self, beliefs: Iterable[Belief]) -> Premises:
        """A model of the beliefs, without any that cannot be declared."""
        statements = tuple(belief.statement for belief in beliefs)
        if statements not in self._built:
            built = self._declared(statements)
            self._built = {statements: built} | (self._built if len(self._built) < 32 else {})
        model, timeouts = self._built[statements]
        self.timeouts += timeouts  # a premise that was left out may be the one that saves a step
        return model

    def _declared(self, statements: Sequence[s.Statement]) -> tuple[Premises, int]:
        """The model, and how many of the statements ran out of time."""
        model, timeouts = noting_usage(self.base, statements).copy(), 0
        for statement in sorted(statements, key=lambda each: isinstance(each, s.Given)):
            try:
                with limits.budget(self.seconds):
                    declare(statement, model)
            except SymprobError as error:
                timeouts += isinstance(error, OutOfTime)
        return model, timeouts

    def refusal(
        self, statement: s.Statement, beliefs: Iterable[Belief] = ()
    ) -> SymprobError | None:
        """Why the statement cannot be a premise, if it cannot."""
        try:
            with limits.budget(self.options.seconds):
                declare(statement, noting_usage(self.premises(beliefs), [statement]).copy())
        except SymprobError as error:
            return error
        return None

    def clash(self, beliefs: Sequence[Belief]) -> bool:
        """Whether it is proved that no distribution meets them all."""
        with suppress(SymprobError), limits.budget(self.seconds):
            return is_inconsistent(self.premises(beliefs))
        return False

    def step(
        self,
        written: Written,
        beliefs: Sequence[Belief] = (),
        effort: Effort = Effort.QUICK,
        subject: t.Node | None = None,
    ) -> Step | None:
        """The step as judged under these alone. `subject` is the first side of its chain."""
        claim: s.Statement
        if written.after is None and isinstance(written.before, s.Independence):
            claim = written.before
        else:
            sides: t.Nodes = (written.before, written.after or ONE)
            relations: tuple[str, ...] = (written.relation,)
            if subject and subject is not written.before and _needs_subject(written):
                sides, relations = (subject, *sides), (CONTEXT, *relations)
            claim = s.Chain(sides, relations, (written.stated,) * len(relations), True)
        options = replace(self.options, seconds=self.seconds, effort=effort)
        started, modules = time.monotonic(), len(sys.modules)
        try:
            with limits.budget(2 * self.seconds):
                check = ask(claim, noting_usage(self.premises(beliefs), [claim]), options)
        except SymprobError:
            check = None
        is_settled = isinstance(check, Check) and check.steps[-1].verdict != "undecided"
        if not is_settled and time.monotonic() - started > self.seconds:
            if len(sys.modules) > modules:  # the time went on loading sympy
                return self.step(written, beliefs, effort, subject)
            self.timeouts += 1
        step = check.steps[-1] if isinstance(check, Check) else None
        return step if step and step.verdict != "unreadable" else None

    def range_of(self, side: t.Node, beliefs: Iterable[Belief]) -> tuple[Fraction, Fraction] | None:
        """The least and the most that a side can be, if both are rational."""
        try:
            with limits.budget(self.seconds):
                fact = s.stating(side, "=", ONE)  # which makes its names events
                model = noting_usage(self.premises(beliefs), [fact])
                written, premises = instantiated(side, model)
                sides = resolve_sides((written, ONE), premises, Purpose.CLAIM)
                resolved = sides.only_readings()[0]
                value = None if free_slots(resolved) else Valuation(sides.premises).of(resolved)
        except (SymprobError, RecursionError):
            return None
        ends = (value.lower, value.upper) if isinstance(value, Bounds) else (value, value)
        rational = [Fraction(end) for end in ends if end is not None and exact.is_rational(end)]
        return (rational[0], rational[1]) if len(rational) == 2 else None


def _needs_subject(written: Written) -> bool:
    sides = [side for side in (written.before, written.after) if side]
    is_scaled = has_alpha(*sides) or any(contains(x, t.Vector) for x in sides)
    return written.relation == "∝" or (is_scaled and bool(find(t.Probability, *sides)))
