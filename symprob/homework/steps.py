"""A step of open work, as written and as judged."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from symprob.checking.steps import BorrowingStep, Written, borrowed
from symprob.homework.beliefs import Belief
from symprob.results import PROVED, Step, Verdict
from symprob.syntax import tree as t

FAIR = (*PROVED, "assumes")
EQUALITIES = ("=", "≈")
UNWORKED = "this could not be worked out"


@dataclass(frozen=True)
class Link(Written):
    """Two neighbouring sides of a chain."""

    after: t.Node = t.Dots()  # noqa: RUF009

    @property
    def sides(self) -> tuple[t.Node, t.Node]:
        return self.before, self.after

    @property
    def is_equation(self) -> bool:
        return self.relation in EQUALITIES

    def between(self, before: t.Node, after: t.Node) -> Link:
        return replace(self, before=before, after=after)


class OpenStep(BorrowingStep):
    """A proof that rests on a need makes it `assumes`.

    `basis` has the beliefs that it rests on, `example` is the checker's own account of it, and
    `read` has its sides as they were read.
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
        unproved = next((belief for belief in self.basis if not belief.is_proved), None)
        if verdict in PROVED and unproved:
            verdict, reason = (
                "undecided",
                f"it follows from line {unproved.line}, which is not proved",
            )
        super().__init__(written, "assumes" if verdict in PROVED and self.taken else verdict)
        self.read = written.before, written.after or written.before
        self.said = reason
        self.example = example or Step()
        self.slip_line: int | None = None  # of the slip that it carries forward

    @classmethod
    def like(cls, written: Written, closed: Step, basis: Iterable[Belief] = ()) -> OpenStep:
        return cls(written, closed.verdict, basis=basis, example=closed)

    nonzero, lengths = borrowed("nonzero"), borrowed("lengths")

    @property
    def reason(self) -> str:  # type: ignore[override]
        return self.said or self.example.reason

    @property
    def needs(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(dict.fromkeys(map(str, self.taken))) if self.verdict == "assumes" else ()

    def shown_as(self, link: Link) -> OpenStep:
        """The step under the sides that its author wrote, whichever were judged."""
        self.before, self.after, self.span = link.before, link.after, link.span
        return self


def account(**parts: object) -> Step:
    """An account with just these parts, such as `slip` or `rules`."""
    step = Step()
    vars(step).update(parts)
    return step


def is_proved(step: Step | None) -> bool:
    return step is not None and step.verdict in PROVED


def is_refuted(step: Step | None) -> bool:
    return step is not None and step.verdict == "invalid"
