"""Checks one submission against a problem."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from symprob.errors import FileError, SymprobError
from symprob.grading.likeness import mistake
from symprob.grading.roster import READABLE, Submission, is_readable
from symprob.grading.targets import Mark, Target, marks
from symprob.homework.submission import check_document, check_script
from symprob.premises.declaring.files import Access, read_source
from symprob.premises.resolving.usage import as_premise
from symprob.readers.documents import Document, Skipped, read_document
from symprob.readers.documents.document import Formula, Section
from symprob.results import Answer, Check, Notice, Step, Verdict
from symprob.session import Session
from symprob.source import Source
from symprob.syntax import statements as s
from symprob.syntax.script import read_script

_CLAIMS = (s.Chain, s.Independence, s.Malformed)


@dataclass(frozen=True)
class Problem:
    """Without a `model`, each submission's own facts and tables are its premises.

    If `secret`, a submission's questions go unanswered, since they could ask for the solution.
    """

    session: Session
    model: bool
    targets: tuple[Target, ...] = ()
    secret: bool = False

    @cached_property
    def names(self) -> frozenset[str]:
        return self.session.premises.names


@dataclass
class Marked:
    """`mistakes` has the first wrong step of each chain, by what identical mistakes share."""

    answers: list[Answer] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    mistakes: dict[str, Step] = field(default_factory=dict)
    documents: dict[str, Document] = field(default_factory=dict)

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(a.result.verdict for a in self.answers if isinstance(a.result, Check))


def failed(name: str, error: SymprobError, problem: Problem) -> Marked:
    return Marked([_refusal(name, error)], marks=[Mark()] * len(problem.targets))


def mark(submission: Submission, problem: Problem) -> Marked:
    marked = Marked()
    session = problem.session
    for file, document in _documents(submission, problem, marked).items():
        access = Access(within=Path(file).parent)
        session = Session(problem.session.premises, problem.session.options, access)
        if Path(file).suffix.lower() == ".prob":
            work = [each for each in document.statements if _is_allowed(each, problem, marked)]
            answers = list(check_script(work, session, own_premises=not problem.model))
        else:
            answers = list(
                check_document(document, session, [aim.question for aim in problem.targets])
            )
        marked.answers += answers
        marked.skipped += document.skipped
        marked.documents[file] = document
        for check in (a.result for a in answers if isinstance(a.result, Check)):
            if check.verdict == "invalid":
                step = check.ends or check.steps[(check.first_invalid or 1) - 1]
                marked.mistakes.setdefault(mistake(step, session.premises), step)
    if all(isinstance(answer.result, Notice) for answer in marked.answers):
        marked.answers.append(_refusal(submission.name, _nothing_found(submission, marked)))
    marked.marks = marks(problem.targets, marked.answers, session)
    return marked


def _documents(submission: Submission, problem: Problem, marked: Marked) -> dict[str, Document]:
    """Each file that can be read, but for those that another has included."""
    documents: dict[str, Document] = {}
    for file in submission.files:
        try:
            documents.update(_read(file, submission, problem, marked))
        except SymprobError as error:
            marked.answers.append(_refusal(file, error))
    included = {path for document in documents.values() for path in document.included}
    own = {
        file: d
        for file, d in documents.items()
        if not included or Path(file).resolve() not in included
    }
    return own or documents


def _read(
    file: str, submission: Submission, problem: Problem, marked: Marked
) -> Iterator[tuple[str, Document]]:
    path = Path(file)
    if submission.found and path.is_symlink():
        raise FileError("This is a link, which could lead to anyone's file, and was not followed.")
    if path.exists() and not is_readable(file):
        if not (path.suffix == ".pdf" and str(path.with_suffix(".tex")) in submission.files):
            marked.skipped.append(Skipped(Source("", file).whole().span, "this kind of file"))
    elif path.suffix.lower() == ".prob":
        yield file, Document(Section(content=[*map(Formula, read_script(read_source(path)))]))
    else:
        yield file, read_document(read_source(path), path.suffix, problem.names)


def _is_allowed(statement: s.Statement, problem: Problem, marked: Marked) -> bool:
    """Whether to run the statement. One that is not run is listed as skipped."""
    asks = not isinstance(statement, _CLAIMS) and as_premise(statement) is None
    refused = isinstance(statement, s.Plot) or (asks and problem.secret)
    if refused and statement.span:
        marked.skipped.append(Skipped(statement.span, "a question, which claims nothing"))
    return not refused


def _nothing_found(submission: Submission, marked: Marked) -> FileError:
    if not submission.files:
        return FileError("This folder has no files to check.")
    if not marked.documents:
        kinds = " ".join(READABLE)
        return FileError("This kind of file cannot be checked.", hint=f"Hand in one of {kinds}.")
    if any(document.statements for document in marked.documents.values()):
        hint = "Its facts were taken as given. To check them, name the problem with -m."
        return FileError("Nothing was found to check.", hint=hint)
    hint = "Write each calculation as a chain, such as P(a, b) = P(a | b) P(b) = 0.06."
    return FileError("Nothing was found to check.", hint=hint)


def _refusal(file: str, error: SymprobError) -> Answer:
    start = Source("", file).whole().span
    return Answer(s.Malformed(error, False, span=start), error)
