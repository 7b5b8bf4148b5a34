"""Writes out what subscripts abbreviate: `X_{1:t}`, `x_1, ..., x_n` and products over an index."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from symprob import limits
from symprob.errors import Undecided
from symprob.syntax import statements as s
from symprob.syntax import tree as t
from symprob.syntax.build import add, conjunction, conjuncts, number, product
from symprob.syntax.ellipses import run_of
from symprob.syntax.names import fold
from symprob.syntax.subscripts import (
    Setting,
    UnfitSetting,
    counter_of,
    index_letters,
    index_value,
    spelling_of,
    subscript_of,
)
from symprob.syntax.walk import children, find, map_children, walk

_LISTS = ("query", "given", "operands", "indices", "names", "arguments", "events", "items", "nodes")


class Expansion:
    """Writes trees out at one setting of their index letters."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.met_edge = False  # an empty range, or an index before the first

    def of(self, root: t.Node) -> t.Node:
        return self.written_out(root, self.setting)

    def written_out(self, node: t.Node, setting: Setting) -> t.Node:
        limits.checkpoint()
        match node:
            case t.Name(name) if name in setting:
                return number(setting[name])
            case t.Name() | t.Subscript():
                names = self.named(node, setting)
                return names[0] if len(names) == 1 else t.And(names, span=node.span)
            case t.Binder() if counter := counter_of(node):
                return self.unrolled(node, counter, setting)
            case t.Product(factors) if t.Dots() in factors:
                return product(self.listed(factors, setting))
            case t.Add(terms):
                return replace(add(self.listed(terms, setting)), span=node.span)
            case s.Independence(groups, given):
                if len(groups) == 2:
                    groups = tuple(self.listed(group, setting) for group in groups)
                else:  # `independent X_1, ..., X_n`
                    members = self.listed([conjunction(group) for group in groups], setting)
                    groups = tuple(conjuncts([member]) for member in members)
                return s.Independence(groups, self.listed(given, setting), span=node.span)
            case t.Binder():
                self.refuse_capture(node, setting)
        fields = () if isinstance(node, t.Comparison) else _LISTS
        lists: dict[str, Any] = {name: () for name in fields if hasattr(node, name)}
        done = map_children(replace(node, **lists), lambda child: self.written_out(child, setting))
        lists = {name: self.listed(getattr(node, name), setting) for name in lists}
        done = replace(done, **lists)
        if isinstance(done, t.Probability) and not done.query:
            return number(1)
        return done.body if isinstance(done, t.Binder) and not done.indices else done

    def named(self, node: t.Node, setting: Setting) -> t.Nodes:
        """The one name, or the several, that a subscripted name stands for."""
        subscript = subscript_of(node)
        if subscript is None:
            return (node,)
        if isinstance(node, t.Name) and str(subscript.index) not in setting:
            return (node,)
        stem = subscript.base.rstrip("'")
        primes = subscript.base[len(stem) :]
        indices = self.counted(subscript.index, subscript.last or subscript.index, setting)
        if indices and indices[0] < 0:
            raise UnfitSetting("An index is negative.", node.span)
        # The x_{t-1} of a free t has no meaning at t = 1, if the sequence starts there.
        free = any(name.name in self.setting for name in find(t.Name, subscript.index))
        self.met_edge |= free and 0 in indices
        return tuple(t.Name(f"{stem}_{index}{primes}", span=node.span) for index in indices)

    def counted(self, first: t.Node, last: t.Node, setting: Setting) -> range:
        indices = range(index_value(first, setting), index_value(last, setting) + 1)
        limits.require(indices.stop - indices.start, limits.DOMAIN_SIZE, "indices", first.span)
        self.met_edge |= not indices
        return indices

    def unrolled(self, node: t.Binder, counter: str, setting: Setting) -> t.Node:
        domain = node.indices[0].domain
        if not isinstance(domain, t.Range) or domain.last is None:
            raise Undecided("A product over infinitely many variables cannot be written out.")
        # A range that is empty in the first factor only, as in the chain rule, is no edge case.
        inner = Expansion(setting)
        indices = self.counted(domain.first, domain.last, setting)
        parts = [inner.written_out(node.body, {**setting, counter: index}) for index in indices]
        if isinstance(node, t.Sum | t.Prod):
            return (add if isinstance(node, t.Sum) else product)(parts)
        if isinstance(node, t.Union | t.Intersection):
            kind = t.Or if isinstance(node, t.Union) else t.And
            return parts[0] if len(parts) == 1 else kind(tuple(parts), span=node.span)
        return t.Call(type(node).__name__.lower(), tuple(parts), span=node.span)

    def refuse_capture(self, node: t.Binder, setting: Setting) -> None:
        names = [index.name for index in node.indices]
        if t.Dots() in names:
            return
        for bound in filter(_is_single, names):
            for other in filter(_is_single, walk(node.body)):
                letters = index_letters(other)
                if fold(str(other)) != fold(str(bound)) and set(letters) <= setting.keys():
                    same = spelling_of(self.named(other, setting)) == spelling_of(
                        self.named(bound, setting)
                    )
                    if same:
                        raise UnfitSetting(f"The sum over {bound} would capture {other}.")

    def listed(self, items: Sequence[t.Node], setting: Setting) -> t.Nodes:
        """A list with its ranges and ellipses written out."""
        if items and isinstance(items[0], t.Index) and all(map(_is_bare_index, items)):
            return tuple(map(t.Index, self.listed([children(i)[0] for i in items], setting)))
        if t.Dots() in items:
            return self.filled_in(items, setting)
        return tuple(part for item in items for part in self.each_of(item, setting))

    def each_of(self, item: t.Node, setting: Setting) -> t.Nodes:
        match item:
            case t.Subscript():
                return self.named(item, setting)
            case t.Comparison((t.Subscript() as variables, t.Subscript() as values), ("=",)):
                pairs = self.named(variables, setting), self.named(values, setting)
                if len(pairs[0]) == len(pairs[1]):
                    return tuple(
                        t.Comparison(p, ("=",), span=item.span) for p in zip(*pairs, strict=True)
                    )
        return (self.written_out(item, setting),)

    def filled_in(self, items: Sequence[t.Node], setting: Setting) -> t.Nodes:
        # What is empty only within the pattern, as in the chain rule, is no edge case.
        write = Expansion({}).listed
        run = run_of(items, setting, write)
        self.met_edge |= not run.values
        middle = (
            part for k in run.values for part in write(run.pattern, {**setting, run.letter: k})
        )
        return (*self.listed(run.before, setting), *middle, *self.listed(run.after, setting))


def _is_single(node: t.Node) -> bool:
    subscript = subscript_of(node)
    return subscript is not None and subscript.last is None


def _is_bare_index(node: t.Node) -> bool:
    return isinstance(node, t.Index) and node.domain is None
