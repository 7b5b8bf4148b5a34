"""The questions of a problem file, and how a submission did on each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from symprob.grading.likeness import canonical, events, listed, meanings
from symprob.homework.steps import OpenStep
from symprob.premises.declaring.files import read_source
from symprob.premises.resolving.usage import as_premise
from symprob.premises.store import Premises
from symprob.results import VERDICTS, Answer, Check, Verdict
from symprob.session import Session
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.keywords import DECISION_FUNCTIONS
from symprob.syntax.script import read_script
from symprob.syntax.walk import find, variables_in, walk

Grade: TypeAlias = Literal["right", "wrong", "unclear", "none"]
_EQUALITIES = ("=", "≈")


@dataclass(frozen=True)
class Target:
    """A question. Its `subject` is what an answer starts from, resolved."""

    question: s.Statement
    subject: t.Node

    @property
    def text(self) -> str:
        return " ".join(self.question.span.typed.split()) if self.question.span else ""


@dataclass(frozen=True)
class Mark:
    """`work` has the numbers of the answers that lead to the question's, its own included."""

    final: Grade = "none"
    steps: Grade = "none"
    work: tuple[int, ...] = ()

    @property
    def answered(self) -> bool:
        return self.final != "none"


class _Attempt(NamedTuple):
    """A run of equal sides that starts from a target's subject."""

    number: int  # of the answer that it is in
    written: t.Nodes
    resolved: t.Nodes
    check: Check


def questions(models: Iterable[str]) -> Iterator[s.Statement]:
    for path in map(Path, models):
        if path.suffix.lower() == ".prob":
            script = read_script(read_source(path))
            yield from (each for each in script if as_premise(each) is None)


def target(question: s.Statement, premises: Premises) -> Target | None:
    """The question as a target, or None if no chain could answer it."""
    match question:
        case s.Evaluate(subject) | s.Simplify(subject) | s.Derive(subject):
            return Target(question, meanings((subject, subject), premises)[0])
        case s.Explain(subject) if not isinstance(subject, s.Best):
            return Target(question, meanings((subject, subject), premises)[0])
        case s.Chain(sides):
            return Target(question, meanings(sides, premises)[0])
        case s.Independence():
            return Target(question, meanings((_joint(question),) * 2, premises)[0])
    return None


def marks(targets: Sequence[Target], answers: Sequence[Answer], session: Session) -> list[Mark]:
    """Working counts towards the next question attempted.

    What follows the last attempt counts towards it, unless it could be for a question left out.
    """
    checks = {n: a for n, a in enumerate(answers) if targets and _answers_problem(a)}
    runs = [run for n, answer in checks.items() for run in _runs(n, answer, session.premises)]
    attempts = [[each for run in runs if (each := _from(aim, run))] for aim in targets]
    owned = sorted({attempt.number for found in attempts for attempt in found})
    last = max(owned) if owned and all(attempts) else -1
    owner = {n: next((m for m in owned if m >= n), last) for n in checks}
    result = []
    for aim, found in zip(targets, attempts, strict=True):
        own = {attempt.number for attempt in found}
        work = tuple(number for number in checks if owner[number] in own)
        steps = _grade(filter(None, (_as_working(checks[n], n in own) for n in work)))
        result.append(Mark(_final(aim, found, session), steps, work))
    return result


def _answers_problem(answer: Answer) -> bool:
    """Whether it is a chain that the problem's premises judged, and not another exercise's."""
    check = answer.result
    return isinstance(check, Check) and not any(isinstance(x, OpenStep) for x in check.steps)


def _grade(verdicts: Iterable[Verdict]) -> Grade:
    match max(verdicts, key=VERDICTS.index, default=None):
        case None:
            return "none"
        case "invalid":
            return "wrong"
        case "assumes" | "undecided" | "unreadable":
            return "unclear"
    return "right"


def _as_working(answer: Answer, is_final: bool) -> Verdict | None:
    """Its verdict as a step. A bare figure shows no working, though a wrong one spoils the rest."""
    verdict = answer.result.verdict if isinstance(answer.result, Check) else None
    spoils = verdict == "invalid" and not is_final
    return verdict if spoils or not _is_bare(answer.statement) else None


def _is_bare(statement: s.Statement) -> bool:
    """Whether it only states a result, as `P(a | b) = 0.3` does."""
    if not isinstance(statement, s.Chain) or len(statement.sides) > 2:
        return False
    figure = statement.sides[1]
    parts = figure.entries if isinstance(figure, t.Vector) else (figure,)
    fractions = (
        (part.numerator, part.denominator) if isinstance(part, t.Quotient) else (part,)
        for part in parts
    )
    return all(isinstance(number, t.Number) for fraction in fractions for number in fraction)


def _joint(claim: s.Independence) -> t.Node:
    return t.Probability(sum(claim.groups, ()), claim.given)


def _runs(number: int, answer: Answer, premises: Premises) -> Iterator[_Attempt]:
    statement, check = answer.statement, answer.result
    if not isinstance(check, Check):
        return
    if isinstance(statement, s.Independence):
        yield _Attempt(number, (), meanings((_joint(statement),) * 2, premises), check)
    elif isinstance(statement, s.Chain):
        resolved = meanings(statement.sides, premises)
        if statement.relations == ("!=",) and statement.checked:  # an independence denied
            yield _Attempt(number, (), resolved, check)
        cuts = [n + 1 for n, sign in enumerate(statement.relations) if sign not in ("=", "≈", "∝")]
        for first, end in zip([0, *cuts], [*cuts, len(resolved)], strict=True):
            steps = Check(check.steps[first : end - 1])
            yield _Attempt(number, statement.sides[first:end], resolved[first:end], steps)


def _from(aim: Target, run: _Attempt) -> _Attempt | None:
    """The run, if it starts from the target's subject or, read backwards, ends in it."""
    if isinstance(aim.question, s.Independence) == bool(run.written):
        return None
    if len(run.resolved) > 1 and _answers(run.resolved[0], aim.subject):
        return run
    if isinstance(aim.question, s.Chain) and _answers(run.resolved[-1], aim.subject):
        return run._replace(written=run.written[::-1], resolved=run.resolved[::-1])
    return None


def _answers(side: t.Node, subject: t.Node) -> bool:
    """Whether the side is the subject, or a table that has it, or one entry of its table."""
    if not (isinstance(side, t.Probability) and isinstance(subject, t.Probability)):
        return canonical(side) == canonical(subject)
    ranging = {o.variable for o in find(t.Outcome, side, subject) if isinstance(o.value, t.Slot)}

    def loosened(term: t.Probability) -> list[str]:
        parts = events(term.query)
        return sorted(
            e.variable if isinstance(e, t.Outcome) and e.variable in ranging else canonical(e)
            for e in parts
        )

    return listed(side.given) == listed(subject.given) and loosened(side) == loosened(subject)


def _final(aim: Target, attempts: list[_Attempt], session: Session) -> Grade:
    """The last word on each entry of the answer counts, judged straight against the question."""
    if isinstance(aim.question, s.Independence):
        return _grade(attempt.check.verdict for attempt in attempts[-1:])
    latest = {canonical(a.resolved[0]): a for a in attempts if _concludes(aim, a, session.premises)}
    if not _cover(aim, list(latest.values()), session.premises):
        return "none"
    return _grade(_verdict(attempt, session) for attempt in latest.values())


def _concludes(aim: Target, attempt: _Attempt, premises: Premises) -> bool:
    """Whether the attempt's last side has the form that the question asks for."""
    last = attempt.resolved[-1]
    match aim.question:
        case s.Chain(sides):
            return canonical(last) == canonical(meanings(sides, premises)[-1])
        case s.Derive(_, tables):
            allowed = {_shape(meanings((table, table), premises)[0]) for table in tables}
            return {_shape(term) for term in find(t.Probability, last)} <= allowed
        case s.Simplify():
            return True
    return not any(
        isinstance(node, t.Probability | t.Moment)
        or (isinstance(node, t.Call) and node.function in DECISION_FUNCTIONS)
        for node in walk(attempt.written[-1])
    )


def _shape(term: t.Node) -> tuple[frozenset[str], ...]:
    sides = (term.query, term.given) if isinstance(term, t.Probability) else ()
    return tuple(frozenset(variables_in(*side)) for side in sides)


def _cover(aim: Target, attempts: list[_Attempt], premises: Premises) -> bool:
    """Whether the attempts give the whole table asked for. Of two entries, one is enough."""

    def entries(term: t.Node) -> int:
        query = events(term.query) if isinstance(term, t.Probability) else ()
        ranging = [e for e in query if isinstance(e, t.Outcome) and isinstance(e.value, t.Slot)]
        known = (premises.vocabulary.variables.get(event.variable) for event in ranging)
        return prod(max(1, len(variable.values)) for variable in known if variable)

    wanted = entries(aim.subject)
    return sum(entries(a.resolved[0]) for a in attempts) >= (1 if wanted == 2 else wanted)


def _verdict(attempt: _Attempt, session: Session) -> Verdict:
    """Right steps may carry a rounding further than the ends alone would allow."""
    steps = attempt.check.steps
    if _grade(s.verdict for s in steps) == "right" and all(
        s.relation in _EQUALITIES for s in steps
    ):
        return attempt.check.verdict
    ends = s.Chain((attempt.written[0], attempt.written[-1]), ("=",), ("",), True)
    direct = session.answer(ends, strict=False).result
    return direct.verdict if isinstance(direct, Check) else "undecided"
