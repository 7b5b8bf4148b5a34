"""The report as Gradescope's results.json, for one student."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TextIO

from click import unstyle

from symprob.grading.targets import Target
from symprob.results import PROVED
from symprob.ui.records import Record
from symprob.ui.render import printable
from symprob.ui.reports.sheets import Entry, Sheet, title, verdict_on
from symprob.ui.reports.summary import Summary


@dataclass
class GradescopeReport:
    """A point for each final answer and one for its steps or, with no questions, each chain."""

    file: TextIO
    targets: Sequence[Target]

    def add(self, sheet: Sheet) -> None:
        tests = list(self._questions(sheet) if self.targets else _chains(sheet))
        used = {number for mark in sheet.marks for number in mark.work}
        others = [
            _shown(entry)
            for number, entry in enumerate(sheet.entries)
            if number not in used and (self.targets or entry.verdict in ("", "error"))
        ]
        skipped = [f"Not checked: {printable(each)}" for each in sheet.skipped]
        results = {
            "score": sum(test["score"] for test in tests),
            "output": "\n\n".join([f"{sheet.tally.capitalize()}.", *others, *skipped]),
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "tests": tests,
        }
        self.file.write(json.dumps(results, indent=2) + "\n")

    def _questions(self, sheet: Sheet) -> Iterator[Record]:
        for number, (target, mark) in enumerate(zip(self.targets, sheet.marks, strict=True), 1):
            name, verdict = title(number, target), f"{verdict_on(mark).capitalize()}."
            working = "\n\n".join(_shown(sheet.entries[index]) for index in mark.work)
            yield _test(f"{number}.1", f"{name}: final answer", mark.final == "right", verdict)
            yield _test(f"{number}.2", f"{name}: steps", mark.steps == "right", working or verdict)

    def finish(self, summary: Summary) -> None:
        pass


def _chains(sheet: Sheet) -> Iterator[Record]:
    chains = (entry for entry in sheet.entries if entry.verdict not in ("", "error"))
    for number, entry in enumerate(chains, 1):
        yield _test(str(number), entry.place, entry.verdict in PROVED, unstyle(entry.text))


def _shown(entry: Entry) -> str:
    return f"{printable(entry.place)}\n{unstyle(entry.text)}"


def _test(number: str, name: str, passed: bool, output: str) -> Record:
    return {
        "number": number,
        "name": printable(name),
        "name_format": "text",
        "score": int(passed),
        "max_score": 1,
        "status": "passed" if passed else "failed",
        "output": output,
        "output_format": "text",
    }
