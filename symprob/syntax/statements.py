"""The tree of a statement: a premise, or a question."""

from __future__ import annotations

from symprob.errors import SymprobError
from symprob.source import Passage, Span
from symprob.syntax.tree import Node, Nodes, node


@node
class Statement(Node):
    pass


@node
class PremiseStatement(Statement):
    """A statement that adds to the model and prints nothing."""


# Claims


@node
class Chain(Statement):
    """Sides joined by relations: `=`, `≈`, `∝`, `!=`, `<`, `<=`, `>` or `>=`.

    `reasons` has each step's `by` reason, or "". Unless `checked`, a chain may be a fact.
    """

    sides: Nodes
    relations: tuple[str, ...]
    reasons: tuple[str, ...]
    checked: bool = False


@node
class Independence(Statement):
    """The groups are mutually independent, given the rest. `X _|_ Y, W | Z` has two groups."""

    groups: tuple[Nodes, ...]
    given: Nodes = ()


# Premises


@node
class Var(PremiseStatement):
    """Variables with a domain, or Booleans."""

    names: Nodes
    domain: Node | None = None


@node
class Decision(PremiseStatement):
    names: Nodes
    domain: Node | None = None


@node
class Param(PremiseStatement):
    names: Nodes
    domain: Node | None = None


@node
class Alias(PremiseStatement):
    name: str
    meaning: Node


@node
class Let(PremiseStatement):
    name: str
    meaning: Node


@node
class Given(PremiseStatement):
    """A fact, with or without the keyword."""

    chain: Chain


@node
class Assume(PremiseStatement):
    independence: Independence


@node
class Exclusive(PremiseStatement):
    events: Nodes
    exhaustive: bool = False


@node
class Positive(PremiseStatement):
    pass


@node
class Network(PremiseStatement):
    """Nodes, and arrows as (parent, child)."""

    nodes: Nodes
    arrows: tuple[tuple[Node, Node], ...]


@node
class Load(PremiseStatement):
    """`content` is a network or a table's rows, once the file has been read."""

    path: str
    content: object = None


@node
class Grid(PremiseStatement):
    """A table's cells as typed: from Markdown, `tabular` or a spreadsheet."""

    rows: tuple[tuple[Passage, ...], ...]


@node
class Distributed(PremiseStatement):
    """`X, Y | given ~ iid Family(arguments)`. `Uniform{1..6}` has one collection as argument."""

    names: Nodes
    given: Nodes
    family: str
    arguments: Nodes
    iid: bool = False


@node
class Density(PremiseStatement):
    """A density, or if `discrete` a pmf, as (formula, regions) pieces.

    A region is an `Interval`, `Range` or `Values` for each variable in turn, or `Comparison`s.
    """

    names: Nodes
    given: Nodes
    pieces: tuple[tuple[Node, Nodes], ...]
    discrete: bool = False


@node
class Prefer(PremiseStatement):
    """Options joined by `>`, `>=`, `~`, `<` or `<=`."""

    options: Nodes
    relations: tuple[str, ...]


# Questions


@node
class Evaluate(Statement):
    expression: Node


@node
class Simplify(Statement):
    expression: Node


@node
class Apply(Statement):
    """`apply rule(arguments) to expression`, or `to term in expression`."""

    rule: str
    arguments: Nodes
    expression: Node
    term: Node | None = None


@node
class Derive(Statement):
    target: Node
    tables: Nodes


@node
class Explain(Statement):
    """`question` is an expression or a `Best`."""

    question: Node


@node
class Best(Statement):
    decisions: Nodes
    given: Nodes = ()


@node
class Solve(Statement):
    """`equation` is a `Chain` of two sides; its relation is `~` for an indifference."""

    parameter: str
    equation: Chain


@node
class Plot(Statement):
    """`subject` is an expression, a `Best`, or the name `network`. `path` is a picture to write."""

    subject: Node
    path: str | None = None


@node
class Survey(Statement):
    """A question about the whole model: `parameters`, `independences` or `utilities`."""

    topic: str


@node
class Compare(Statement):
    """`risk U` with one utility function of x, or `equivalent` with two."""

    topic: str
    functions: Nodes


@node
class Malformed(Statement):
    """A statement that did not parse. If it was meant as a premise, nothing after it is safe."""

    error: SymprobError
    premise: bool


def stating(left: Node, relation: str, right: Node, span: Span | None = None) -> Given:
    """The premise that one side stands in this relation to the other."""
    return Given(Chain((left, right), (relation,), ("",), span=span), span=span)
