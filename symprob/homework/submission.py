"""Checks a piece of homework: which of its statements are premises, and which are claims."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from symprob.errors import Inconsistent, OutOfTime, SymprobError, Undecided
from symprob.homework.exercises import Exercise, read_through
from symprob.homework.problems import Problem
from symprob.premises.declaring.files import inlined
from symprob.premises.graphs import Dag
from symprob.premises.resolving.usage import as_premise, noting_usage
from symprob.readers.documents.document import Document, Formula, Role
from symprob.results import PROVED, Answer, Check, Notice
from symprob.session import Session
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import ONE, ZERO, add


def check_document(
    document: Document, session: Session, asked: Collection[t.Node] = ()
) -> Iterator[Answer]:
    """Check each claim: by the session's premises where it answers their problem, else openly.

    `asked` is what the problem's questions ask for.
    """
    closed: list[Formula] = []
    if session.premises.statements:
        problem = Problem(session.premises, asked)
        exercises = problem.exercises_in(document.body)
        closed = [f for each in exercises for f in each.formulas(own=True) if problem.covers(f)]
    statements = [
        each.as_script for each in closed if each.role is not Role.DENIED and not each.in_words
    ]
    claim = _Claims(session, statements)
    own = set(map(id, closed))

    def read(formula: Formula, exercise: Exercise) -> list[Answer]:
        if id(formula) not in own:
            return _guarded(formula.statement, exercise.read(formula))
        if formula.role is Role.DENIED or formula.in_words:
            return []
        answers = _guarded(formula.statement, claim.check(formula.as_script))
        is_long = len(getattr(formula.statement, "sides", ())) > 2
        is_claimed = is_long or formula.role not in (Role.SUPPOSED, Role.GOAL)
        return answers if is_claimed else list(filter(_is_right, answers))

    return read_through(document, session.options, read)


def _guarded(statement: s.Statement, answers: Iterable[Answer]) -> list[Answer]:
    """A fault of ours in one chain leaves it undecided, and the student's others checked."""
    try:
        return list(answers)
    except OutOfTime:
        raise
    except SymprobError as error:
        return [Answer(statement, error)]
    except Exception as fault:
        return [Answer(statement, Undecided(f"A fault in symprob stopped this: {fault!r}."))]


def _is_right(answer: Answer) -> bool:
    return isinstance(answer.result, Check) and answer.result.verdict in PROVED


def check_script(
    statements: Iterable[s.Statement], session: Session, own_premises: bool
) -> Iterator[Answer]:
    """Check a `.prob` file. Unless it has its `own_premises`, what it assumes is a claim too."""
    work = list(inlined(statements, session.access))
    claims = _Claims(session, work)
    for statement in work:
        premise = as_premise(statement)
        if own_premises and premise:
            yield from _assumed(premise, session)
        elif own_premises:
            yield from session.answer_or_take(statement, strict=False)
        else:
            yield from _guarded(statement, claims.check(statement))


class _Claims:
    """Work for which the problem supplies every premise."""

    def __init__(self, session: Session, work: list[s.Statement]) -> None:
        self.session = session
        session.premises = noting_usage(
            session.premises, [as_premise(each) or each for each in work]
        )

    def check(self, statement: s.Statement) -> Iterator[Answer]:
        premise = as_premise(statement)
        if premise is None:
            yield self.session.answer(statement, strict=False)
        elif _only_names(premise, self.session):
            yield from _assumed(premise, self.session)
        else:
            yield from _claimed(premise, self.session)


def _assumed(premise: s.Statement, session: Session) -> Iterator[Answer]:
    for answer in session.assume([premise]):
        if isinstance(answer.result, Inconsistent) and isinstance(premise, s.Given):
            # A rounded result, stated alone, looks like a fact but was never meant as one.
            restated = session.answer(premise.chain, strict=False)
            if isinstance(restated.result, Check) and restated.result.verdict == "rounded":
                answer = restated
        yield answer


def _only_names(premise: s.Statement, session: Session) -> bool:
    """Whether the premise only introduces names, and so cannot assume an answer."""
    vocabulary = session.premises.vocabulary
    taken = {name for item in session.premises.items for name in item.unknowns}
    match premise:
        case s.Var(names) | s.Param(names):
            return not any(vocabulary.variable(str(name)) or str(name) in taken for name in names)
        case s.Alias(name) | s.Let(name):
            return not (vocabulary.variable(name) or vocabulary.owners(name) or name in taken)
    return isinstance(premise, s.Malformed)


def _claimed(premise: s.Statement, session: Session) -> Iterator[Answer]:
    match premise:
        case s.Given(claim) | s.Assume(claim):
            yield session.answer(claim, strict=False)
        case s.Network() | s.Exclusive():
            parts = [session.answer(claim, strict=False) for claim in _consequences(premise)]
            errors = [part for part in parts if isinstance(part.result, SymprobError)]
            steps = [step for p in parts if isinstance(p.result, Check) for step in p.result.steps]
            yield from errors[:1] or ([Answer(premise, Check(tuple(steps)))] if steps else [])
        case s.Grid():
            yield from _table_claim(premise, session)
        case _:
            yield Answer(
                premise, Notice("Only the problem supplies premises: this line is left out.")
            )


def _consequences(premise: s.Network | s.Exclusive) -> Iterator[s.Statement]:
    """Claims that together say what the premise says."""
    span = premise.span
    if isinstance(premise, s.Exclusive):
        overlap = add(t.Probability(pair) for pair in combinations(premise.events, 2))
        yield s.Chain((overlap, ZERO), ("=",), ("",), True, span=span)
        if premise.exhaustive:
            yield s.Chain(
                (t.Probability((t.Or(premise.events),)), ONE), ("=",), ("",), True, span=span
            )
        return
    parents = {str(node): () for node in premise.nodes} | {
        str(child): tuple(str(p) for p, c in premise.arrows if c == child)
        for _, child in premise.arrows
    }
    for claim in Dag(parents).local_independences():
        xs, ys, given = (tuple(map(t.Name, names)) for names in claim)
        yield s.Independence((xs, ys), given, span=span)


def _table_claim(grid: s.Grid, session: Session) -> Iterator[Answer]:
    """A table is a claim for each entry. Only one with a wrong entry gives a record."""
    from symprob.premises.declaring.table_claims import as_claims

    try:
        answers = [session.answer(claim, strict=False) for claim in as_claims(grid)]
    except SymprobError as error:
        yield Answer(grid, Notice(f"This table was not checked. {error}"))
        return
    steps = [step for a in answers if isinstance(a.result, Check) for step in a.result.steps]
    if any(step.verdict == "invalid" for step in steps):
        yield Answer(grid, Check(tuple(steps)))
