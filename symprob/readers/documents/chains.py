"""Joins a document's phrases into chains and sentences, and gathers them under its headings."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from symprob import limits
from symprob.readers.documents import outline, words
from symprob.readers.documents.abbreviations import write_out
from symprob.readers.documents.atoms import LABEL, Atom, Kind, Page, at, said
from symprob.readers.documents.calculations import Draft
from symprob.readers.documents.declarations import declaration, distributions
from symprob.readers.documents.document import Block, Break, Document, Formula, Skipped
from symprob.readers.documents.independences import independence
from symprob.readers.documents.outline import Heading, Outline
from symprob.readers.documents.phrases import Phrase, phrases
from symprob.readers.documents.remarks import classified, is_wide, unlabelled
from symprob.readers.documents.sentences import Sentence
from symprob.readers.documents.sides import Side
from symprob.readers.documents.typography import keyboard
from symprob.source import Passage
from symprob.syntax.statements import Statement

_BULLETS = ("-", "+", "*", "–")
_PUNCTUATION = (Kind.STOP, Kind.COMMA, Kind.COLON)
_LEADING_ON = (",", ":", "and", "that", "then", "if")
_PREFIXES = "~∼¬√∑∏∫"


def assemble(blocks: Iterable[Block], known: Collection[str]) -> Document:
    assembler = _Assembler()
    for block in blocks:
        if isinstance(block, Passage):
            assembler.read(Page.of(keyboard(block), known))
        elif isinstance(block, Skipped):
            assembler.found.append(block)
        else:
            assembler.found.append(Formula(block))
            assembler.sentence = None  # or what follows the table would stand before it
    tree, skipped = Outline(), []
    for item in assembler.found:
        for part in item.contents() if isinstance(item, Sentence) else [item]:
            if isinstance(part, Skipped):
                skipped.append(part)
            elif isinstance(part, Heading):
                tree.begin(part)
            else:
                tree.add(part)
    for exercise in tree.body.exercises():
        write_out(exercise, known)
    return Document(tree.body, skipped)


@dataclass
class _Assembler:
    """`chain` is the one that a sign would continue, and `between` the words met since its end."""

    found: list[Sentence | Heading | Break | Formula | Skipped] = field(default_factory=list)
    sentence: Sentence | None = None
    chain: Draft | None = None
    between: list[Atom] = field(default_factory=list)
    asides: list[Draft] = field(default_factory=list)  # a chain, and those that broke into it
    row: int = 0
    bullet: int | None = None  # the indent of the list item on the row before
    column: int = 0  # where the chain's first row starts, past its label

    def read(self, page: Page) -> None:
        rows = [[], *page.rows(), []]
        for before, row, after in zip(rows, rows[1:], rows[2:], strict=False):
            limits.checkpoint()
            if not row:
                continue
            is_marked = row[0].text.startswith("\f")
            if is_marked or (not before and self._is_abandoned(row)):
                self.chain, self.asides = None, []
            self.row += 1
            self._begin_row(page, row, after_gap=not before and row is not rows[1])
            if is_marked:
                row = [row[0].turned(Kind.STOP, ""), *unlabelled(page, row[1:])]
            twin = at(after, 0).text == row[0].text and at(after, 0).gap == row[0].gap
            self._row(page, row, self._is_item(row, listed=twin or not before))

    def _begin_row(self, page: Page, row: list[Atom], after_gap: bool) -> None:
        """End the sentence, the paragraph or the part, if this row starts another."""
        headings = _headings(page, row)
        self.found += headings
        first = row[0]
        is_capital = first.text[0].isupper() and words.is_prose(first.text, first.maths)
        led_into = self.sentence is not None and self.sentence.ends_in_words
        follows_formula = self.chain is not None and self.chain.row == self.row - 1
        leads_on = bool(self.between) and self.between[-1].text in _LEADING_ON
        if first.kind is Kind.CALL and not first.maths and follows_formula and not leads_on:
            self.sentence = None
        if headings or first.text[0] == "\f" or (is_capital and (after_gap or not led_into)):
            self.sentence = None
        is_new = after_gap and not self.sentence and first.kind is not Kind.CALL
        if is_new and not first.maths and not words.GOES_ON.match(first.text):
            self.found.append(Break.PARAGRAPH)

    def _current(self) -> Sentence:
        if self.sentence is None:
            self.found.append(sentence := Sentence())
            self.sentence = sentence
        return self.sentence

    def _say(self, page: Page, atoms: Iterable[Atom]) -> None:
        for atom in atoms:
            sentence = self._current()
            sentence.say(page, [atom])
            self.sentence = None if sentence.is_over else sentence

    def _state(self, formula: Draft | Statement) -> None:
        if self.sentence and self.sentence.is_over:
            self.sentence = None
        self._current().pieces.append(formula)

    def _is_abandoned(self, row: list[Atom]) -> bool:
        """Whether the chain broke off at an operator, and this paragraph starts another."""
        last = self.chain.sides[-1] if self.chain else Side()
        is_equation = row[0].kind is Kind.CALL and at(row, 1).kind is Kind.RELATION
        return last.dangles and not last.is_empty and is_equation

    def _row(self, page: Page, row: list[Atom], is_item: bool) -> None:
        indent = len(row[0].gap)
        self.bullet = indent if is_item else None
        if is_item:
            row = [row[0].turned(Kind.STOP, ""), *unlabelled(page, row[1:])]
        else:
            row = unlabelled(page, row)
        if stated := declaration(page, row):
            self.found.append(stated if isinstance(stated, Skipped) else Formula(stated))
            self.chain, self.asides, self.sentence = None, [], None
            return
        drawn, row = distributions(page, row)
        self.found += map(Formula, drawn)
        row = classified(page, row)
        parts = phrases(page, row)
        if not parts:
            self.between = [*self.between, *row][-40:]
            self._say(page, row)
        spoken: list[Atom] = []  # the row so far
        for phrase in parts:
            spoken = [*spoken, *phrase.lead][-12:]
            if self.asides and phrase.starts_row and phrase.atoms[0].kind is Kind.RELATION:
                self._resume(phrase)
            self._say(page, [] if phrase.follows_maths else phrase.lead)
            self._phrase(page, phrase, spoken)
            self._say(page, phrase.trail)
            if self.chain and self.chain.first is phrase.atoms[0]:
                self.column = indent + phrase.atoms[0].start - row[0].start

    def _begin(self, phrase: Phrase) -> Draft:
        """A new chain. If it only explains the one before, that one may yet go on."""
        main = self.asides[0] if self.asides else self.chain
        spoken = {atom.text.lower() for atom in phrase.lead}
        draft = Draft(phrase.page, phrase.atoms[0], said(phrase.lead[-12:]), [Side()])
        if main and main.relations and not spoken & {"", "."}:
            explains = spoken & words.ASIDES or (self.asides and spoken <= {"and", ","})
            defines = draft.first.kind is Kind.NAME and at(phrase.atoms, 1).kind is Kind.RELATION
            mentions = main.row == self.row and not phrase.has(Kind.RELATION)
            if explains or defines or (mentions and not main.sides[-1].is_numeral):
                self.asides = [*(self.asides or [main]), draft]
        if not self.asides or self.asides[-1] is not draft:
            self.asides = []
        self._state(draft)
        return draft

    def _resume(self, phrase: Phrase) -> None:
        """Go back to the chain that a "since ..." broke into, if that is the one continued."""
        main, *asides = self.asides
        following = Side([(phrase.page, atom) for atom in phrase.atoms[1:]])
        restates = following.is_numeral and not phrase.has(Kind.VECTOR)
        is_over = asides[-1].sides[-1].is_numeral and not main.sides[-1].is_numeral
        if asides[-1].row == main.row or (is_over and not restates):
            for aside in asides:
                aside.is_note = aside.row == main.row and aside.first.kind is not Kind.NAME
            self.chain, self.between, self.asides = main, [], []

    def _is_item(self, row: list[Atom], listed: bool) -> bool:
        """Whether a row's first `-` is a bullet, and not a minus that continues a chain.

        A row is `listed` if it follows a blank line, or if the next one starts as it does.
        """
        sign, indent = row[0], len(row[0].gap)
        if sign.text not in _BULLETS or sign.maths or not at(row, 1).gap:
            return False
        if not self.chain or self.between:
            return True
        if self.chain.sides[-1].dangles:
            return self.chain.sides[-1].is_empty
        related = any(atom.kind in (Kind.RELATION, Kind.PERP) for atom in row)
        if self.bullet is not None and (related or indent <= self.bullet):
            return True
        if at(row, 1).kind is Kind.NAME and words.is_prose(row[1].text, False):
            return True
        finished = self.chain.sides[-1].is_numeral
        set_in = sign.text == "+" or indent > self.column
        return (finished or (listed and not set_in)) if related else (finished and not set_in)

    def _phrase(self, page: Page, phrase: Phrase, spoken: list[Atom]) -> None:
        between = self.between if phrase.follows_maths else [*self.between, *phrase.lead]
        if phrase.atoms[0].kind is Kind.PERP:
            if stated := independence(page, phrase.atoms[0], said(spoken), said(phrase.trail)):
                self._state(stated)
        elif all(atom.kind is Kind.NOTE for atom in phrase.atoms):
            if self.chain and not between:
                self.chain.extend(page, phrase.atoms)
            else:
                self._say(page, phrase.atoms)
            self.between = between + phrase.trail
            return
        elif self.chain and _gives_value(self.chain, phrase, between):
            self.chain.extend(page, [between[-1].turned(Kind.RELATION, "=")])
            self.chain.take(phrase, self.row)
        elif self.chain and _continues(self.chain, phrase, between, self.row):
            self.chain.take(phrase, self.row)
        elif phrase.has(Kind.RELATION) or phrase.has(Kind.CALL) or phrase.is_alone:
            self.chain = self._begin(phrase)
            self.chain.take(phrase, self.row)
        else:
            # A letter or a numeral in a sentence is one of its words, unless a sign follows it.
            self.between = [*between, *phrase.atoms, *phrase.trail][-40:]
            self._say(page, phrase.atoms)
            return
        self.between = phrase.trail


def _headings(page: Page, row: list[Atom]) -> list[Heading]:
    first = row[0]
    if first.text.startswith("\f"):
        return list(filter(None, [outline.marked(first.text, said(row[1:]))]))
    if heading := outline.named(said(row[:6])):
        return [heading]
    label = LABEL.match(page.passage.text, first.start)
    return outline.labelled(label[0]) if label and unlabelled(page, row) is not row else []


def _gives_value(chain: Draft, phrase: Phrase, between: list[Atom]) -> bool:
    """Whether the chain so far is a label such as `P(late):`, and the phrase is its value."""
    label = chain.sides[0].atoms
    is_term = not chain.relations and len(label) == 1 and label[0].text.startswith(("P(", "E["))
    is_value = phrase.atoms[0].kind in (Kind.NUMBER, Kind.VECTOR, Kind.GROUP)
    opens_row = not chain.lead.rstrip(". ")[-1:].isalpha()
    return is_term and is_value and opens_row and [atom.text for atom in between] == [":"]


def _continues(chain: Draft, phrase: Phrase, between: list[Atom], row: int) -> bool:
    first, last = phrase.atoms[0], chain.sides[-1]
    spoken = [atom.text.lower() for atom in between if atom.kind not in _PUNCTUATION]
    stops = [index for index, atom in enumerate(between) if atom.kind is Kind.STOP]
    if first.kind is not Kind.RELATION:
        is_operator = first.kind is Kind.OPERATOR and first.text not in _PREFIXES
        return (is_operator or last.dangles) and not spoken and not stops
    if words.LINKS.issuperset(spoken):
        return True
    sentence = said(between[stops[-1] + 1 :] if stops and stops[-1] + 1 < len(between) else between)
    if phrase.starts_row:
        if chain.row == row - 1 and sentence == said(between):
            return True  # only a remark on the row before
        names_another = words.QUANTITY.search(sentence) and not words.ACTION.match(sentence)
        return not last.is_numeral and not (names_another and chain.relations)
    if chain.row == row and not stops and not is_wide(between[0].gap):
        is_unit = len(between) == 1 and last.is_numeral
        if is_unit or (spoken[0] == "by" and not last.is_numeral):
            return True
    leads_in = between[-1].kind in _PUNCTUATION or spoken[-1] in words.LINKS | {"to", "us"}
    return not last.is_numeral and bool(leads_in or words.ACTION.fullmatch(spoken[-1]))
