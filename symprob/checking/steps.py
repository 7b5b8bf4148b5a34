"""One judged step. The verdict is found at once, and the account of it only when it is read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from operator import attrgetter
from typing import Any

from symprob import limits
from symprob.checking.claims import TERMS, Basis, Claim, Finding
from symprob.checking.deciding import decide
from symprob.checking.rounding import Rounding, is_near
from symprob.errors import SymprobError
from symprob.inference.answer import Valuation
from symprob.inference.decisions import speaks_of_choice
from symprob.options import Options
from symprob.premises.kinds import Graph, Independent, Premise
from symprob.premises.store import Premises
from symprob.results import Step, Verdict
from symprob.source import Span
from symprob.syntax import tree as t
from symprob.syntax.walk import contains


@dataclass(frozen=True)
class Written:
    """A step as its author gave it."""

    before: t.Node
    relation: str = ""
    after: t.Node | None = None
    stated: str = ""  # the `by` reason

    @property
    def span(self) -> Span | None:
        return (self.after and self.after.span) or self.before.span


class PlainStep(Step):
    """A step whose whole account is known at once."""

    def __init__(self, written: Written, verdict: Verdict, reason: str = "") -> None:
        self.span, self.verdict = written.span, verdict
        self.before, self.relation, self.after = written.before, written.relation, written.after
        if reason:
            self.reason = reason


def borrowed(name: str, lender: str = "example") -> Any:
    """A part of the account that is that of another step, which this one holds."""
    return property(attrgetter(f"{lender}.{name}"))


class BorrowingStep(PlainStep):
    """A step whose account is that of its `example`."""

    example: Step
    rules, assumptions = borrowed("rules"), borrowed("assumptions")
    left, right, where = borrowed("left"), borrowed("right"), borrowed("where")
    counterexample, missing = borrowed("counterexample"), borrowed("missing")
    slip, hint = borrowed("slip"), borrowed("hint")


def account(default: object) -> Callable[[Callable[[Any], object]], Any]:
    """A part of the account, worked out once, and left out if its own budget does not suffice."""

    def decorate(method: Callable[[Any], object]) -> Any:
        @wraps(method)
        def within_budget(step: JudgedStep) -> object:
            try:
                with limits.budget(step.judge.options.seconds):
                    return method(step)
            except (SymprobError, RecursionError):
                return default

        return cached_property(within_budget)

    return decorate


class Judge:
    """Judges the steps of one chain. `written` is the model before decisions were lowered."""

    def __init__(self, written: Premises, model: Premises, options: Options) -> None:
        self.written = written
        self.valuation = Valuation(model)
        self.options = options

    def step(self, written: Written, claim: Claim, unrounded: t.Node | None = None) -> JudgedStep:
        """`unrounded` is the chain's last side before any rounding."""
        with limits.budget(self.options.seconds):
            finding = decide(claim, self.valuation)
        verdict: Verdict = "valid" if finding.holds else "undecided"
        if finding.holds is False:
            with limits.budget(self.options.seconds):
                rounded = self.is_rounded(written, claim, finding, unrounded)
                if finding.witness and not rounded and not self.options.exact:
                    finding = self.rounding(written).clear_of_rounding(claim, finding)
                    rounded = bool(finding.holds)
            verdict = "rounded" if rounded else "invalid"
        return JudgedStep(written, verdict, claim, finding, self)

    def is_rounded(
        self, written: Written, claim: Claim, finding: Finding, unrounded: t.Node | None = None
    ) -> bool:
        if claim.relation not in ("=", "∝") or self.options.exact:
            return False
        values_are_known = finding.witness is None
        return self.rounding(written).explains(claim, unrounded, values_are_known)

    def rounding(self, written: Written) -> Rounding:
        return Rounding(self.valuation, self.options.digits, written.relation == "≈")


class JudgedStep(PlainStep):
    def __init__(
        self, written: Written, verdict: Verdict, claim: Claim, finding: Finding, judge: Judge
    ) -> None:
        super().__init__(written, verdict)
        self.written, self.claim, self.finding, self.judge = written, claim, finding, judge
        self.left, self.right = finding.left, finding.right
        self.reading = ""  # how an `x / y z` was read

    # A right step

    @account(None)
    def _needed(self) -> list[Premise] | None:
        from symprob.checking.needs import fewest_assumptions

        abstract = all(contains(side, TERMS) for side in (self.claim.left, self.claim.right))
        if self.verdict != "valid" or not (abstract or self.finding.basis is not Basis.NUMBERS):
            return None
        if self.finding.basis in (Basis.AXIOMS, Basis.WITNESS):
            return []
        return fewest_assumptions(self.claim)

    @account(())
    def assumptions(self) -> tuple[str, ...]:
        from symprob.checking.needs import cited

        return tuple(cited(self.claim, self._needed)) if self._needed else ()

    @account(())
    def rules(self) -> tuple[str, ...]:
        from symprob.algebra.naming import rules_between

        claim = self.claim
        if self.verdict not in ("valid", "rounded") or claim.relation not in ("=", "∝"):
            return ()
        if self._needed is None:
            return ("substitute",) if claim.has_terms else ("algebra",)
        independent = any(isinstance(item, Independent | Graph) for item in self._needed)
        named = rules_between(claim.left, claim.right, claim.model)
        spare = {"independence", "algebra"} if independent or len(named) > 1 else {"independence"}
        rules = [rule for rule in named if rule not in spare] + ["independence"] * independent
        return tuple(rules) or ("algebra",)

    @account(())
    def nonzero(self) -> tuple[str, ...]:
        divisors = self.claim.divisors if self.verdict == "valid" else ()
        return tuple(dict.fromkeys(map(str, divisors)))

    @account("")
    def reason(self) -> str:
        from symprob.algebra.rules import title_of

        if self.verdict == "invalid":
            words = self.slip or self.finding.note
        elif self.verdict != "valid":
            words = self.finding.note if self.verdict == "undecided" else "true but for rounding"
        elif self._needed is None and self.finding.basis is Basis.NUMBERS:
            words = "the model's numbers" if self.claim.has_terms else "arithmetic"
        else:
            words = ", ".join(map(title_of, self.rules))
            words = words or self.finding.note or "the axioms of probability"
            words += f" ({'; '.join(self.assumptions)})" if self.assumptions else ""
        return ", ".join(filter(None, (words, self.reading)))

    # A wrong one

    @account("")
    def where(self) -> str:
        from symprob.checking.counterexamples import where

        if self.verdict != "invalid" or self.left is None:
            return ""
        return where(self.claim, self.finding) or self.finding.where

    @account(None)
    def counterexample(self) -> str | None:
        from symprob.checking.counterexamples import counterexample

        witness = self.finding.witness if self.verdict == "invalid" else None
        return counterexample(self.claim, witness, self.judge.written) if witness else None

    @account([])
    def _missing(self) -> list[Independent]:
        from symprob.checking.needs import missing_independences

        if self.verdict != "invalid":
            return []
        return missing_independences(self.claim, with_numbers=self.finding.witness is not None)

    @account(())
    def missing(self) -> tuple[str, ...]:
        return tuple(map(str, self._missing))

    @account(None)
    def _slip(self) -> Any:
        from symprob.checking.slips import Diagnosis

        if self.verdict != "invalid" or self.claim.relation == "!=":
            return None
        if speaks_of_choice(self.judge.written):
            from symprob.checking.choices import slip_in_choice

            return slip_in_choice(self, self._is_right, self._missing)
        diagnosis = Diagnosis(self.claim, self.finding, self.judge.valuation, self._is_right)
        return diagnosis.slip(self._missing)

    def _is_right(self, edited: Claim) -> bool:
        with limits.budget(self.judge.options.seconds / 10):
            finding = decide(edited, self.judge.valuation)
            near = finding.witness is None and is_near(finding.left, finding.right)
            return bool(finding.holds) or (
                near and self.judge.is_rounded(self.written, edited, finding)
            )

    @account(None)
    def slip(self) -> str | None:
        return self._slip.name if self._slip else None

    @account(None)
    def hint(self) -> str | None:
        if self.verdict == "valid" and self.written.stated:
            return self._misnamed()
        return self._slip.hint if self._slip else None

    def _misnamed(self) -> str | None:
        from symprob.algebra.naming import fits
        from symprob.algebra.rules import rules_named, title_of

        claim, stated = self.claim, rules_named(self.written.stated)
        if not stated or not self.rules or set(stated) & set(self.rules):
            return None
        if any(fits(rule, claim.left, claim.right, claim.model) for rule in stated):
            return None
        used = " and ".join(map(title_of, self.rules))
        return f"The step is right, but it rests on {used}, not on {title_of(stated[0])}."
