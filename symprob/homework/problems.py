"""Which exercises of a document answer the given problem, and so may assume nothing beyond it."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from typing import NamedTuple

from symprob.errors import did_you_mean
from symprob.homework.figures import value_of
from symprob.homework.knowledge import stem
from symprob.premises.declaring.templates import template_bases
from symprob.premises.kinds import Fact
from symprob.premises.store import Premises
from symprob.readers.documents.document import Formula, Role, Section
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.names import fold
from symprob.syntax.terms import has_terms, key_of, subjects, terms_in, variables_of
from symprob.syntax.walk import find


class _Likeness(NamedTuple):
    """How much an exercise looks like an answer to the problem."""

    answers: bool  # it has a chain from something that was asked
    copied: int  # of the problem's figures
    contradicted: int  # by figures that it states for the same terms


class Problem:
    def __init__(self, premises: Premises, asked: Collection[t.Node] = ()) -> None:
        self.premises = premises
        self.names = {fold(name) for name in (*premises.vocabulary.spellings(), *premises.names)}
        self.stems = template_bases(premises)
        self.asked = {key_of(term) for term in terms_in(*asked)}
        chains = (each.chain for each in premises.statements if isinstance(each, s.Given))
        self.figures: dict[Hashable, object] = {
            key_of(c.sides[0]): value_of(c.sides[1]) for c in chains
        }
        self.values = {fact.value for fact in premises.of(Fact)}

    def knows(self, formula: Formula) -> bool:
        """Whether it speaks of something in the problem."""
        statement = formula.statement
        if isinstance(statement, s.Grid):
            named = {fold(cell.text) for row in statement.rows for cell in row}
        else:
            named = {fold(str(name)) for name in (*find(t.Name, statement), *subjects(statement))}
        letters = {letter for name in variables_of(statement) if len(name) < 4 for letter in name}
        named |= variables_of(statement)
        is_misspelt = any(
            did_you_mean(name, self.names) for name in variables_of(statement) if len(name) > 2
        )
        return (
            is_misspelt
            or not self.names.isdisjoint(named | letters)
            or not self.stems.isdisjoint(map(stem, named))
        )

    def covers(self, formula: Formula) -> bool:
        """Whether, in an exercise that answers the problem, it is judged by the problem alone."""
        statement = formula.statement
        if formula.role is Role.IMAGINED:
            return False
        is_foreign = isinstance(statement, s.Chain | s.Independence) and not self.knows(formula)
        return not is_foreign or (
            isinstance(statement, s.Chain) and not _has_probabilities(statement)
        )

    def exercises_in(self, body: Section) -> list[Section]:
        """Those that use its names, but for any that only share them with a likelier answer."""
        found = [
            (exercise, self._likeness(formulas))
            for exercise in body.exercises()
            if any(map(self.knows, formulas := list(exercise.formulas(own=True))))
        ]
        best = max((likeness[:2] for _, likeness in found), default=(False, 0))
        faithful = any(not likeness.contradicted and any(likeness[:2]) for _, likeness in found)
        return [
            exercise
            for exercise, likeness in found
            if not (faithful and likeness.contradicted > likeness.copied // 2)
            and (any(likeness[:2]) or not (best[0] and best[1] and exercise.title))
        ]

    def _likeness(self, formulas: list[Formula]) -> _Likeness:
        chains = [each.statement for each in formulas if isinstance(each.statement, s.Chain)]
        stated = (
            (self.figures[key], value_of(chain.sides[1]))
            for chain in chains
            if (key := key_of(chain.sides[0])) in self.figures and not has_terms(chain.sides[1])
        )
        written = {number.value for number in find(t.Number, *chains)}
        return _Likeness(
            any(key_of(chain.sides[0]) in self.asked for chain in chains),
            len(written & self.values),
            sum(given != written for given, written in stated),
        )


def _has_probabilities(chain: s.Chain) -> bool:
    return any(isinstance(term, t.Probability | t.Moment) for term in terms_in(chain))
