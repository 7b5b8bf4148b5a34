"""One submission's results, in the forms that the reports need and small enough to pass around."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from symprob.errors import SymprobError
from symprob.grading.marking import Marked
from symprob.grading.targets import Grade, Mark, Target
from symprob.results import PROVED, VERDICTS, Answer, Check, Notice, Step, Verdict, exit_status
from symprob.source import Span
from symprob.ui.blocks import MARKS, Block, Display, Line, Phrase, Sign, Tone
from symprob.ui.html import marked_up
from symprob.ui.records import Record, record, to_json
from symprob.ui.render import drawn
from symprob.ui.views import blocks

TONES: dict[Grade, Tone] = {"right": "good", "wrong": "bad", "unclear": "doubt", "none": "doubt"}
SIGNS: dict[Grade, str] = {"right": "✓", "wrong": "✗", "unclear": "?", "none": "-"}
LEGEND = "Each pair is the final answer and the steps: ✓ right, ✗ wrong, ? unclear, - none."
_TELLING = ("left", "right", "where", "counterexample", "missing", "hint")


@dataclass(frozen=True)
class Forms:
    """Which forms of each result are wanted."""

    display: Display
    text: bool = False
    json: bool = False
    html: bool = False


@dataclass(frozen=True)
class Entry:
    """A chain, an error or a note. `verdict` is "error" for an error, and "" for a note."""

    place: str
    verdict: str
    text: str
    json: str
    html: str


@dataclass(frozen=True)
class Mistake:
    text: str
    html: str


@dataclass
class Sheet:
    """`trouble` says where the worst verdict is, or what the error was."""

    name: str
    status: int
    verdicts: Counter[Verdict]
    trouble: str
    marks: list[Mark]
    entries: list[Entry] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    mistakes: dict[str, Mistake] = field(default_factory=dict)

    @property
    def errors(self) -> int:
        return sum(entry.verdict == "error" for entry in self.entries)

    @property
    def _worst(self) -> Verdict:
        return max(self.verdicts, key=VERDICTS.index, default="undecided")

    @property
    def verdict(self) -> str:
        return "error" if self.errors and self._worst != "invalid" else self._worst

    @property
    def badge(self) -> tuple[str, Tone]:
        """A tick is only for work of which nothing was left unchecked."""
        if self.verdict == "error":
            return MARKS["unreadable"]
        return MARKS["undecided" if self.skipped and self._worst in PROVED else self._worst]

    @property
    def tally(self) -> str:
        """Such as "3 chains: 2 valid, 1 invalid"."""
        counts = ", ".join(f"{self.verdicts[v]} {v}" for v in VERDICTS if self.verdicts[v])
        chains = counted(self.verdicts.total(), "chain")
        skipped = f"; {len(self.skipped)} not checked" if self.skipped else ""
        return f"{chains}: {counts}{skipped}" if counts else "nothing checked"

    @property
    def remarks(self) -> str:
        """Such as "3 chains, invalid at line 4, 1 not checked"."""
        chains = counted(self.verdicts.total(), "chain") if self.verdicts else ""
        skipped = f"{len(self.skipped)} not checked" if self.skipped else ""
        return ", ".join(filter(None, (chains, self.trouble.removesuffix("."), skipped)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def sheet(name: str, marked: Marked, forms: Forms) -> Sheet:
    made = Sheet(name, exit_status(marked.answers), marked.verdicts, _trouble(marked), marked.marks)
    made.entries = [_entry(number, marked, name, forms) for number in range(len(marked.answers))]
    made.skipped = [f"{_place(span, marked, name)}: {what}" for span, what in marked.skipped]
    for key, step in marked.mistakes.items():
        parts = list(_mistake(step))
        made.mistakes[key] = Mistake(drawn(parts, True), marked_up(parts) if forms.html else "")
    return made


def _entry(number: int, marked: Marked, name: str, forms: Forms) -> Entry:
    answer = marked.answers[number]
    result = answer.result
    verdict = (
        result.verdict if isinstance(result, Check) else "error" * isinstance(result, SymprobError)
    )
    is_note = isinstance(result, Notice)
    parts = _blocks(answer, forms.display) if forms.text or forms.html or is_note else []
    return Entry(
        _place(answer.span, marked, name),
        verdict,
        drawn(parts, colour=True) if forms.text or is_note else "",
        to_json(_record(number, marked, forms.display)) if forms.json and not is_note else "",
        f'<div class="symprob">{marked_up(parts)}</div>' if forms.html else "",
    )


def _blocks(answer: Answer, display: Display) -> list[Block]:
    """An error in a whole file has no line to quote."""
    placed = answer.span is not None and bool(answer.span.passage.source.text)
    return blocks(answer if placed else answer.result, display)


def _record(number: int, marked: Marked, display: Display) -> Record:
    fields = record(marked.answers[number])
    if not display.answers:
        for step in (*fields.get("steps", ()), fields.get("ends", {})):
            for key in (*_TELLING, "reason" * (step.get("verdict") == "invalid")):
                step.pop(key, None)
    questions = [
        {"number": index, "final": mark.final, "steps": mark.steps}
        for index, mark in enumerate(marked.marks, 1)
        if number in mark.work
    ]
    return fields | {"questions": questions} if questions else fields


def _place(span: Span | None, marked: Marked, name: str) -> str:
    """A line, with its file if the submission has several, and its cell if it is in a notebook."""
    if span is None or not span.passage.source.text:
        return span.place.file if span else name
    file, line, _ = span.place
    cell = marked.documents[file].cell(line) if file in marked.documents else None
    where = f"line {line} (cell {cell})" if cell else f"line {line}"
    return where if file == name else f"{file.removeprefix(name).lstrip('/')}, {where}"


def _trouble(marked: Marked) -> str:
    checks = [a.result for a in marked.answers if isinstance(a.result, Check)]
    steps = [step for check in checks for step in (*check.steps, check.ends) if step and step.span]
    errors = [a.result.message for a in marked.answers if isinstance(a.result, SymprobError)]
    for verdict in ("invalid", "unreadable", "undecided", "assumes"):
        for step in steps:
            if step.verdict == verdict and step.span and (verdict == "invalid" or not errors):
                slip = f" ({step.slip})" if step.slip else ""
                return f"{verdict} at line {step.span.place.line}{slip}"
    return errors[0] if errors else ""


def _mistake(step: Step) -> Iterator[Block]:
    claim: Phrase = (step.before, Sign(step.relation), step.after) if step.after else (step.before,)
    yield Line(claim)
    if step.slip:
        yield Line((step.slip,), tone="aside")


def verdict_on(mark: Mark) -> str:
    """Such as "final answer right, steps wrong"."""
    final = f"final answer {mark.final}" if mark.answered else "not answered"
    if mark.steps == "none":
        return final + ", no steps shown" * mark.answered
    return f"{final}, steps {mark.steps}"


def tone_of(mark: Mark) -> Tone:
    return TONES[mark.steps if mark.final == "right" else mark.final]


def title(number: int, target: Target) -> str:
    return f"Q{number} {target.text}"
