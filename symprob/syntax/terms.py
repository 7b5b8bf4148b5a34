"""The terms of a side as it is written, and what makes two of them the same."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from symprob.syntax import tree as t
from symprob.syntax.build import negate
from symprob.syntax.keywords import ARITHMETIC
from symprob.syntax.names import GREEK, TRUTH, fold, is_capital
from symprob.syntax.subscripts import index_letters
from symprob.syntax.walk import children, contains, find, walk

ALPHA = t.Name("alpha")  # as it is written, before anything says what it normalises
CONSTANTS = frozenset({"e", "pi", "oo", "inf", "infinity"})


def is_term(node: t.Node) -> bool:
    """Whether it is a probability, a moment, or any other function that arithmetic cannot give."""
    if isinstance(node, t.Call):
        return node.function not in ARITHMETIC
    return isinstance(node, t.Probability | t.Moment)


def terms_in(*sides: t.Node) -> Iterator[t.Node]:
    """The outermost terms, in order."""
    for side in sides:
        if is_term(side):
            yield side
        elif has_terms(side):
            yield from terms_in(*children(side))


def has_terms(side: t.Node) -> bool:
    return any(map(is_term, walk(side)))


def has_alpha(*sides: t.Node) -> bool:
    return ALPHA in find(t.Name, *sides)


def events_of(term: t.Node) -> t.Nodes:
    return term.query + term.given if isinstance(term, t.Probability) else ()


def event_key(event: t.Node) -> Hashable:
    """What the spellings of one event share: `~Rain`, `not rain` and `Rain=false`."""
    match event:
        case t.Name(name) | t.Text(name):
            return fold(name), True
        case t.Comparison((t.Name(name), t.Name(value)), ("=",)) if _is_truth(value):
            return fold(name), TRUTH[value.lower()]
        case t.Not(operand):
            match event_key(operand):
                case (variable, bool(truth)):
                    return variable, not truth
            return "Not", event_key(operand)
        case t.And(operands) | t.Or(operands):
            return type(event).__name__, frozenset(map(event_key, operands))
    return str(event).replace("_", "")


def _is_truth(word: str) -> bool:
    return word.lower() in TRUTH and word not in ("t", "f")


def key_of(node: t.Node) -> Hashable:
    """What the spellings of one term share, whatever the order of its events."""
    if isinstance(node, t.Probability):
        return frozenset(map(event_key, node.query)), frozenset(map(event_key, node.given))
    return str(node)


def complement(term: t.Node) -> t.Probability | None:
    if isinstance(term, t.Probability) and len(term.query) == 1:
        return t.Probability((negate(term.query[0]),), term.given)
    return None


def subjects(event: t.Node) -> list[t.Node]:
    """The names of the variables that an event or a quantity is about, and not of their values."""
    match event:
        case t.Name() | t.Text() | t.Subscript():
            return [event]
        case t.Comparison((first, *_)) | t.Member(first):
            names = [node for node in walk(event) if _is_capital(node)]
            is_valued = isinstance(event, t.Comparison) and event.relations in (("=",), ("!=",))
            if is_valued and len(str(children(event)[-1]).partition("_")[0]) > 1:
                names = [node for node in walk(first) if _is_capital(node)]
            names = [name for name in names if not _is_truth(str(name))]
            return names or [*find(t.Name, event)[:1]]
        case t.Binder(_, body):
            return subjects(body)
    return [name for part in children(event) for name in subjects(part)]


def _is_capital(node: t.Node) -> bool:
    return isinstance(node, t.Name | t.Subscript) and is_capital(str(node))


def variables_of(*sides: t.Node) -> frozenset[str]:
    """The folded names of the variables in the sides' terms."""
    found: list[t.Node] = []
    for term in terms_in(*sides):
        names = subjects(term)
        capitals = [] if isinstance(term, t.Probability) else list(filter(_is_capital, names))
        found += capitals or names
    return frozenset(fold(n.text if isinstance(n, t.Text) else str(n)).rstrip("'") for n in found)


def letters_in(node: t.Node) -> frozenset[str]:
    """The names outside its terms that nothing binds."""
    match node:
        case t.Name() | t.Subscript():
            return frozenset({str(node)}) - CONSTANTS
        case _ if is_term(node):
            return frozenset()
    free = frozenset[str]().union(*map(letters_in, children(node)))
    match node:
        case t.Binder(indices):
            return free - {str(index.name) for index in indices}
        case t.Integral(variable, t.Node()):
            return free - {str(variable)}
        case t.Evaluated(body):
            return free - letters_in(body) | letters_in(body) - set("xytuz")
    return free


def is_generic(term: t.Node) -> bool:
    """Whether it stands for many numbers, as `P(X=k)`, `P(A_i)` and the density `p(x)` do."""
    if isinstance(term, t.Moment):
        return any(is_generic(t.Probability((event,))) for event in term.given)
    if not isinstance(term, t.Probability):
        return True
    if index_letters(term) or contains(term, (t.Dots, t.Binder)):
        return True
    comparisons = find(t.Comparison, term)
    compared = {str(each.operands[0]) for each in comparisons if len(each.operands) == 2}
    letters = {name.name for name in find(t.Name, *comparisons)} - compared
    if any(len(letter) == 1 and letter.islower() for letter in letters):
        return True
    return any(str(event) in (*GREEK, "x", "y", "z") for event in events_of(term))


def is_standard(term: t.Node) -> bool:
    """Whether a distribution gives it a value, as it does not to the author's own function."""
    is_spread = isinstance(term, t.Call) and term.function in ("SD", "Corr")
    return is_spread or isinstance(term, t.Probability | t.Moment)
