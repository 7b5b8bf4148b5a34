"""The ways to settle an equation or an inequality, cheapest first.

It is proved on graphs that the assumptions imply, and refuted on distributions that meet them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

from symprob import exact, limits
from symprob.algebra.proof import Identity
from symprob.algebra.shannon import Shannon
from symprob.checking.claims import Basis, Claim, Finding
from symprob.checking.drawing import Drawing
from symprob.checking.ungiven import for_want_of_numbers
from symprob.errors import LimitExceeded, OutOfTime, Undecided, Undefined
from symprob.exact import Exact
from symprob.inference import continuous
from symprob.inference.answer import Valuation
from symprob.inference.witness import Witness
from symprob.options import Effort
from symprob.premises.evaluator import Setting
from symprob.premises.independence import independences
from symprob.premises.store import Premises
from symprob.results import Bounds
from symprob.syntax import tree as t
from symprob.syntax.build import ZERO

_FIRST_DRAWS, _MORE_DRAWS = 4, 24

Method = Callable[[], Finding | None]


def determined(valuation: Valuation, side: t.Node, setting: Setting) -> Exact:
    """The side's value, which the premises must fix."""
    value = valuation.of(side, setting)
    if isinstance(value, Bounds):
        raise Undecided(f"{side} is not determined.")
    return value


class Methods:
    """Each method gives a finding, or None to hand on to the next."""

    def __init__(self, claim: Claim, valuation: Valuation) -> None:
        self.claim = claim
        self.valuation = valuation

    def finding(self) -> Finding:
        tried: list[str] = []
        for name, method in self.plan():
            try:
                tried.append(name)
                if finding := method():
                    return finding
            except OutOfTime:
                if not limits.seconds_left():
                    return Finding(None, note=f"out of time, after trying {_listed(tried)}")
            except Undecided:
                continue
        return Finding(None, note=f"neither proved nor refuted by {_listed(tried)}")

    def plan(self) -> list[tuple[str, Method]]:
        claim = self.claim
        values, solver = ("the model's numbers", self.by_tables), ("the solver", self.by_solver)
        proof, deeper = (
            ("the normal form", self.by_proof),
            ("the normal form", self.by_deeper_proof),
        )
        if any(continuous.needs_calculus(side, claim.model) for side in (claim.left, claim.right)):
            return [("calculus", self.by_calculus), proof]
        listed = all(claim.model.vocabulary.variables[name].is_finite for name in claim.variables)
        if listed and not claim.has_terms and not claim.reals:
            return [("arithmetic", self.by_tables)]
        is_full = claim.effort is Effort.FULL
        if claim.has_numbers:
            by_facts = ("the model's numbers", self.by_facts)
            return [
                values,
                proof,
                by_facts,
                deeper,
                *[solver] * (claim.effort is not Effort.QUICK or claim.relation != "="),
            ]
        algebra = [] if claim.has_terms else [("algebra", self.by_tables)]
        axioms = [] if claim.relation == "=" else [("the axioms", self.by_quick_solver)]
        if claim.effort is Effort.PROOF:
            return [proof, deeper, *algebra, *axioms]
        quick = [
            proof,
            ("the normal form", lambda: for_want_of_numbers(claim, self.identity)),
            ("small counterexamples", self.by_first_draws),
            deeper,
            *algebra,
            *axioms,
            ("small counterexamples", self.by_more_draws if is_full else self.by_first_draws),
        ]
        return quick + is_full * [
            ("the Shannon inequalities", self.by_shannon),
            ("small counterexamples", lambda: self.by_witness(self.drawing.from_joints(), False)),
            ("small counterexamples", self.by_more_draws),
            solver,
        ]

    def holds_plainly(self) -> bool:
        """Whether the claim holds by the quickest methods."""
        for method in [self.by_tables] * self.claim.has_numbers + [self.by_proof]:
            with suppress(Undecided, Undefined):
                if finding := method():
                    return bool(finding.holds)
        return False

    # By the numbers

    def by_tables(self) -> Finding | None:
        def value(side: t.Node, setting: Setting) -> Exact:
            fixed = self.valuation.fixed(side, setting)
            if fixed is None:
                raise Undecided("The tables do not fix this.")
            return fixed

        return self._by_values(value)

    def by_facts(self) -> Finding | None:
        with limits.budget(limits.seconds_left() / 2):
            return self._by_values(lambda side, at: determined(self.valuation, side, at))

    def _by_values(self, value: Callable[[t.Node, Setting], Exact]) -> Finding | None:
        finding = self.claim.tested(value, self.claim.model.vocabulary, Basis.NUMBERS)
        return None if finding.holds is None else finding

    def by_calculus(self) -> Finding | None:
        claim = self.claim
        with limits.budget(limits.seconds_left() * 0.9):
            judged = continuous.judge(claim.left, claim.relation, claim.right, claim.model)
        if judged.holds is None:
            return None
        return Finding(judged.holds, Basis.NUMBERS, judged.left, judged.right, where=judged.where)

    # By proof

    @cached_property
    def identity(self) -> Identity:
        return Identity(self.claim.left, self.claim.right, self.claim.premises)

    def by_proof(self) -> Finding | None:
        return self._proved(self.identity.by_one_assumption)

    def by_deeper_proof(self) -> Finding | None:
        return self._proved(self.identity.by_all_assumptions)

    def by_shannon(self) -> Finding | None:
        shannon = self.claim.premises.derived(shannon_of)
        if not shannon.applies:
            return None
        return self._proved(lambda: self.identity.by_all_assumptions(shannon.implies))

    def _proved(self, prove: Callable[[], bool]) -> Finding | None:
        if self.claim.relation not in ("=", "<=", ">=") or not prove():
            return None
        if self.claim.has_numbers and not self._is_defined_somewhere():
            return self.by_solver()
        return Finding(True, Basis.ASSUMPTIONS if self.identity.used_assumptions else Basis.AXIOMS)

    def _is_defined_somewhere(self) -> bool:
        """False if the facts may make a condition impossible, which a proof does not see."""
        from symprob.inference.partial import some_model

        claim, vocabulary = self.claim, self.claim.model.vocabulary
        if not claim.divisors:
            return True
        try:
            with limits.budget(limits.seconds_left() / 4):
                witness = claim.premises.derived(some_model).covering(claim.variables, vocabulary)
                source = witness.source(vocabulary)
                next(claim.cells(source.value, source.vocabulary))
        except Undefined:
            return False
        except (Undecided, LimitExceeded):
            pass
        return True

    # By counterexample

    @cached_property
    def drawing(self) -> Drawing:
        return Drawing(self.claim)

    @cached_property
    def draws(self) -> Iterable[Witness]:
        return self.drawing.from_tables()

    def by_first_draws(self) -> Finding | None:
        return self.by_witness(islice(self.draws, _FIRST_DRAWS))

    def by_more_draws(self) -> Finding | None:
        return self.by_witness(islice(self.draws, _MORE_DRAWS))

    def by_witness(self, candidates: Iterable[Witness], draw: bool = True) -> Finding | None:
        claim = self.claim
        with suppress(LimitExceeded):
            for witness in candidates:
                source = witness.source(claim.model.vocabulary)
                with suppress(Undefined):
                    finding = claim.tested(source.value, source.vocabulary, Basis.WITNESS, draw)
                    if finding.holds is False and witness.meets(claim.premises):
                        return replace(finding, witness=witness)
        return None

    def by_quick_solver(self) -> Finding | None:
        """An inequality's proof is quicker than a long search for what is not there."""
        with limits.budget(limits.seconds_left() / 4):
            return self.by_margin() or self.by_solver()

    def by_margin(self) -> Finding | None:
        """The solver cannot sum over an open domain, but the normal form may leave no sum."""
        from symprob.inference.partial import refute

        claim = self.claim
        has_sums = any(isinstance(part, t.Sum | t.Alpha) for part in claim.parts)
        margin = self.identity.margin() if has_sums and claim.relation in ("<=", ">=") else None
        if margin is None or refute(margin, claim.relation, ZERO, claim.model.only([])):
            return None
        return Finding(True, Basis.AXIOMS)

    def by_solver(self) -> Finding | None:
        from symprob.inference.partial import refute

        claim = self.claim
        witness = refute(claim.left, claim.relation, claim.right, claim.premises)
        if witness is None:
            basis = Basis.ASSUMPTIONS if claim.premises.items else Basis.AXIOMS
            return Finding(True, Basis.NUMBERS if claim.has_numbers else basis)
        source = witness.source(claim.model.vocabulary)
        if all(slot.name in witness.setting for slot in claim.slots):
            left, right = (
                source.value(side, witness.setting) for side in (claim.left, claim.right)
            )
            if not exact.holds(left, claim.relation, right) and witness.meets(claim.premises):
                return Finding(False, Basis.WITNESS, left, right, witness.setting, witness)
        return self.by_witness([witness], draw=False)


def shannon_of(premises: Premises) -> Shannon:
    return Shannon(independences(premises))


def _listed(names: list[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
