"""Checks a document whose premises are not all given: walks its tree, and keeps what it learns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from symprob import limits
from symprob.checking.rounding import numerals, plain_figure
from symprob.checking.steps import Written
from symprob.homework.doubts import is_rearranged
from symprob.homework.figures import is_numeric, value_of
from symprob.homework.knowledge import Belief, Knowledge
from symprob.homework.needs import pairs_in
from symprob.homework.notation import Notation
from symprob.homework.prover import Prover
from symprob.homework.steps import EQUALITIES, FAIR, Judge, OpenStep, account
from symprob.homework.tables import written_out
from symprob.homework.weighing import Fit, is_generic, premises_among
from symprob.options import Options
from symprob.premises.resolving.usage import noting_usage
from symprob.premises.store import Premises
from symprob.readers.documents.document import Break, Document, Formula, Role, Section, Skipped
from symprob.results import PROVED, Answer, Check, Notice
from symprob.session import Session
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import numeral_value
from symprob.syntax.terms import has_terms, is_term, key_of, letters_in, variables_of
from symprob.syntax.walk import find


class Exercise:
    """One exercise as it is read through. `slips` has each wrong figure so far, and its line."""

    def __init__(
        self, section: Section, knowledge: Knowledge, options: Options, skipped: list[Skipped]
    ) -> None:
        formulas = list(section.formulas(own=True))
        chains = [each.statement for each in formulas if isinstance(each.statement, s.Chain)]
        premises = [
            each.statement
            for each in formulas
            if isinstance(each.statement, s.Var | s.Param | s.Alias)
        ]
        self.notation = notation = Notation(chains, (name.name for name in find(t.Name, *premises)))
        self.settled = {id(chain): notation.settled(chain) for chain in chains}
        used = [
            s.Given(c)
            if is_numeric(c.sides[-1])
            and len(c.sides) == 2
            and not any(map(is_generic, c.sides[:1]))
            else c
            for c in self.settled.values()
        ]
        self.prover = Prover(noting_usage(Premises(), used), options)
        self.knowledge = knowledge
        self.judge = Judge(
            knowledge, self.prover, pairs_in(find(t.Probability, *self.settled.values()))
        )
        self.slips: dict[Fraction, int] = {}
        self.needs: dict[Belief, None] = {}
        self.skipped = skipped

    def read(self, formula: Formula) -> Iterator[Answer]:
        limits.checkpoint()
        statement = formula.statement
        if formula.role is Role.SUPPOSED:
            self.knowledge.suppose()
        if formula.role is Role.DENIED:
            return
        if isinstance(statement, s.Let) and formula.in_words:
            meaning = self.notation.quantity(statement.meaning, random=True)
            self.knowledge.add(Belief(s.Let(statement.name, meaning), statement.span))
            return
        if isinstance(statement, s.Chain):
            steps = self._chain(self.settled[id(statement)], formula)
        elif isinstance(statement, s.Independence):
            steps = self._independence(statement, formula)
        else:
            for premise in written_out(statement, self.settled.values()):
                yield from self._premise(premise, formula.in_words)
            return
        for step in steps:
            self.needs |= dict.fromkeys(step.taken if step.verdict == "assumes" else ())
        if steps:
            errors = (
                side.error
                for side in getattr(statement, "sides", ())
                if isinstance(side, t.Unreadable)
            )
            yield Answer(statement, Check(tuple(steps), error=next(errors, None)))

    # Premises

    def _premise(self, statement: s.Statement, in_words: bool = False) -> Iterator[Answer]:
        belief = Belief(statement, statement.span)
        related = premises_among(self.knowledge.about(belief.variables))
        if error := self.prover.refusal(statement):
            if not in_words:
                yield Answer(statement, Notice(f"This was not used as a premise. {error}"))
            return
        is_law = not isinstance(statement, s.Assume | s.Exclusive | s.Given)
        self.knowledge.set_aside(
            other
            for other in related
            if is_law and type(other.statement) is type(statement) and _same_subject(belief, other)
        )
        related = [other for other in related if other.is_held]
        if related and (
            self.prover.refusal(statement, related) or self.prover.clash([*related, belief])
        ):
            self.knowledge.set_aside(related)
        self.knowledge.add(belief)
        if in_words:
            yield Answer(statement, Notice(f"Read as a premise: {belief}"))

    def _independence(self, claim: s.Independence, formula: Formula) -> list[OpenStep]:
        premise, written = s.Assume(claim, span=claim.span), Written(claim)
        if formula.role in (Role.GIVEN, Role.RECALLED, Role.SUPPOSED):
            list(self._premise(premise))
            return []
        need = Belief(premise, claim.span).as_need()
        beliefs = premises_among(self.knowledge.about(need.variables))
        closed = self.prover.step(written, [belief for belief in beliefs if not belief.needs])
        if closed and closed.verdict in PROVED:
            return [OpenStep(written, closed.verdict, example=closed)]
        if formula.role is Role.GOAL:
            return []
        if closed is None and self.prover.refusal(premise):
            return [OpenStep(written, "undecided", "this could not be worked out")]
        by_numbers = (
            closed is not None
            and closed.verdict == "invalid"
            and closed.left is not None
            and not closed.counterexample
        )
        if closed and (
            self.prover.options.strict
            or (by_numbers and not formula.hedged and all(map(self.knowledge.is_firm, beliefs)))
        ):
            return [OpenStep(written, closed.verdict, example=closed)]
        return [OpenStep(written, "valid", "taken for granted", [self.knowledge.add(need)])]

    # Chains

    def _chain(self, chain: s.Chain, formula: Formula) -> list[OpenStep]:
        labels, links = _links(chain)
        self.judge.subject = links[0].before if links else None
        self.judge.is_scaled = t.Name("alpha") in find(t.Name, chain)
        for label in labels:
            self._define(label, chain)
        if not links:
            return []
        if not chain.checked and self._are_givens(links, formula):
            return self._givens(links, formula)
        is_claimed = formula.role in (Role.CLAIM, Role.RECALLED)
        if len(links) == 1 and (not is_claimed or _is_multiple(links[0])):
            return self._hypothesis(links[0], formula)
        steps = self._steps(links, formula.hedged or not is_claimed)
        if (
            len(steps) == 1
            and steps[0].verdict == "undecided"
            and not isinstance(steps[0], _Carried)
        ):
            if not any(map(has_terms, chain.sides)):
                self.skipped.append(
                    Skipped(
                        chain.span or chain.sides[0].span, "an equation with no probability in it"
                    )
                )
                return []
            if _is_bound(links[0]) or formula.role is Role.RECALLED:
                self._relation(links[0])
                return []
        self._conclude(steps, formula)
        return steps

    def _define(self, label: t.Node, chain: s.Chain) -> None:
        """The author's own function has the value that its chain gives it."""
        values = [
            side
            for side in chain.sides
            if not has_terms(side) and not isinstance(side, t.Unreadable)
        ]
        if values and is_term(label) and set(chain.relations) <= set(EQUALITIES):
            self.knowledge.add(Belief.that(label, values[0], label.span))

    def _are_givens(self, links: list[Written], formula: Formula) -> bool:
        """Whether it shows no working, as `P(a) = P(b) = 1/2 = 0.5` does not."""
        sides = [links[0].before, *(link.after or link.before for link in links)]
        terms = [side for side in sides if isinstance(side, t.Probability | t.Moment)]
        values = sides[len(terms) :]
        if not terms or terms != sides[: len(terms)] or not values or formula.role is Role.GOAL:
            return False
        if any(link.relation not in EQUALITIES for link in links):
            return False
        if any(
            is_rearranged(a, b)
            or variables_of(a) < variables_of(b)
            or variables_of(b) < variables_of(a)
            for a, b in pairwise(terms)
        ):
            return False
        is_told = (
            formula.role in (Role.GIVEN, Role.SUPPOSED)
            and not has_terms(values[0])
            and len(values) == 1
        )
        return is_told or all(map(_is_plain_value, values))

    def _givens(self, links: list[Written], formula: Formula) -> list[OpenStep]:
        count = sum(has_terms(link.before) for link in links)
        value = links[count - 1].after
        assert value is not None
        outcomes = [self._given(replace(link, after=value), formula) for link in links[:count]]
        if len(links) == 1:
            return [step for step in outcomes if step]
        steps = [
            OpenStep(link, "valid", "given") if step is None else _moved(step, link)
            for link, step in zip(links, outcomes, strict=False)
        ]
        return steps + self._steps(links[count:], hedged=False)

    def _given(self, fact: Written, formula: Formula) -> OpenStep | None:
        """Take a figure as given. It is a step only if what came before settles it."""
        term, value = fact.before, fact.after or fact.before
        if isinstance(value, t.Vector) and (entry := _true_entry(term, value)):
            self.knowledge.add(Belief.that(term, value, fact.span))
            return self._given(replace(fact, after=entry), formula)
        figure, knowledge, scales = value_of(value), self.knowledge, self.judge.scales
        if figure is not None and isinstance(term, t.Probability) and not 0 <= figure <= 1:
            return self._impossible(fact, figure)
        if fact.relation == "≈" and figure in (0, 1):
            return None
        if knowledge.has_results and not knowledge.about(variables_of(term)):
            knowledge.change_scenario()  # a figure for something new, after the working, starts another problem
        is_told = formula.role in (Role.GIVEN, Role.SUPPOSED)
        earlier = knowledge.value(term)
        if earlier and not earlier[1].is_result and earlier[1].serial < knowledge.paragraph:
            is_told |= (
                not earlier[1].needs and scales.compared(earlier[0], value, True) is Fit.CLASHES
            )
        if is_told or formula.hedged:
            weight = scales.weigh((term, value), is_final=True)
            if weight.fit is Fit.CLASHES and (
                formula.role is not Role.GIVEN
                or all(b.serial < knowledge.paragraph for b in weight.basis)
            ):
                self._replace(term, weight.basis)
        weight = scales.reconciled(lambda: scales.weigh((term, value), is_final=True))
        if (
            weight.fit is Fit.NEW
            or (weight.fit is Fit.AGREES and is_told)
            or (weight.fit is Fit.ROUNDS and not all(map(knowledge.is_firm, weight.basis)))
        ):
            if weight.fit is Fit.ROUNDS:
                knowledge.set_aside(b for b in weight.basis if not knowledge.is_firm(b))
            if figure in self.slips:
                return None
            belief = knowledge.add(Belief.that(term, value, fact.span))
            belief.is_firm = not formula.hedged and fact.relation == "="
            scales.given |= {figure, 1 - figure} if figure is not None and belief.is_firm else set()
            return None
        if weight.fit is Fit.AGREES and len(weight.basis) == 1 and weight.basis[0].sides:
            return None  # only said again
        scales.rounded |= {figure} if figure is not None and weight.fit is Fit.ROUNDS else set()
        step = self._unless_carried(self.judge.weighed(fact, weight))
        self._note_slip([step])
        return step

    def _impossible(self, fact: Written, figure: Fraction) -> OpenStep | None:
        """A figure above 1 may be a density or a percentage."""
        if is_generic(fact.before) or figure >= 2 or getattr(fact.before, "letter", "P") == "p":
            return None
        return self._unless_carried(
            OpenStep(
                fact,
                "invalid",
                "a probability is from 0 to 1",
                example=account(slip="no probability"),
            )
        )

    def _replace(self, term: t.Node, clashing: tuple[Belief, ...]) -> None:
        """A new scenario begins: the old figure goes, with all that was worked out from it."""
        same = [
            belief
            for belief in clashing
            if belief.sides and variables_of(belief.sides[0]) == variables_of(term)
        ]
        worked = [b for b in self.knowledge.about(variables_of(term)) if b.is_result or b.needs]
        self.knowledge.set_aside([*(same or clashing), *(b for b in worked if b.sides)])
        self.knowledge.change_scenario()

    def _hypothesis(self, link: Written, formula: Formula) -> list[OpenStep]:
        """A step that is not claimed gets a verdict only if it holds as it stands."""
        sides = link.before, link.after or link.before
        if any(isinstance(side, t.Unreadable) for side in sides):
            return []
        if all(map(is_numeric, sides)):
            step = self.judge.step(link)
            return [step] if step.verdict in PROVED or formula.role is Role.GIVEN else []
        if proved := self.judge.as_it_stands(link):
            return [proved]
        if formula.role is not Role.GOAL and any(map(has_terms, sides)):
            self._relation(link)
        return []

    def _relation(self, link: Written) -> None:
        sides = link.before, link.after or link.before
        if link.relation in ("≈", "∝"):
            return
        sides = (
            sides[::-1]
            if link.relation == "=" and is_term(sides[1]) and not is_term(sides[0])
            else sides
        )
        belief = Belief(s.Given(s.Chain(sides, (link.relation,), ("",))), link.span)
        related = premises_among(self.knowledge.about(belief.variables))
        if premises_among([belief]) and self.prover.clash([*related, belief]):
            if self.prover.clash([belief]):
                return
            self.knowledge.set_aside(related)
        self.knowledge.add(belief)

    def _steps(self, links: list[Written], hedged: bool) -> list[OpenStep]:
        # Plain arithmetic goes first, since it settles how its sides are to be read.
        done = {
            at: self.judge.step(link)
            for at, link in enumerate(links)
            if is_numeric(link.before) and is_numeric(link.after or link.before)
        }
        steps: list[OpenStep] = []
        for at, link in enumerate(links):
            ahead = done.get(at + 1)
            read = (
                replace(link, after=replace(ahead.sides[0], span=link.span))
                if ahead and at not in done
                else link
            )
            step = done.get(at) or self._step(read, steps, is_final=at == len(links) - 1)
            if step.verdict == "invalid":
                step = self._second_look(step, link, steps, hedged)
            if step.verdict == "rounded":
                self.judge.scales.rounded |= {n.value for n in numerals(step.sides[1])} - {
                    n.value for n in numerals(step.sides[0])
                }
            steps.append(_moved(step, link))
        return steps

    def _step(self, link: Written, earlier: list[OpenStep], is_final: bool) -> OpenStep:
        if isinstance(link.before, t.Unreadable) and link.relation in EQUALITIES:
            read = (step for step in reversed(earlier) if not isinstance(step.before, t.Unreadable))
            last = next(read, None)
            if last and last.relation in EQUALITIES and not isinstance(link.after, t.Unreadable):
                bridged = self.judge.step(replace(link, before=last.before), is_final)
                if bridged.verdict in FAIR:
                    return bridged
        for side in (link.after, link.before):
            if isinstance(side, t.Unreadable):
                return OpenStep(link, "unreadable", example=account(hint=str(side.error)))
        return self.judge.step(link, is_final)

    def _second_look(
        self, step: OpenStep, link: Written, earlier: list[OpenStep], hedged: bool
    ) -> OpenStep:
        """A step that fails may hold from an earlier side: before a rounding, or before a slip."""
        for last in reversed(earlier[-3:]):
            if (
                last.relation not in EQUALITIES
                or link.relation not in EQUALITIES
                or (
                    last.verdict in ("valid", "unreadable")
                    and last is earlier[-1]
                    and not is_numeric(last.sides[0])
                )
            ):
                break
            if last.verdict in ("rounded", "invalid"):
                again = self.judge.step(replace(link, before=last.sides[0]), is_final=True)
                if again.verdict in FAIR and last.verdict == "rounded":
                    return OpenStep(link, "rounded", "true but for rounding", again.basis)
                if again.verdict in FAIR:
                    again.said = "it follows from the side before the slip"
                    return again
        is_arithmetic = not any(has_terms(side) or letters_in(side) for side in step.sides)
        if is_arithmetic:
            return step
        if hedged:
            return OpenStep(
                link, "undecided", "it is said under a condition that could not be read"
            )
        if step.basis and (
            slip := next((each for each in earlier if each.verdict == "invalid"), None)
        ):
            return _carried(step, slip.span.place.line if slip.span else 0)
        return self._unless_carried(step)

    def _unless_carried(self, step: OpenStep) -> OpenStep:
        if step.verdict != "invalid":
            return step
        values = [value_of(side) for side in step.sides]
        figures = [*(number.value for side in step.sides for number in numerals(side)), *values]
        line = next((self.slips[figure] for figure in figures if figure in self.slips), None)
        return step if line is None else _carried(step, line)

    def _note_slip(self, steps: list[OpenStep]) -> bool:
        """Keep the figures that come of a slip, so that later lines may carry them forward."""
        first = next(
            (
                at
                for at, step in enumerate(steps)
                if step.verdict == "invalid" or isinstance(step, _Carried)
            ),
            None,
        )
        for step in steps[first:] if first is not None else ():
            parts = step.sides[1].entries if isinstance(step.sides[1], t.Vector) else step.sides[1:]
            for figure in filter(None, map(value_of, parts)):
                self.slips.setdefault(
                    figure, getattr(steps[first or 0], "line", 0) or _line(steps[first or 0])
                )
        return first is not None

    def _conclude(self, steps: list[OpenStep], formula: Formula) -> None:
        """Keep what the chain found its first side to be."""
        head = steps[0].sides[0]
        if self._note_slip(steps) or not isinstance(head, t.Probability | t.Moment):
            return
        run = []
        for step in steps:
            if step.relation not in EQUALITIES:
                break
            run.append(step)
        found = next((at for at, step in enumerate(run) if _is_value(step.sides[1])), None)
        for at in {found, (len(run) if found is None else found) - 1} - {None, -1}:
            assert at is not None
            self._record(head, run, at, formula)

    def _record(self, head: t.Node, run: list[OpenStep], at: int, formula: Formula) -> None:
        value, so_far = run[at].sides[1], run[: at + 1]
        if isinstance(value, t.Unreadable) or (has_terms(value) and key_of(head) == key_of(value)):
            return
        if not has_terms(value) and not is_numeric(value):
            value = next(step.sides[1] for step in reversed(run) if _is_value(step.sides[1]))
            so_far = run
        if any(number.value in self.slips for number in numerals(value)):
            self.slips |= {
                figure: max(self.slips.values())
                for step in run
                if (figure := value_of(step.sides[1]))
            }
            return
        belief = Belief.that(head, value, run[at].span)
        belief.is_result, belief.is_firm = True, not formula.hedged
        belief.needs = tuple(dict.fromkeys(need for step in so_far for need in step.taken))
        if any(step.verdict not in FAIR for step in so_far):
            belief.is_proved = not has_terms(value)
            belief.as_need()
        if is_numeric(value) and len(so_far) > 1:
            weight = self.judge.scales.reconciled(lambda: self.judge.scales.weigh((head, value)))
            if weight.fit is not Fit.NEW:
                return
        elif not has_terms(value) and self.knowledge.value(head) and len(so_far) == 1:
            return
        self.knowledge.add(belief)


class _Carried(OpenStep):
    line = 0


def _carried(step: OpenStep, line: int) -> OpenStep:
    written = Written(step.sides[0], step.relation, step.sides[1])
    carried = _Carried(written, "undecided", f"it carries forward the slip on line {line}")
    carried.line, carried.span = line, step.span
    return carried


def _line(step: OpenStep) -> int:
    return step.span.place.line if step.span else 0


def _moved(step: OpenStep, link: Written) -> OpenStep:
    step.before, step.after, step.span = link.before, link.after, link.span
    return step


def _is_value(side: t.Node) -> bool:
    return not has_terms(side) and not isinstance(side, t.Unreadable)


def _same_subject(one: Belief, other: Belief) -> bool:
    names = [
        set(getattr(belief.statement, "names", ())) or belief.variables for belief in (one, other)
    ]
    return names[0] == names[1] or (
        isinstance(one.statement, s.Network) and bool(names[0] & names[1])
    )


def _links(chain: s.Chain) -> tuple[list[t.Node], list[Written]]:
    """The sides that only name a quantity, and the steps between the others."""
    labels, links = [], []
    last, crossed = None, []
    for at, side in enumerate(chain.sides):
        crossed += chain.relations[at - 1 : at] if at else ()
        if _is_label(side, at):
            labels.append(side)
            continue
        others = [relation for relation in crossed if relation not in EQUALITIES]
        if last is not None and len(set(others)) < 2:
            links.append(
                Written(last, others[0] if others else max(crossed), side, chain.reasons[at - 1])
            )
        last, crossed = side, []
    return labels, links


def _is_label(side: t.Node, at: int) -> bool:
    if isinstance(side, t.Unreadable):
        text = side.span.passage.text if side.span else ""
        return at == 0 and not text.lstrip().startswith(("P(", "p(", "E(", "E["))
    is_own = (
        isinstance(side, t.Call)
        and is_term(side)
        and side.function not in ("pdf", "cdf", "SD", "Corr")
    )
    return is_own or (isinstance(side, t.Name) and at == 0)


def _is_plain_value(side: t.Node) -> bool:
    parts = side.entries if isinstance(side, t.Vector) else (side,)
    return all(numeral_value(part) is not None or plain_figure(part) for part in parts)


def _true_entry(term: t.Node, vector: t.Vector) -> t.Node | None:
    is_boolean = (
        isinstance(term, t.Probability)
        and len(term.query) == 1
        and isinstance(term.query[0], t.Name)
    )
    return (
        vector.entries[0] if is_boolean and len(vector.entries) == 2 and not vector.labels else None
    )


def _is_multiple(link: Written) -> bool:
    """Whether it gives one probability as so many times another, as problems do."""
    match link.before, link.after:
        case t.Probability() as term, t.Product((factor, t.Probability() as other)):
            return link.relation == "=" and is_numeric(factor) and not is_rearranged(term, other)
    return False


def _is_bound(link: Written) -> bool:
    """Whether it only bounds a term by a number, as `P(b) > 0` does."""
    sides = link.before, link.after or link.before
    return (
        link.relation not in (*EQUALITIES, "∝")
        and any(map(is_term, sides))
        and any(numeral_value(side) is not None or side == t.Name("oo") for side in sides)
    )


def check_openly(
    document: Document, session: Session, elsewhere: Callable[[Formula], Iterable[Answer] | None]
) -> Iterator[Answer]:
    """Check each formula for which `elsewhere` has no answers of its own."""
    knowledge, options, skipped, body = (
        Knowledge(),
        session.options,
        document.skipped,
        document.body,
    )

    def read(section: Section, exercise: Exercise) -> Iterator[Answer]:
        for item in section.content:
            if item is Break.PARAGRAPH:
                knowledge.end_paragraph()
            elif item is Break.SCENARIO:
                knowledge.change_scenario()
            elif isinstance(item, Formula):
                answers = elsewhere(item)
                yield from exercise.read(item) if answers is None else answers
            elif isinstance(item, Section):
                with knowledge.section(item.is_part):
                    yield from read(item, exercise) if item.is_part else whole(item)

    def whole(section: Section) -> Iterator[Answer]:
        exercise = Exercise(section, knowledge, options, skipped)
        answers = list(
            read(section, exercise)
        )  # a later step may change how an earlier one is read
        yield from answers
        if exercise.needs:
            needs = "; ".join(dict.fromkeys(map(str, exercise.needs)))
            name = f"{section.title} is right" if section.title else "Right"
            yield Answer(s.Statement(), Notice(f"{name} if: {needs}"))

    return whole(body)
