"""Claims with a symbolic length, which are written out and judged at each small length."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations

from symprob.checking.steps import BorrowingStep, Written
from symprob.errors import NotationError, Undecided
from symprob.premises.declaring.templates import template_bases
from symprob.premises.store import Premises
from symprob.results import VERDICTS, Check, Step, Verdict
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.indices import Expansion
from symprob.syntax.names import fold
from symprob.syntax.subscripts import (
    Setting,
    UnfitSetting,
    abbreviates,
    index_letters,
    subscript_of,
)
from symprob.syntax.walk import walk

_LENGTHS = 4  # tried for each letter, beyond the largest index that the claim spells out
_MOST_SETTINGS = 12
_MOST_LETTERS = 4

AnyClaim = s.Chain | s.Independence


def free_letters(claim: AnyClaim, premises: Premises) -> list[str]:
    """The indices that stand for any length. With no range or template, `x_t` is just a name."""
    if abbreviates(claim):
        return index_letters(claim)
    if not premises.has_templates:
        return []
    bases = template_bases(premises)
    subscripts = filter(None, map(subscript_of, walk(claim)))
    return index_letters(*(sub for sub in subscripts if fold(sub.base.rstrip("'")) in bases))


def written_out(claim: AnyClaim, setting: Setting) -> AnyClaim:
    """The claim at one length. Raises `UnfitSetting` where its ends have an empty range."""
    if isinstance(claim, s.Independence):
        expansion = Expansion(setting)
        expanded = expansion.of(claim)
        if expansion.met_edge or not isinstance(expanded, s.Independence):
            raise UnfitSetting("A range is empty.")
        return expanded
    sides = []
    for at, side in enumerate(claim.sides):
        expansion = Expansion(setting)
        try:
            sides.append(replace(expansion.of(side), span=side.span))
        except NotationError as error:
            sides.append(t.Unreadable(error, span=side.span))
        if expansion.met_edge and setting and at in (0, len(claim.sides) - 1):
            raise UnfitSetting("A range is empty.")
    return replace(claim, sides=tuple(sides))


def check_at_small_lengths(
    claim: AnyClaim,
    letters: list[str],
    check: Callable[[AnyClaim, Setting], Check],
    enough: Collection[Verdict] = (),
) -> Check:
    """No longer length is tried once the last step has a verdict that is `enough`."""
    if len(letters) > _MOST_LETTERS:
        raise Undecided(f"This has more than {_MOST_LETTERS} free indices.", claim.span)
    most = _LENGTHS if len(letters) == 1 else _MOST_SETTINGS
    trials: list[tuple[str, Check]] = []
    for at, each in islice(_instances(claim, letters), most):
        trials.append((shown(at), checked := check(each, at)))
        if checked.steps[-1].verdict in enough:
            break
    if not trials:
        raise Undecided("No small length makes every range of this claim non-empty.", claim.span)
    written = [Written(claim)]
    if isinstance(claim, s.Chain):
        written = list(map(Written, claim.sides, claim.relations, claim.sides[1:]))
    steps = [
        _TestedStep(each, [(at, c.steps[n]) for at, c in trials]) for n, each in enumerate(written)
    ]
    ends = [(at, checked.ends) for at, checked in trials if checked.ends]
    failing = None
    if ends and isinstance(claim, s.Chain) and all(step.verdict == "tested" for step in steps):
        failing = _TestedStep(Written(claim.sides[0], ends[0][1].relation, claim.sides[-1]), ends)
    return Check(tuple(steps), failing, error=trials[0][1].error)


def _instances(claim: AnyClaim, letters: list[str]) -> Iterator[tuple[Setting, AnyClaim]]:
    """The claim at each setting that fits it, smallest first. Different letters differ."""
    lengths = permutations(range(1, _LENGTHS + len(letters) + 5), len(letters))
    for values in sorted(lengths, key=lambda values: (max(values), sum(values))):
        setting = dict(zip(letters, values, strict=True))
        with suppress(UnfitSetting):
            yield setting, written_out(claim, setting)


def shown(setting: Setting) -> str:
    return ", ".join(f"{letter}={value}" for letter, value in setting.items())


class _TestedStep(BorrowingStep):
    """A step judged at several lengths. Its account is that of the length that tells most."""

    def __init__(self, written: Written, trials: list[tuple[str, Step]]) -> None:
        worst = max((step.verdict for _, step in trials), key=VERDICTS.index)
        right = worst in ("valid", "rounded")
        failing = next(trial for trial in trials if trial[1].verdict == worst)
        self.length, self.example = trials[min(2, len(trials) - 1)] if right else failing
        verdict: Verdict = "tested" if right else worst
        super().__init__(written, verdict)
        if worst == "unreadable":
            self.before, self.after = self.example.before, self.example.after
        self.lengths = tuple(length for length, _ in trials)

    @property
    def reason(self) -> str:  # type: ignore[override]
        if self.verdict == "tested":
            return f"{self.example.reason}; proved at {'; '.join(self.lengths)}"
        first = "first fails" if self.verdict == "invalid" else "not settled"
        return ", ".join(filter(None, (self.example.reason, f"{first} at {self.length}")))
