"""Resolves a sum or a product: which variable each index ranges over, and which names it binds."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from symprob.errors import NotationError, UnknownName
from symprob.premises.choices import has_choice, index_owner
from symprob.syntax import tree as t
from symprob.syntax.build import add, product
from symprob.syntax.indices import Expansion
from symprob.syntax.names import fold, words_of
from symprob.syntax.subscripts import subscript_of
from symprob.syntax.walk import find, free_slots, map_children, variables_in, walk

if TYPE_CHECKING:
    from symprob.premises.resolving.expressions import Resolver


def resolve_binder(resolver: Resolver, node: t.Binder) -> t.Node:
    if isinstance(node, t.Limit | t.Union | t.Intersection):
        raise NotationError(f"{node} cannot be worked out.", node.span)
    if not node.indices:
        hint = "Write sum_b, sum_{b,e}, sum_{x in X} or sum_{i=1}^3."
        raise NotationError("This does not say what the sum ranges over.", node.span, hint)
    if (written_out := _over_subscripts(resolver, node)) is not None:
        return resolver.expression(written_out)
    used = {name.name for name in find(t.Name, node.body)}
    indices = []
    slots: dict[str, t.Slot] = {}
    for index in node.indices:
        with resolver.binding(slots):
            slot, domain = _index(resolver, index, node.body)
        indices.append(t.Index(slot, domain, span=index.span))
        slots[slot.name] = slot
        if slot.name not in used:  # `sum_b P(A | B) P(B)`
            slots |= {name: slot for name in used if _names_the_same(resolver, name, slot)}
    with resolver.binding(slots):
        return type(node)(tuple(indices), resolver.expression(node.body), span=node.span)


def _names_the_same(resolver: Resolver, name: str, slot: t.Slot) -> bool:
    variable = resolver.known_variable(name)
    return bool(variable and variable.name == slot.variable and not slot.name.endswith("'"))


def _index(resolver: Resolver, index: t.Index, body: t.Node) -> tuple[t.Slot, t.Node | None]:
    name = index.name.text if isinstance(index.name, t.Text) else str(index.name)
    match index.domain:
        case t.Range() as counted:
            return t.Slot(name), map_children(counted, resolver.scalar)
        case t.Values(items):
            return _listed_index(resolver, name, items, body)
        case t.Name(owner) | t.Text(owner):
            return t.Slot(name, resolver.variable(owner, index.span).name), None
        case None:
            return t.Slot(name, _owner(resolver, name, body, index)), None
    raise NotationError("A sum ranges over a variable, a list or a range.", index.span)


def _owner(resolver: Resolver, name: str, body: t.Node, index: t.Node) -> str:
    """The variable whose values a sum's index takes: `B` in `sum_b` and `sum_h P(B=h)`."""
    for node in find(t.Comparison, body):
        if node.operands[1:] == (t.Name(name),) and node.relations == ("=",):
            subject = words_of(node.operands[0])
            if subject and subject not in resolver.bound and not resolver.is_parameter(subject):
                return resolver.variable(subject, node.span).name
    stem = name.rstrip("'")
    if not resolver.known_variable(stem) and len(stem) == 1:
        if has_choice(*resolver.statement) and (owner := index_owner(stem, resolver.premises)):
            return owner
        initials = [v for v in resolver.vocabulary.variables if fold(v).startswith(fold(stem))]
        if len(initials) == 1 and _is_only_an_index(name, resolver.statement):
            return initials[0]
    return resolver.variable(stem, index.span).name


def _listed_index(
    resolver: Resolver, name: str, items: t.Nodes, body: t.Node
) -> tuple[t.Slot, t.Node]:
    numbers = not any(isinstance(item, t.Name | t.Text) for item in walk(*items))
    if numbers and t.Name(name) not in _bare_events(body):
        return t.Slot(name), t.Values(tuple(map(resolver.scalar, items)))
    if not numbers and all(resolver.knows(str(item).lstrip("~-")) for item in items):
        values = tuple(map(resolver.happening, items))  # `{sun, fog}` or `{+a, -a}`
        owner = variables_in(*values)[0]
    else:
        owner = _owner(resolver, name, body, items[0])
        equations = (t.Comparison((t.Text(owner), item), ("=",)) for item in items)
        values = tuple(map(resolver.event, equations))
    plain = all(isinstance(value, t.Outcome) for value in values) and not free_slots(*values)
    if not plain or variables_in(*values) != [owner]:
        raise UnknownName(f"These are not all values of {owner}.", items[0].span)
    return t.Slot(name, owner), t.Values(values)


def _over_subscripts(resolver: Resolver, node: t.Binder) -> t.Node | None:
    """`sum_i P(a | B_i) P(B_i)`: over the model's B_1, B_2, ..., or else over B's values."""
    index = node.indices[0]
    if len(node.indices) > 1 or index.domain or not isinstance(index.name, t.Name):
        return None
    subscripts = filter(None, map(subscript_of, walk(node.body)))
    bases = [sub.base for sub in subscripts if sub.index == index.name]
    if not bases:
        return None
    numbers = [n for n in range(100) if resolver.knows(f"{bases[0]}_{n}")]
    if numbers:
        parts = (Expansion({index.name.name: n}).of(node.body) for n in numbers)
        return (add if isinstance(node, t.Sum) else product)(parts)
    value = t.Name(f"{bases[0]}_{index.name}")
    variable = resolver.variable(bases[0], index.span).name
    for other in find(t.Name, *resolver.statement):
        if (sub := subscript_of(other)) and sub.base == bases[0] and other != value:
            resolver.bound = {**resolver.bound, other.name: t.Slot(other.name, variable)}
    return replace(node, indices=(t.Index(value, t.Name(variable)),))


def _is_only_an_index(name: str, statement: t.Nodes) -> bool:
    """Whether the letter, in either case, stands nowhere but under sums over it."""
    sums = [b for b in find(t.Binder, *statement) if t.Index(t.Name(name)) in b.indices]
    inside = {id(part) for part in walk(*sums)}
    uses = (part for part in find(t.Name, *statement) if fold(part.name) == fold(name))
    return all(id(part) in inside for part in uses)


def _bare_events(body: t.Node) -> list[t.Node]:
    return [event for term in find(t.Probability, body) for event in term.query + term.given]
