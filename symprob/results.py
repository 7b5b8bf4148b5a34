"""What a question gives back. Every interface is a view over these."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeAlias, get_args

from symprob import exact
from symprob.errors import SymprobError
from symprob.exact import Exact
from symprob.premises.variables import label
from symprob.source import Span
from symprob.syntax import tree as t
from symprob.syntax.printing import aligned
from symprob.syntax.statements import Statement

Verdict: TypeAlias = Literal[
    "valid", "rounded", "tested", "assumes", "undecided", "unreadable", "invalid"
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)  # from best to worst
PROVED = VERDICTS[:3]


class Result:
    kind: ClassVar[str]


@dataclass(frozen=True)
class Value(Result):
    kind = "value"

    exact: Exact
    question: t.Node | None = None


@dataclass(frozen=True)
class Bounds(Result):
    """The infimum and supremum of an answer that is left open, and what would settle it."""

    kind = "bounds"

    lower: Exact
    upper: Exact
    candidates: tuple[Exact, ...] = ()
    hint: str | None = None
    question: t.Node | None = None


Cell: TypeAlias = Any  # Exact | Bounds | None


@dataclass(frozen=True, eq=False)
class Table(Result, Mapping[Any, Any]):
    """A sympy value for each value, or tuple of values, of some variables.

    A cell is None where the question is undefined, and `Bounds` where it is left open.
    """

    kind = "table"

    variables: tuple[str, ...]
    cells: Mapping[tuple[t.Value, ...], Cell]
    question: t.Node | None = None

    def __getitem__(self, key: Any) -> Any:
        cell = self.cells[key if isinstance(key, tuple) else (key,)]
        return cell if cell is None or isinstance(cell, Bounds) else exact.to_sympy(cell)

    def __iter__(self) -> Iterator[Any]:
        return (row[0] if len(row) == 1 else row for row in self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"Table({', '.join(self.variables)}: {dict(self)})"

    @property
    def is_open(self) -> bool:
        return any(isinstance(cell, Bounds) for cell in self.cells.values())

    def labels(self, row: tuple[t.Value, ...]) -> list[str]:
        return [label(value) for value in row]

    def to_pandas(self) -> Any:
        """A DataFrame with a column for each variable, and the exact values in a column `P`."""
        import pandas

        rows = [(*row, self[row]) for row in self.cells]
        return pandas.DataFrame(rows, columns=[*self.variables, "P"])


@dataclass(frozen=True)
class Rewrite:
    """One step of a derivation. `conditions` are the assumptions that it cites.

    `title` is the rule in a textbook's words, and `also` are lesser rules that the step uses.
    """

    rule: str
    before: t.Node
    after: t.Node
    conditions: tuple[str, ...] = ()
    relation: str = "="
    title: str = ""
    also: tuple[str, ...] = ()

    @property
    def rules(self) -> tuple[str, ...]:
        return (self.rule, *self.also)

    @property
    def reason(self) -> str:
        """The words beside the step, such as `independence (B _|_ C | A)`."""
        cited = "; ".join(self.conditions).replace("(", "[").replace(")", "]")
        return (self.title or self.rule) + (f" ({cited})" if cited else "")


@dataclass(frozen=True)
class Derivation(Result):
    """Worked steps. `rows` are the table rows that an explanation draws on."""

    kind = "derivation"

    start: t.Node
    steps: tuple[Rewrite, ...]
    rows: Table | None = None

    @property
    def result(self) -> t.Node:
        return self.steps[-1].after if self.steps else self.start

    @property
    def text(self) -> str:
        return str(self.result)

    @property
    def latex(self) -> str:
        """The steps as an align* block."""
        return aligned.as_latex(self.start, self._lines)

    def __str__(self) -> str:
        return aligned.as_text(self.start, self._lines)

    @property
    def _lines(self) -> list[aligned.Line]:
        return [aligned.Line(step.relation, step.after, step.reason) for step in self.steps]


@dataclass(frozen=True)
class Expression(Derivation):
    """What `simplify` and `apply` give: a derivation of which the last side is the point."""

    kind = "expression"


@dataclass(frozen=True)
class Impossible(Result):
    """Two `.prob` models that agree on the tables, with the target's different value in each."""

    kind = "impossible"

    target: t.Node
    witness: tuple[str, str]
    where: str
    values: tuple[Exact, Exact]


@dataclass(frozen=True)
class Decision(Result):
    """The best actions and their expected utility.

    When that depends on what is not known, `ranges` says where each action wins.
    """

    kind = "decision"

    best: tuple[str, ...]
    exact: Exact | Bounds
    utilities: Mapping[str, Exact | Bounds]
    ranges: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Listing(Result):
    """An answer in lines of text, such as a model's independences. `topic` is its JSON kind."""

    kind = "listing"

    topic: str
    title: str
    lines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Notice(Result):
    """Something the user should know that is no answer. JSON leaves it to standard error."""

    kind = "notice"

    text: str


class Step:
    """Two neighbouring sides, judged. All but the verdict is worked out when first read."""

    span: Span | None
    before: t.Node  # the sides as written; an independence claim has only this one
    relation: str = ""
    after: t.Node | None = None
    verdict: Verdict

    reason: str = ""  # one phrase for a student: the rule, the values, or what was tried
    rules: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()  # the fewest that the proof needs
    needs: tuple[str, ...] = ()  # the lines that a problem would need for it to be proved
    nonzero: tuple[str, ...] = ()
    left: Exact | None = None  # the two values: the model's, or the counterexample's
    right: Exact | None = None
    where: str = ""  # the values of the variables at which they differ
    counterexample: str | None = None
    missing: tuple[str, ...] = ()
    slip: str | None = None  # the kind of mistake, which gives no answer away
    hint: str | None = None
    lengths: tuple[str, ...] = ()  # for a symbolic length, those tried


@dataclass(frozen=True)
class Check(Result):
    """A judged chain. `ends` is the step from its first side to its last, if only that fails."""

    kind = "check"

    steps: tuple[Step, ...]
    ends: Step | None = None
    notes: tuple[str, ...] = ()  # how undeclared names were read
    error: SymprobError | None = None  # why the first unreadable side is so

    @property
    def verdict(self) -> Verdict:
        verdicts = [step.verdict for step in (*self.steps, self.ends) if step]
        return max(verdicts, key=VERDICTS.index)

    @property
    def first_invalid(self) -> int | None:
        """The number, from 1, of the first wrong step."""
        return next((n for n, step in enumerate(self.steps, 1) if step.verdict == "invalid"), None)


@dataclass(frozen=True)
class Answer:
    """A statement, and what came of it."""

    statement: Statement
    result: Result | SymprobError

    @property
    def span(self) -> Span | None:
        failed = self.result.span if isinstance(self.result, SymprobError) else None
        return failed or self.statement.span


def exit_status(answers: list[Answer]) -> int:
    """1 if a claim is invalid; else 2 for an error or unreadable step; else 3 if one is open."""
    codes = {"invalid": 1, "unreadable": 2, "undecided": 3, "assumes": 3}

    def status(result: Result | SymprobError) -> int | None:
        if isinstance(result, SymprobError):
            return codes.get(result.kind, 2)
        return codes.get(result.verdict) if isinstance(result, Check) else None

    return min(filter(None, (status(answer.result) for answer in answers)), default=0)
