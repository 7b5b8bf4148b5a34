"""Reads through a document's exercises, each with what it has stated or taken for granted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from symprob import limits
from symprob.checking.steps import Written
from symprob.errors import SymprobError
from symprob.homework import chains, givens
from symprob.homework.beliefs import Belief, premises_among
from symprob.homework.doubts import is_rearranged
from symprob.homework.figures import is_numeric
from symprob.homework.judging import judged, wrong_index
from symprob.homework.knowledge import Knowledge
from symprob.homework.needs import mentions
from symprob.homework.notation import Notation
from symprob.homework.prover import Prover
from symprob.homework.rewriting import as_stated
from symprob.homework.slips import Slips
from symprob.homework.steps import EQUALITIES, UNWORKED, Link, OpenStep, is_proved, is_refuted
from symprob.homework.tables import written_out
from symprob.homework.world import World
from symprob.options import Options
from symprob.premises.resolving.usage import noting_usage
from symprob.premises.store import Premises
from symprob.readers.documents.document import Break, Document, Formula, Role, Section, Skipped
from symprob.results import Answer, Check, Notice
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import numeral_value
from symprob.syntax.terms import has_terms, is_generic, is_term
from symprob.syntax.walk import find

Reading = Callable[[Formula, "Exercise"], Iterable[Answer]]


def read_through(document: Document, options: Options, read: Reading) -> Iterator[Answer]:
    """What `read` makes of each formula, and after each exercise what it takes for granted."""
    knowledge = Knowledge()

    def contents(section: Section, exercise: Exercise) -> Iterator[Answer]:
        for item in section.content:
            limits.checkpoint()
            if isinstance(item, Formula):
                yield from read(item, exercise)
            elif isinstance(item, Section):
                with knowledge.section(item.is_part):
                    yield from contents(item, exercise) if item.is_part else whole(item)
            elif item is Break.PARAGRAPH:
                knowledge.end_paragraph()
            elif item is Break.SCENARIO:
                knowledge.change_scenario()
            else:
                knowledge.note_words()

    def whole(section: Section) -> Iterator[Answer]:
        exercise = Exercise(section, knowledge, options, document.skipped)
        # None is handed on before the end, as a later step may change how an earlier one is read.
        yield from list(contents(section, exercise))
        if exercise.needs:
            needs = "; ".join(dict.fromkeys(map(str, exercise.needs)))
            name = f"{section.title}: right" if section.title else "Right"
            yield Answer(s.Statement(), Notice(f"{name} if {needs}"))

    return whole(document.body)


class Exercise:
    """`needs` has all that its steps took for granted. What it cannot check joins `skipped`."""

    def __init__(
        self, section: Section, knowledge: Knowledge, options: Options, skipped: list[Skipped]
    ) -> None:
        statements = [each.statement for each in section.formulas(own=True)]
        written = [each for each in statements if isinstance(each, s.Chain)]
        declared = [each for each in statements if isinstance(each, s.Var | s.Param | s.Alias)]
        self.notation = Notation(written, (name.name for name in find(t.Name, *declared)))
        self.settled = {id(chain): self.notation.settled(chain) for chain in written}
        base = noting_usage(Premises(), map(_as_used, self.settled.values()))
        mentioned = mentions(find(t.Probability, *self.settled.values()))
        self.world = World(knowledge, Prover(base, options), mentioned)
        self.slips = Slips()
        self.needs: dict[Belief, None] = {}
        self.skipped = skipped

    def read(self, formula: Formula) -> Iterator[Answer]:
        statement = formula.statement
        if formula.role is Role.SUPPOSED:
            self.world.knowledge.suppose()
        if formula.role is Role.DENIED:
            return
        if isinstance(statement, s.Chain):
            steps = self._chain(self.settled[id(statement)], formula)
        elif isinstance(statement, s.Independence):
            steps = self._independence(statement, formula)
        else:
            yield from self._premise(statement, formula.in_words)
            return
        for step in steps:
            self.needs |= dict.fromkeys(step.taken if step.verdict == "assumes" else ())
        if steps:
            errors = (side.error for side in find(t.Unreadable, statement))
            yield Answer(statement, Check(tuple(steps), error=next(errors, None)))

    def _premise(self, statement: s.Statement, in_words: bool) -> Iterator[Answer]:
        if isinstance(statement, s.Let) and in_words:
            meaning = self.notation.quantity(statement.meaning, random=True)
            self.world.knowledge.add(Belief(s.Let(statement.name, meaning), statement.span))
            return
        for premise in written_out(statement, self.settled.values()):
            taken = givens.take_premise(self.world, premise)
            if isinstance(taken, SymprobError) and not in_words:
                yield Answer(statement, Notice(f"This was not used as a premise. {taken}"))
            elif isinstance(taken, Belief) and in_words:
                yield Answer(statement, Notice(f"Read as a premise: {taken}"))

    def _independence(self, claim: s.Independence, formula: Formula) -> list[OpenStep]:
        world, premise, written = self.world, s.Assume(claim, span=claim.span), Written(claim)
        if formula.role in (Role.GIVEN, Role.RECALLED, Role.SUPPOSED):
            givens.take_premise(world, premise)
            return []
        need = Belief(premise, claim.span).as_need()
        beliefs = premises_among(world.knowledge.about(need.variables))
        closed = world.prover.step(written, [belief for belief in beliefs if not belief.needs])
        by_numbers = (
            closed and is_refuted(closed) and closed.left is not None and not closed.counterexample
        )
        is_wrong = by_numbers and not formula.hedged and all(map(world.knowledge.is_firm, beliefs))
        if formula.role is Role.GOAL and not is_proved(closed):
            return []
        if closed and (is_proved(closed) or is_wrong or world.options.strict):
            return [OpenStep.like(written, closed)]
        if closed is None and world.prover.refusal(premise):
            return [OpenStep(written, "undecided", UNWORKED)]
        return [OpenStep(written, "valid", "taken for granted", [world.knowledge.add(need)])]

    def _chain(self, chain: s.Chain, formula: Formula) -> list[OpenStep]:
        world = self.world
        self._define_labels(chain)
        world.chain = links = chains.links_of(chain)
        if not links:
            return []
        if not chain.checked and (
            count := givens.count_givens(links, formula.role, world.options.strict)
        ):
            return self._givens(links, count, formula)
        world.knowledge.work_anew(links[0].before)
        is_claimed = formula.role in (Role.CLAIM, Role.RECALLED, Role.IMAGINED)
        if len(links) == 1 and (not is_claimed or _gives_a_multiple(links[0])):
            return self._hypothesis(links[0], formula.role)
        steps = chains.judged_in_turn(world, self.slips, links, formula.hedged or not is_claimed)
        if len(steps) == 1 and steps[0].verdict == "undecided" and not steps[0].slip_line:
            if chain.span and not any(map(has_terms, chain.sides)):
                self.skipped.append(Skipped(chain.span, "an equation with no probability in it"))
                return []
            if formula.role is Role.RECALLED or _gives_a_bound(links[0]):
                givens.take_relation(world, links[0])
                return []
        chains.conclude(world, self.slips, steps, formula.hedged)
        return steps

    def _define_labels(self, chain: s.Chain) -> None:
        """The author's own function has the value that its chain gives it."""
        value = next(filter(chains.is_value, chain.sides), None)
        for label in filter(chains.is_label, chain.sides):
            if value and set(chain.relations) <= set(EQUALITIES):
                self.world.knowledge.add(Belief.that(label, value, label.span))

    def _givens(self, links: list[Link], count: int, formula: Formula) -> list[OpenStep]:
        value, steps = links[count - 1].after, []
        for link in links[:count]:
            step = givens.take_figure(
                self.world, self.slips, link.between(link.before, value), formula
            )
            if step or len(links) > 1:
                is_taken = formula.role not in givens.TOLD and is_term(link.after)
                taken = (Belief.that(side, value, link.span).as_need() for side in link.sides)
                given = OpenStep(link, "valid", "given", taken if is_taken else ())
                steps.append((step or given).shown_as(link))
        return steps + chains.judged_in_turn(self.world, self.slips, links[count:], hedged=False)

    def _hypothesis(self, link: Link, role: Role) -> list[OpenStep]:
        """A step that is not claimed gets a verdict only if it holds as it stands."""
        if any(isinstance(side, t.Unreadable) for side in link.sides):
            return []
        if role is not Role.SUPPOSED and (slip := wrong_index(link)):
            return [slip]
        if all(map(is_numeric, link.sides)):
            step = judged(self.world, link)
            return [step] if is_proved(step) or role is Role.GIVEN else []
        is_formula = link.is_equation and all(map(has_terms, link.sides))
        proved, _ = as_stated(self.world, link) if is_formula else (None, None)
        if proved and is_proved(proved):
            return [proved]
        if role is not Role.GOAL and any(map(has_terms, link.sides)):
            givens.take_relation(self.world, link)
        return []


def _as_used(chain: s.Chain) -> s.Statement:
    """A figure for a term makes events of its names, as a fact in a script does."""
    is_fact = (
        len(chain.sides) == 2 and is_numeric(chain.sides[1]) and not is_generic(chain.sides[0])
    )
    return s.Given(chain) if is_fact else s.Chain(chain.sides, chain.relations, chain.reasons, True)


def _gives_a_multiple(link: Link) -> bool:
    """Whether it gives one probability as so many times another, as problems do."""
    match link.sides:
        case t.Probability() as term, t.Product((factor, t.Probability() as other)):
            return link.relation == "=" and is_numeric(factor) and not is_rearranged(term, other)
    return False


def _gives_a_bound(link: Link) -> bool:
    """Whether it only bounds a term by a number, as `P(b) > 0` does."""
    is_number = (numeral_value(side) is not None or side == t.Name("oo") for side in link.sides)
    is_inequality = not link.is_equation and link.relation != "∝"
    return is_inequality and any(map(is_term, link.sides)) and any(is_number)
