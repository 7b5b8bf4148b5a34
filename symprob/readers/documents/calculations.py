"""Decides whether sides joined by relation signs are a calculation, and makes its statement."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symprob.readers.documents import words
from symprob.readers.documents.abbreviations import Abbreviation
from symprob.readers.documents.atoms import Atom, Kind, Page, said
from symprob.readers.documents.document import Skipped
from symprob.readers.documents.phrases import Phrase
from symprob.readers.documents.remarks import is_wide
from symprob.readers.documents.sides import Side
from symprob.source import Passage, Span
from symprob.syntax import tree
from symprob.syntax.build import ZERO
from symprob.syntax.expression_builder import spelt
from symprob.syntax.keywords import DECISION_FUNCTIONS
from symprob.syntax.spellings import PREFERENCES, RELATIONS
from symprob.syntax.statements import Chain, Statement
from symprob.syntax.tex.symbols import MARKS
from symprob.syntax.tree import Node
from symprob.syntax.walk import children, contains, find, walk

_MEANS = ("mu", "mu_X", "mu_Y")
_EQUALITIES = ("=", "≈")
_TERM = re.compile(r"\b(?:P|Pr|p|E|Var|Cov|EU) ?[(\[]")
# A name that the author gives to what follows: `Z`, `alpha_1`, `L(theta)` or `1/alpha`.
_DEFINED = re.compile(
    r"(?!(?:e|pi|π|oo|MEU)\Z)(?P<name>[^\W\d]\w*(?:_\{[^{}]*\})?'*)(?P<power>\^\{?[*2]\}?)?"
    r"|(?!(?:P|p|Pr|pr|Prob|prob|ℙ|E|𝔼|V|Var|var|Cov|cov|SD|Corr|U|u|M?EU|EMV|CE|RP|VPI|C|f|F"
    r"|[fFpP]_\S+|sqrt|exp|ln|log|abs|max|min|pdf|cdf|Phi|Φ|[Pp]robability) ?\()"
    r"[^\W\d]\w*(?:_\{[^{}]*\})?'? ?\((?:[^\W\d]\w*|\d)(?:_\{[^{}]*\}|(?:, ?|=)\w+)*\)"
    r"|\{*1\}?/\{?(?:alpha|α)\}*"
)


@dataclass
class Draft:
    """A chain as found. `lead` and `trail` are the words before and after it."""

    page: Page
    first: Atom
    lead: str
    sides: list[Side]
    relations: list[str] = field(default_factory=list)
    trail: str = ""
    row: int = 0  # the last that it reaches
    is_note: bool = False

    def extend(self, page: Page, atoms: Sequence[Atom]) -> None:
        """Add a phrase. A sign that is repeated at the break counts once."""
        ending = [atom.text for atom in self.sides[-1].atoms[-1:] if atom.kind is Kind.OPERATOR]
        for atom in atoms[ending == [atoms[0].text] :]:
            side = self.sides[-1]
            relation = RELATIONS.get(atom.text.replace(" ", ""), atom.text)
            if atom.kind is Kind.NOTE:
                side.notes.append(atom.text.strip(MARKS + "()[]#/<- "))
            elif atom.kind is not Kind.RELATION:
                side.pieces.append((page, atom))
            elif not (side.is_empty and self.relations):
                self.relations.append(relation)
                self.sides.append(Side())
            elif relation != "=":
                self.relations[-1] = relation

    def take(self, phrase: Phrase, row: int) -> None:
        """Add a phrase, with what is said after it."""
        self.extend(phrase.page, phrase.atoms)
        trail = phrase.trail
        self.trail, self.row = said(trail[:12]), row
        if trail and (trail[0].text in ("by", "using") or is_wide(trail[0].gap)):
            self.sides[-1].notes.append(self.trail.split(".")[0])


@dataclass
class _Link:
    """A side, with the relation that leads to it."""

    relation: str
    side: Side


def concluded(draft: Draft) -> Iterator[Statement | Skipped]:
    """The chain that a draft states, if any, and what of it cannot be checked."""
    if not draft.relations or draft.is_note or _is_remark(draft):
        return
    if PREFERENCES.keys() & draft.relations or _names_lottery(draft):
        yield from _about_lotteries(draft)
        return
    for side in draft.sides:
        side.drop_units()
    first, last = draft.sides[0], draft.sides[-1]
    last.drop_restatement()
    if not first.text.startswith(("P(", "Pr(")):  # no probability is above 1
        last.as_mixed_number()
    named = _DEFINED.fullmatch(first.text) if draft.relations[0] in _EQUALITIES else None
    is_label = bool(named) or first.is_in_words or _is_label(draft)
    links = [_Link(*pair) for pair in zip(["=", *draft.relations], draft.sides, strict=True)]
    links = _without_words(links[is_label:])
    nodes = [link.side.parsed() for link in links]
    relations = tuple(link.relation for link in links[1:])
    if not _is_calculation(nodes, relations, [link.side for link in links]):
        if sum(bool(children(node)) for node in nodes) > 1:
            yield Skipped(_span(nodes), "an equation with no probability in it")
        elif first.is_empty and not draft.lead and nodes:
            yield Skipped(_span(nodes), "a step with no left side")
    elif _is_question(draft):
        yield Skipped(_span(nodes), "a question, which claims nothing")
    elif _names_mean(draft, nodes):
        yield from _abbreviation(str(nodes[1]), last, nodes[:1])
    elif not _is_proviso(draft, nodes, relations):
        yield _statement(draft, links, nodes)
    if any(_TERM.search(side.text) for side in draft.sides):
        yield from _left_out(draft, is_label and not named)
    if named and named["name"] and not named["power"] and set(relations) <= set(_EQUALITIES):
        yield from _abbreviation(named["name"], first, nodes)


def _is_remark(draft: Draft) -> bool:
    """Whether it is a legend, "P(d) = chance of disease", or a count of marks, "2 + 3 = 5 pts"."""
    if len(draft.sides) == 2 and all(atom.kind is Kind.PROSE for atom in draft.sides[1].atoms):
        return True
    scores = words.POINTS.match(draft.trail)
    return bool(scores) and not any(_TERM.search(side.text) for side in draft.sides)


def _names_mean(draft: Draft, nodes: list[Node]) -> bool:
    """Whether it is the `E[X] = mu` that brings in a name."""
    if draft.relations != ["="] or not isinstance(nodes[0], tree.Moment):
        return False
    page, last = draft.page, nodes[1]
    return isinstance(last, tree.Name) and last.name in _MEANS and last.name not in page.known


def _names_lottery(draft: Draft) -> bool:
    first, last = draft.sides[0].text, draft.sides[-1].text
    is_lottery = last[:1] == "[" and ";" in last and "," in last
    return draft.relations == ["="] and is_lottery and bool(_DEFINED.fullmatch(first))


def _about_lotteries(draft: Draft) -> Iterator[Statement | Skipped]:
    """`L = [...]` names a lottery. `L ≻ M` is a claim only if the problem says what they are."""
    if any(side.is_empty for side in draft.sides):
        return
    nodes = [side.parsed() for side in draft.sides]
    relations = tuple(PREFERENCES.get(relation, relation) for relation in draft.relations)
    known = draft.page.known
    strangers = any(name.name not in known for name in find(tree.Name, *nodes))
    if relations != ("=",) and (strangers or any(isinstance(n, tree.Unreadable) for n in nodes)):
        yield Skipped(_span(nodes), "a preference between options that the problem does not define")
    else:
        yield Chain(tuple(nodes), relations, ("",) * len(relations), span=_span(nodes))


def _left_out(draft: Draft, is_described: bool) -> Iterator[Skipped]:
    first, *rest = draft.sides
    if is_described and _TERM.search(first.text):
        yield Skipped(first.passage().span, "a side in words")
    for side in [first] * (not is_described) + rest:
        if what := side.passed_over:
            yield Skipped(side.passage().span, what)


def _abbreviation(name: str, side: Side, equals: list[Node]) -> Iterator[Abbreviation]:
    meaning = next((node for node in equals if not contains(node, tree.Unreadable)), None)
    if meaning and not isinstance(meaning, tree.Name | tree.Values | tree.Text):
        yield Abbreviation(spelt(name), meaning, span=side.passage().span)


def _is_label(draft: Draft) -> bool:
    """Whether the first side is the end of a description: "the chance of a 6 = 1/6"."""
    worded = draft.lead[-1:].isalpha() and draft.lead.split()[-1].lower() not in words.CONNECTIVES
    first = draft.sides[0].text
    if worded and first.startswith("(") and not draft.first.gap:  # the arguments of a word
        return True
    return bool(words.OPERATION_ON.search(draft.lead)) or (worded and first.isdigit())


def _without_words(links: list[_Link]) -> list[_Link]:
    """The links but for blanks and descriptions. An equality holds across what is left out."""
    kept: list[_Link] = []
    crossed: list[str] = []
    for link in links:
        crossed.append(link.relation)
        if not link.side.is_blank and not link.side.passed_over:
            others = [relation for relation in crossed if relation not in _EQUALITIES]
            if len(set(others)) > 1 and kept:
                break
            kept.append(_Link(others[0] if others else max(crossed), link.side))
            crossed = []
    return kept


def _is_about_chance(side: Node) -> bool:
    for node in walk(side):
        if isinstance(node, tree.Unreadable):
            return node.span is not None and _TERM.search(node.span.passage.text) is not None
        if isinstance(node, tree.Probability | tree.Moment) or node == tree.Name("MEU"):
            return True
        if isinstance(node, tree.Call) and node.function in (
            *DECISION_FUNCTIONS,
            "pdf",
            "cdf",
            "SD",
            "Corr",
        ):
            return True
    return False


def _is_arithmetic(side: Node) -> bool:
    """Whether a side has a value of its own, with no free name in it."""
    if contains(side, (tree.Union, tree.Intersection)):
        return False
    is_gamma = any(call.function == "gamma" for call in find(tree.Call, side))
    if is_gamma or contains(side, (tree.Integral, tree.Binder, tree.Evaluated)):
        return True
    free = {name.name for name in find(tree.Name, side)} - {"e", "pi", "π"}
    if contains(side, tree.Vector):
        free -= {"alpha", "α"}
    strange = (tree.Unreadable, tree.Subscript, tree.Text, tree.Values)
    return not free and not contains(side, strange)


def _is_calculation(nodes: list[Node], relations: tuple[str, ...], sides: list[Side]) -> bool:
    if len(nodes) < 2:
        return False
    if any(map(_is_about_chance, nodes)):
        return True
    garbled = [s.text for s, n in zip(sides, nodes, strict=True) if isinstance(n, tree.Unreadable)]
    figures = sum(map(_is_arithmetic, nodes))
    worked = sum(bool(children(node)) for node in nodes)
    if garbled:
        return figures > 0 and all(re.search(r"\d.*[-+*/].*\d", text) for text in garbled)
    if figures == len(nodes):
        return worked > 0 or not any(side.text.isdigit() for side in sides)
    # Two sides with a free name may be an equation to solve; a longer run is a rearrangement.
    return len(nodes) > 2 and worked > 1 and set(relations) <= set(_EQUALITIES)


def _is_question(draft: Draft) -> bool:
    queried = any("?" in note and len(note) < 3 for side in draft.sides for note in side.notes)
    answered = words.AGREEMENT.match(draft.trail)
    return not answered and (queried or words.QUESTION.search(draft.lead) is not None)


def _is_proviso(draft: Draft, nodes: list[Node], relations: tuple[str, ...]) -> bool:
    """Whether it is only the "provided P(b) > 0" of a definition."""
    positive = relations in ((">",), ("!=",)) and nodes[1] == ZERO
    return positive and words.PROVISO.search(draft.lead) is not None


def _statement(draft: Draft, links: list[_Link], nodes: list[Node]) -> Statement:
    reasons = ["; ".join(filter(None, link.side.notes)) for link in links[1:]]
    reasons = [re.sub(r"\A(?:by|using)\s+", "", " ".join(reason.split())) for reason in reasons]
    relations = tuple(link.relation for link in links[1:])
    span = _span(nodes)
    return Chain(tuple(nodes), relations, tuple(reasons), draft.lead == "check", span=span)


def _span(nodes: Sequence[Node]) -> Span:
    spans = [node.span for node in nodes if node.span]
    source = spans[0].passage.source
    start = spans[0].passage.origins[0]
    end = max(span.passage.origins[-1] for span in spans if span.passage.source is source)
    return Passage(source, source.text[start:end], range(start, max(start, end) + 1)).span
