"""Judges one step in an open world, where it may rest on premises that nobody wrote down."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from symprob import exact
from symprob.algebra.formal import is_identity
from symprob.checking.needs import holds_if_independent
from symprob.checking.steps import JudgedStep, PlainStep, Written, borrowed
from symprob.errors import SymprobError
from symprob.homework import doubts
from symprob.homework.figures import is_numeric, value_of
from symprob.homework.knowledge import Belief, Kind, Knowledge
from symprob.homework.matching import Match, Matcher, TooManyWays, Value, Values
from symprob.homework.needs import over_all_values, proposals
from symprob.homework.prover import Prover
from symprob.homework.readings import other_readings
from symprob.homework.weighing import Fit, Scales, Weight, is_generic, premises_among
from symprob.options import Effort
from symprob.results import PROVED, Step, Verdict
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, ZERO, numeral_value, subtract
from symprob.syntax.products import readings
from symprob.syntax.terms import (
    complement,
    has_terms,
    is_term,
    letters_in,
    terms_in,
    variables_of,
)
from symprob.syntax.walk import contains, find, rewrite

FAIR = (*PROVED, "assumes")
EQUALITIES = ("=", "≈")
_MOST_MATCHES = 6
_CLOSE = Fraction(1, 20)  # after `≈`, a figure this near is no slip
_UNWORKED = "this could not be worked out"
_NO_ACCOUNT = Step()


class OpenStep(PlainStep):
    """`basis` has the beliefs that it rests on, and `example` is the checker's own account.

    `sides` are the two as they were read.
    """

    def __init__(
        self,
        written: Written,
        verdict: Verdict,
        reason: str = "",
        basis: Iterable[Belief] = (),
        example: Step | None = None,
    ) -> None:
        self.basis = tuple(basis)
        self.taken = tuple(dict.fromkeys(need for belief in self.basis for need in belief.needs))
        unproved = [belief for belief in self.basis if not belief.is_proved]
        if verdict in PROVED and unproved:
            verdict, reason = (
                "undecided",
                f"it follows from line {unproved[0].line}, which is not proved",
            )
        super().__init__(written, "assumes" if verdict in PROVED and self.taken else verdict)
        self.sides = written.before, written.after or written.before
        self.said = reason
        self.example = example or _NO_ACCOUNT

    assumptions, nonzero, lengths = (
        borrowed("assumptions"),
        borrowed("nonzero"),
        borrowed("lengths"),
    )
    left, right, where = borrowed("left"), borrowed("right"), borrowed("where")
    counterexample, missing = borrowed("counterexample"), borrowed("missing")
    rules, slip, hint = borrowed("rules"), borrowed("slip"), borrowed("hint")

    @property
    def reason(self) -> str:  # type: ignore[override]
        return self.said or self.example.reason

    @property
    def needs(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(dict.fromkeys(map(str, self.taken))) if self.verdict == "assumes" else ()


def account(**parts: object) -> Step:
    step = Step()
    vars(step).update(parts)
    return step


class Judge:
    """`mentioned` has the pairs of events in the exercise's terms, and `subject` is the first side
    of the chain in hand."""

    def __init__(
        self, knowledge: Knowledge, prover: Prover, mentioned: Collection[Hashable]
    ) -> None:
        self.knowledge = knowledge
        self.prover = prover
        self.scales = Scales(knowledge, prover)
        self.mentioned = mentioned
        self.subject: t.Node | None = None
        self.is_scaled = False  # whether that chain has an alpha

    def step(self, written: Written, is_final: bool = False) -> OpenStep:
        """The step under its best reading. The needs of a fair step join the knowledge."""
        left, right = written.before, written.after or written.before
        steps = []
        for reading in self._readings(written):
            steps.append(step := self._judged(reading, is_final))
            if step.verdict in FAIR:
                if reading != written:
                    shown = f"read as {reading.before} {reading.relation} {reading.after}"
                    step.said = ", ".join(filter(None, (step.reason, shown)))
                break
        best = steps[-1] if steps[-1].verdict in FAIR else steps[0]
        if (
            best.verdict == "undecided"
            and written.relation == "="
            and (stray := doubts.stray_letter(left, right))
        ):
            best = OpenStep(written, "invalid", stray, example=account(slip="wrong index"))
        best.before, best.after, best.span = left, written.after, written.span
        return best

    def as_it_stands(self, written: Written) -> OpenStep | None:
        """The step, if it holds with no need and no figure."""
        if written.relation not in EQUALITIES or not all(
            map(has_terms, (written.before, written.after or ONE))
        ):
            return None
        return self._from_structure(written, self._about(written))[0]

    def _readings(self, written: Written) -> Iterator[Written]:
        parsed = list(product(readings(written.before), readings(written.after or ONE)))
        yield from (replace(written, before=left, after=right) for left, right in parsed)
        left, right = parsed[0]
        defined = [self._by_definitions(side) for side in (left, right)]
        if defined != [left, right]:
            yield replace(written, before=defined[0], after=defined[1])
        for left, relation, right in other_readings(*parsed[0], written.relation, self.is_scaled):
            yield replace(written, before=left, relation=relation, after=right)

    def _by_definitions(self, side: t.Node) -> t.Node:
        """The side with each variable that the author defined written out."""

        def meaning(node: t.Node) -> t.Node | None:
            if isinstance(node, t.Probability) and not contains(node, t.Comparison):
                return node
            found = self.knowledge.value(node, Kind.VARIABLE) if isinstance(node, t.Name) else None
            return found and found[0]

        return rewrite(side, meaning)

    def _judged(self, written: Written, is_final: bool) -> OpenStep:
        left, right = written.before, written.after or ONE
        if self.prover.options.strict:
            stated = premises_among(belief for belief in self._about(written) if not belief.needs)
            closed = self._closed(written, stated, Effort.FULL)
            unworked = self._formally(written) or OpenStep(written, "undecided", _UNWORKED)
            return OpenStep(written, closed.verdict, example=closed) if closed else unworked
        opened = has_terms(left), has_terms(right)
        if not any(opened):
            return self._calculation(written)
        if written.relation not in (*EQUALITIES, "∝"):
            return self._comparison(written)
        if all(opened):
            return self._rewriting(written)
        return self._putting_in(written, *((left, right) if opened[0] else (right, left)), is_final)

    def _about(self, written: Written) -> list[Belief]:
        return self.knowledge.about(variables_of(written.before, written.after or ONE))

    def _closed(self, written: Written, beliefs: Iterable[Belief], effort: Effort) -> Step | None:
        return self.prover.step(written, beliefs, effort, self.subject)

    # Both sides are free of terms

    def _calculation(self, written: Written) -> OpenStep:
        left, right = written.before, written.after or ONE
        letters = letters_in(left) | letters_in(right)
        is_equation = written.relation in EQUALITIES
        if contains(left, t.Vector) or contains(right, t.Vector):
            parts = [find(t.Vector, side) or [side] for side in (left, right)]
            letters = letters_in(t.Add((*parts[0], *parts[1])))
        elif is_equation and not (is_numeric(left) and is_numeric(right)):
            if proved := self._formally(written) or self._with_values_for_letters(written):
                return proved
        doubt = (
            doubts.doubt_about_letters(left, right)
            if letters
            else doubts.doubt_about_numbers(left, right)
        )
        is_sum = any(
            contains(side, (t.Integral, t.Binder, t.Evaluated, t.Call)) for side in (left, right)
        )
        closed = (
            None
            if doubt and letters and is_equation and not is_sum
            else self._closed(written, (), Effort.QUICK)
        )
        if closed is None:
            return OpenStep(written, "undecided", doubt or _UNWORKED)
        if closed.verdict != "invalid":
            return OpenStep(written, closed.verdict, example=closed)
        if doubt:
            return OpenStep(written, "undecided", doubt)
        if letters and written.relation != "=":
            return OpenStep(written, "undecided", f"nothing says how large {min(letters)} is")
        if is_equation and not self.prover.options.exact:
            if is_numeric(left) and self.scales.compared(left, right, True) is Fit.ROUNDS:
                return OpenStep(written, "rounded", "true if its figures are roundings themselves")
            if self._is_close(written, closed):
                return OpenStep(
                    written, "undecided", "the sides are close, and may rest on roundings"
                )
        return OpenStep(written, "invalid", example=closed)

    def _is_close(self, written: Written, closed: Step) -> bool:
        values = [None if v is None else exact.decimal(v) for v in (closed.left, closed.right)]
        if values[0] is None or values[1] is None or not all(v and v.is_finite() for v in values):
            return False
        gap = abs(Fraction(values[0]) / Fraction(values[1]) - 1)
        has_roundings = value_of(written.before) is None and any(
            self.scales.may_be_rounded(n) and n.value.denominator > 1
            for n in find(t.Number, written.before)
        )
        return gap <= (_CLOSE if written.relation == "≈" else _CLOSE / 2 * has_roundings)

    def _formally(self, written: Written) -> OpenStep | None:
        """By algebra alone, or with the values that are known put in."""
        sides = written.before, written.after or ONE
        if written.relation not in EQUALITIES or any(contains(side, t.Vector) for side in sides):
            return None
        tried = set()
        for kinds in ([], [Kind.FIGURE], [Kind.FORMULA], [Kind.FIGURE, Kind.FORMULA]):
            (left, used), (right, more) = (self.scales.substituted(side, kinds) for side in sides)
            with suppress(SymprobError, RecursionError):
                if (left, right) not in tried and is_identity(left, right):
                    rule = "substitute" if kinds else "algebra"
                    reason = "putting in what is known" if kinds else "algebra"
                    return OpenStep(written, "valid", reason, used + more, account(rules=(rule,)))
            tried.add((left, right))
        return None

    def _with_values_for_letters(self, written: Written) -> OpenStep | None:
        """`n p = 100 * 0.05` puts in the numbers just as a formula in terms does."""
        left, right = written.before, written.after or ONE
        gone = letters_in(left) - letters_in(right)
        if not gone or isinstance(left, t.Name) or letters_in(right) - letters_in(left):
            return None

        def admits(value: Value, earlier: Values) -> bool:
            return is_numeric(value[1]) and all(v == value[1] for k, v in earlier if k == value[0])

        matcher = Matcher(
            admits, is_unknown=lambda node: isinstance(node, t.Name) and node.name in gone
        )
        with suppress(TooManyWays):
            for match in islice(matcher.matches(left, right), _MOST_MATCHES):
                if is_identity(left, match.restored) and not letters_in(right) & gone:
                    needs = [
                        Belief.that(*each, written.span).as_need()
                        for each in dict(match.values).items()
                    ]
                    return OpenStep(written, "valid", "putting in the numbers", needs)
        return None

    # An inequality

    def _comparison(self, written: Written) -> OpenStep:
        beliefs = self._about(written)
        stated = [belief for belief in premises_among(beliefs) if not belief.needs]
        (left, used), (right, more) = (
            self.scales.substituted(side, [Kind.FIGURE])
            for side in (written.before, written.after or ONE)
        )
        if is_numeric(left) and is_numeric(right):
            closed = self._closed(replace(written, before=left, after=right), (), Effort.QUICK)
            firm = all(map(self.knowledge.is_firm, used + more)) and not any(
                map(is_generic, terms_in(written.before))
            )
            if closed and (closed.verdict in PROVED or firm):
                return OpenStep(written, closed.verdict, "the figures so far", used + more, closed)
        closed = self._closed(written, stated, Effort.QUICK)
        if closed and closed.verdict in PROVED:
            return OpenStep(written, closed.verdict, example=closed)
        if closed and closed.verdict == "invalid" and self._is_contradicted(written, stated):
            return OpenStep(written, "invalid", example=closed)
        return OpenStep(written, "undecided", "it rests on something that is not stated")

    def _is_contradicted(self, written: Written, stated: list[Belief]) -> bool:
        """Whether the relation is the wrong way round for every distribution."""
        if written.relation == "!=":
            return bool(stated) and all(map(self.knowledge.is_firm, stated))
        if not all(map(self.knowledge.is_firm, stated)) or letters_in(written.after or ONE):
            return False
        opposite = replace(written, relation=">=" if written.relation[0] == "<" else "<=")
        closed = self._closed(opposite, stated, Effort.PROOF)
        return bool(closed and closed.verdict in PROVED and has_terms(written.after or ONE))

    # Both sides have terms

    def _rewriting(self, written: Written) -> OpenStep:
        left, right = written.before, written.after or ONE
        beliefs = self._about(written)
        proved, closed = self._from_structure(written, beliefs)
        if proved := proved or self._formally(written):
            return proved
        weight = self.scales.reconciled(lambda: self._by_numbers(written))
        if weight.fit in (Fit.AGREES, Fit.ROUNDS):
            return self.weighed(written, weight)
        if weight.fit is Fit.CLASHES:
            step = self.weighed(written, weight)
            step.example = (
                closed if closed and closed.verdict == "invalid" and not step.slip else step.example
            )
            return step
        with_facts = self._from_facts(written, beliefs) or closed
        if with_facts and with_facts.verdict in PROVED:
            return OpenStep(written, with_facts.verdict, example=with_facts)
        is_refuted = closed is not None and closed.verdict == "invalid"
        factorises = closed is not None and is_refuted and _holds_if_independent(closed)
        if step := self._with_needs(written, closed, factorises) or self._partly_put_in(written):
            return step
        if (
            closed is None
            or with_facts is None
            or not is_refuted
            or with_facts.verdict != "invalid"
        ):
            return OpenStep(written, "undecided", with_facts.reason if with_facts else _UNWORKED)
        doubt = doubts.doubt_about_formulas(left, right) or self._doubt_from(beliefs, written)
        if factorises and not any(belief.number is not None for belief in beliefs):
            doubt = doubt or "it holds under some independence"
        if doubt or written.relation == "≈":
            return OpenStep(written, "undecided", doubt or "nothing says how near the sides are")
        return OpenStep(written, "invalid", example=closed)

    def _doubt_from(self, beliefs: list[Belief], written: Written) -> str | None:
        """An earlier equation in this step's variables, which the checker could not use."""
        own = variables_of(written.before, written.after or ONE)
        usable = premises_among(beliefs)
        for belief in beliefs:
            if (
                isinstance(belief.statement, s.Given)
                and belief not in usable
                and belief.variables <= own
            ):
                is_about_means = contains(belief.statement, t.Moment) and not belief.is_result
                if is_about_means or not belief.is_proved or not (belief.needs or belief.is_result):
                    if not contains(belief.statement, t.Vector):
                        return f"it may follow from line {belief.line}"
        return None

    def _from_structure(
        self, written: Written, beliefs: list[Belief]
    ) -> tuple[OpenStep | None, Step | None]:
        """The step if the stated assumptions prove it, and what the checker made of it."""
        structure = _structure(beliefs)
        if _is_beyond_checker(written) and (formal := self._formally(written)):
            return formal, None
        closed = self._closed(written, structure, Effort.QUICK)
        if (
            structure
            and closed
            and closed.verdict == "invalid"
            and contains(written.after or ONE, t.Sum)
        ):
            alone = self._closed(written, (), Effort.PROOF)  # a bare sum is then over all values
            closed = alone if alone and alone.verdict in PROVED else closed
        is_proved = closed and closed.verdict in PROVED
        return OpenStep(
            written, closed.verdict, example=closed
        ) if closed and is_proved else None, closed

    def _by_numbers(self, written: Written) -> Weight:
        left, right = written.before, written.after or ONE
        if (
            written.relation == "∝"
            or contains(right, t.Vector)
            or not self.knowledge.about(variables_of(left))
        ):
            return Weight(Fit.NEW)
        known, used = self.scales.substituted(right, [Kind.FIGURE])
        if not is_numeric(known):
            return Weight(Fit.NEW)
        weight = self.scales.weigh((left, known))
        return replace(weight, basis=(*weight.basis, *used))

    def _from_facts(self, written: Written, beliefs: list[Belief]) -> Step | None:
        """The step under the stated facts, if any of them could make a formula hold."""
        stated = [b for b in premises_among(beliefs) if not b.needs and self.knowledge.is_firm(b)]
        facts = [belief for belief in stated if isinstance(belief.statement, s.Given)]
        if _is_beyond_checker(written) or not facts:
            return None
        if any(fact.number in (None, 0, 1) for fact in facts):
            return self._closed(written, stated, Effort.FULL)
        has_figures = doubts.has_other_figures(written.before, written.after or ONE)
        return self._closed(written, stated, Effort.QUICK) if has_figures else None

    def _with_needs(
        self, written: Written, refuted: Step | None, factorises: bool
    ) -> OpenStep | None:
        left, right = written.before, written.after or ONE
        beliefs = self._about(written)
        if refuted is None or doubts.has_other_figures(left, right):
            return None
        for proposal in proposals(left, right, self.mentioned, factorises):
            needs = [Belief(statement, written.span).as_need() for statement in proposal]
            counted = [
                each
                for each in proposal
                if isinstance(each, s.Var)
                and letters_in(each.domain or ONE)
                and isinstance(each.domain, t.Range)
            ]
            claim = replace(
                written,
                before=over_all_values(left, counted),
                after=over_all_values(right, counted),
            )
            usable = [need for need in needs if need.statement not in counted]
            closed = self._closed(claim, [*_structure(beliefs), *usable], Effort.PROOF)
            if closed and closed.verdict in PROVED and not self._rules_out(usable, beliefs):
                for need in usable:
                    self.knowledge.add(need)
                step = OpenStep(written, "valid", basis=needs, example=closed)
                if (
                    refuted
                    and isinstance(proposal[0], s.Assume)
                    and len(variables_of(left, right)) < 4
                ):
                    step.example = _Hinted(closed, refuted)
                return step
        return None

    def _rules_out(self, needs: list[Belief], beliefs: list[Belief]) -> bool:
        firm = [belief for belief in premises_among(beliefs) if self.knowledge.is_firm(belief)]
        has_numbers = any(isinstance(belief.statement, s.Given | s.Grid) for belief in firm)
        return has_numbers and self.prover.clash([*firm, *needs])

    def _partly_put_in(self, written: Written) -> OpenStep | None:
        """Some terms got their values, and the rest may have been rewritten."""
        left, right = written.before, written.after or ONE
        for loosely in (False, True):
            with suppress(TooManyWays):
                matches = (m for m in self._matcher(loosely).matches(left, right) if m.values)
                for match in islice(matches, _MOST_MATCHES):
                    rest = replace(written, after=match.restored)
                    if doubts.has_other_figures(left, match.restored) or letters_in(
                        match.restored
                    ) - letters_in(left):
                        continue
                    rewritten = self._formally(rest)
                    if not rewritten:
                        rewritten, closed = self._from_structure(rest, self._about(rest))
                        rewritten = rewritten or self._with_needs(
                            rest, closed, bool(closed and _holds_if_independent(closed))
                        )
                    if rewritten and (weight := self._adopted([match], written)).fit < Fit.UNCLEAR:
                        return self.weighed(
                            written, replace(weight, basis=weight.basis + rewritten.basis)
                        )
        return None

    # One side has terms, and the other gives their values

    def _putting_in(
        self, written: Written, formula: t.Node, figures: t.Node, is_final: bool
    ) -> OpenStep:
        if written.relation == "∝":
            return OpenStep(written, "undecided", "one number is proportional to any other")
        if (figures in (ZERO, ONE) and not is_term(formula)) or (
            not is_numeric(figures) and not contains(figures, t.Vector)
        ):
            if proved := self._formally(written):
                return proved
            beliefs = self._about(written)
            is_settled = is_numeric(figures) or any(
                isinstance(b.statement, s.Distributed | s.Density) for b in beliefs
            )
            proved, closed = self._from_structure(written, beliefs) if is_settled else (None, None)
            if proved:
                return proved
            if (
                doubts.sums_over_conditions(formula, figures)
                and closed
                and closed.verdict == "invalid"
            ):
                return OpenStep(written, "invalid", example=closed)
            if (
                figures == ONE
                and contains(formula, (t.Sum, t.Add))
                and (step := self._with_needs(written, closed, False))
            ):
                return step
        worked = self.knowledge.value(formula, Kind.FORMULA) if is_term(formula) else None
        weight = self.scales.reconciled(
            lambda: self._values(written, formula, figures, is_final, worked)
        )
        if weight.fit is Fit.NEW and not weight.basis:
            return OpenStep(written, "undecided", f"{figures} is no value that {formula} can have")
        return self.weighed(written, weight)

    def _values(
        self,
        written: Written,
        formula: t.Node,
        figures: t.Node,
        is_final: bool,
        worked: tuple[t.Node, Belief] | None,
    ) -> Weight:
        """`worked` is the formula that an earlier chain found for a lone term."""
        whole = (formula, figures)
        direct = self.scales.directly(whole, is_final=is_final)
        if direct.fit in (Fit.AGREES, Fit.ROUNDS):
            return direct
        if worked and numeral_value(figures) is None and worked[1].is_proved:
            by_terms = self._term_by_term(written, worked[0], figures)
            if by_terms and by_terms.fit < Fit.UNCLEAR:
                return replace(by_terms, basis=(*by_terms.basis, worked[1]))
        by_terms = None if is_term(formula) else self._term_by_term(written, formula, figures)
        if by_terms and by_terms.fit < Fit.UNCLEAR:
            return by_terms
        weight = self.scales.weigh(whole, is_final)
        if weight.fit is not Fit.NEW or by_terms:
            return weight if weight.fit < Fit.NEW else by_terms or weight
        with suppress(TooManyWays):
            for match in islice(self._matcher(True).matches(formula, figures), _MOST_MATCHES):
                if (weight := self._adopted([match], written, is_final)).fit < Fit.UNCLEAR:
                    return weight
        return weight if weight.fit > Fit.NEW else Weight(Fit.NEW)

    def _term_by_term(self, written: Written, formula: t.Node, figures: t.Node) -> Weight | None:
        """None if the figures do not line up with the terms."""
        objections: list[Weight] = []
        try:
            lined_up = Matcher(lambda value, _: _is_possible(value)).matches(formula, figures)
            if next(lined_up, None) is None:
                return None
            matches = list(
                islice(self._matcher(False, objections).matches(formula, figures), _MOST_MATCHES)
            )
        except TooManyWays:
            return None
        for at in range(len(matches)):
            weight = self._adopted(matches[at:], written)
            if weight.fit is not Fit.CLASHES:
                return weight
            objections.insert(0, weight)
        basis = tuple(dict.fromkeys(belief for each in objections for belief in each.basis))
        return replace(objections[0], basis=(*objections[0].basis, *basis)) if objections else None

    def _matcher(self, loosely: bool, objections: list[Weight] | None = None) -> Matcher:
        def admits(value: Value, earlier: Values) -> bool:
            if not _is_possible(value):
                return False
            weight = self.scales.directly(value, earlier)
            if weight.fit is Fit.CLASHES and objections is not None:
                objections.append(weight)
            return weight.fit is not Fit.CLASHES

        return Matcher(admits, loosely)

    def _adopted(self, matches: list[Match], written: Written, is_final: bool = False) -> Weight:
        """Take the first match's values as needs, if they fit. The others are kept as rivals."""
        needs: dict[int, Belief] = {}
        basis: list[Belief] = []
        fit = Fit.AGREES
        for at, value in enumerate(matches[0].values):
            weight = self.scales.weigh(value, is_final)
            if weight.fit > Fit.NEW:
                self.knowledge.set_aside(needs.values())
                return weight
            if weight.fit is Fit.NEW:
                needs[at] = self._need(*value, written)
            basis += [needs[at]] if at in needs else weight.basis
            fit = Fit.ROUNDS if weight.fit is Fit.ROUNDS else fit
        terms = [term for term, _ in matches[0].values]
        alike = [match for match in matches if [term for term, _ in match.values] == terms]
        rivals = [{need: match.values[at][1] for at, need in needs.items()} for match in alike]
        for need in needs.values() if len(rivals) > 1 else ():
            need.rivals = rivals
        return Weight(fit, tuple(basis))

    def _need(self, term: t.Node, value: t.Node, written: Written) -> Belief:
        need = Belief.that(term, value, value.span or written.span).as_need()
        opposite = complement(term)
        known = self.knowledge.value(opposite) if opposite and isinstance(value, t.Name) else None
        if known and known[0] != value and not self.knowledge.value(value):  # so q is 1 - p
            letter = Belief.that(value, subtract(ONE, known[0]), need.span)
            letter.needs = (need, *known[1].needs)
            self.knowledge.add(letter)
        return self.knowledge.add(need)

    def weighed(self, written: Written, weight: Weight) -> OpenStep:
        if weight.fit is Fit.UNCLEAR:
            return OpenStep(written, "undecided", "it holds only if earlier figures were rounded")
        if weight.fit is not Fit.CLASHES:
            verdict: Verdict = "rounded" if weight.fit is Fit.ROUNDS else "valid"
            return OpenStep(
                written,
                verdict,
                "putting in the numbers",
                weight.basis,
                account(rules=("substitute",)),
            )
        closed = self._closed(
            written, premises_among(b for b in weight.basis if b.serial), Effort.QUICK
        )
        is_refuted = (
            closed
            and closed.verdict == "invalid"
            and closed.left is not None
            and not closed.counterexample
        )
        example = closed if is_refuted else account(slip="figures clash")
        return OpenStep(written, "invalid", _clash(weight), weight.basis, example)


class _Hinted(Step):
    """The account of a proof, with the hint for the step as it stands."""

    def __init__(self, proved: Step, refuted: Step) -> None:
        self.example, self._refuted = proved, refuted

    reason, rules = borrowed("reason"), borrowed("rules")

    @property
    def hint(self) -> str | None:  # type: ignore[override]
        return self._refuted.hint

    @property
    def missing(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._refuted.missing


def _holds_if_independent(refuted: Step) -> bool:
    instance = getattr(refuted, "example", refuted)  # at the length where it first fails
    with suppress(SymprobError):
        return isinstance(instance, JudgedStep) and holds_if_independent(instance.claim)
    return False


def _structure(beliefs: Iterable[Belief]) -> list[Belief]:
    """The stated premises that give no figures outright."""
    return [b for b in beliefs if not b.needs and not isinstance(b.statement, s.Given)]


def _is_beyond_checker(written: Written) -> bool:
    """Whether it has parts on which the checker is slow, or can say nothing."""
    sides = written.before, written.after or ONE
    is_own = any(not isinstance(term, t.Probability | t.Moment) for term in terms_in(*sides))
    return is_own or any(
        contains(side, (t.Integral, t.Limit, t.Moment, t.Binder)) for side in sides
    )


def _is_possible(value: Value) -> bool:
    """Counts such as the 30 and 44 of `30/44` are no values of probabilities."""
    part, figure = value[0], value_of(value[1])
    if not isinstance(part, t.Probability) or figure is None or is_generic(part):
        return True
    return 0 <= figure <= 1


def _clash(weight: Weight) -> str:
    if weight.about is None:
        return "figures clash"
    term, figure = weight.about
    cited = list(dict.fromkeys(weight.basis))[:3]
    said = "; ".join(
        f"{belief} (line {belief.line})" if belief.line else str(belief) for belief in cited
    )
    return f"{term} is taken to be {figure}, which clashes with {said}"
