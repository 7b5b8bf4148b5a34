"""Runs statements in order: premises grow the model, and questions get answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from symprob import limits
from symprob.errors import LimitExceeded, SymprobError
from symprob.inference.decisions import first_clash
from symprob.options import Options
from symprob.premises.declaring.files import Access, inlined
from symprob.premises.declaring.statements import declare
from symprob.premises.resolving.usage import as_premise, noting_usage, restated_facts
from symprob.premises.store import Premises
from symprob.questions import ask
from symprob.results import PROVED, Answer, Check, Derivation, Notice
from symprob.syntax import statements as s
from symprob.syntax.salvage import salvaged


@dataclass
class Session:
    """A model as it grows. `premises` is replaced and never changed, so any one can be kept."""

    premises: Premises = field(default_factory=Premises)
    options: Options = field(default_factory=Options)
    access: Access = field(default_factory=Access)
    last: Derivation | None = None

    def run(self, statements: Iterable[s.Statement]) -> Iterator[Answer]:
        """Run a script, going on after an error in a question but not after one in a premise."""
        script = [as_premise(each) or each for each in inlined(statements, self.access)]
        self.premises = noting_usage(self.premises, script)
        for premises, batch in groupby(script, key=lambda each: as_premise(each) is not None):
            if not premises:
                for question in batch:
                    yield from self.answer_or_take(question)
                continue
            answers = self.assume(list(batch))
            yield from answers
            if answers and isinstance(answers[-1].result, SymprobError):
                return

    def answer(self, question: s.Statement, strict: bool = True) -> Answer:
        """Answer a question. Unless `strict`, a side that makes no sense spoils only its steps."""
        if isinstance(question, s.Malformed):
            chain = salvaged(question)
            if chain is None or (strict and len(chain.relations) < 2):
                return Answer(question, question.error)
            question, strict = chain, False
        try:
            result = ask(question, self.premises, self.options, self.last)
        except SymprobError as error:
            return Answer(question, error)
        if isinstance(result, Derivation):
            self.last = result
        if strict and isinstance(result, Check) and result.error:
            return Answer(question, result.error)
        return Answer(question, result)

    def answer_or_take(self, question: s.Statement, strict: bool = True) -> list[Answer]:
        """The answer, unless the line only gives figures, as `P(a) = 1/8 = 0.125` may."""
        answer = self.answer(question, strict)
        facts = restated_facts(question)
        if facts and isinstance(check := answer.result, Check):
            own, rest = check.steps[: len(facts)], check.steps[len(facts) :]
            is_open = any(step.verdict == "undecided" or step.counterexample for step in own)
            if is_open and all(step.verdict in PROVED for step in rest):
                self.premises = noting_usage(self.premises, facts)
                return self.assume(facts)
        return [answer]

    def assume(self, batch: list[s.Statement]) -> list[Answer]:
        """Add premises, up to the first that is refused. Gives the notices, and then the refusal.

        Consistency is checked once for the batch, so that a long model loads in linear time.
        """
        grown = self.premises.copy()
        answers, sizes = [], []
        refusal = None
        for statement in batch:
            try:
                answers += [Answer(statement, Notice(text)) for text in _declare(statement, grown)]
            except SymprobError as error:
                refusal = error
                break
            sizes.append(len(grown.items))
        if refusal is None:
            with limits.budget(limits.QUESTION_SECONDS):
                clash = first_clash(grown, len(self.premises.items))
            if clash is None:
                self.premises = grown
                return answers
            refusal, sizes = clash[1], [size for size in sizes if size <= clash[0]]
        refused = batch[len(sizes)]
        earlier = self.assume(batch[: len(sizes)]) if sizes else []
        if earlier and isinstance(earlier[-1].result, SymprobError):
            return earlier
        return [*earlier, Answer(refused, refusal.at(refused.span))]


def _declare(statement: s.Statement, premises: Premises) -> list[str]:
    if isinstance(statement, s.Malformed):
        raise statement.error
    try:
        with limits.budget(limits.QUESTION_SECONDS):
            return declare(statement, premises)
    except RecursionError:
        raise LimitExceeded("This is nested too deeply.", statement.span) from None
