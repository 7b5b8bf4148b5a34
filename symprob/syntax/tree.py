"""The tree of an expression or an event, as written and with its names resolved."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar, dataclass_transform

from symprob.errors import SymprobError
from symprob.source import Span

Value: TypeAlias = bool | int | Fraction | str
T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    return dataclass(frozen=True, slots=True)(cls)


@node
class Node:
    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)
    # All the nodes under this one, kept by `walk`, since most trees are searched many times.
    descendants: tuple[Node, ...] | None = field(
        default=None, compare=False, repr=False, init=False
    )
    printed: str = field(default="", compare=False, repr=False, init=False)

    def __str__(self) -> str:
        if not self.printed:
            from symprob.syntax.printing.text import to_text

            object.__setattr__(self, "printed", to_text(self))
        return self.printed


Nodes: TypeAlias = tuple[Node, ...]


# Arithmetic


@node
class Number(Node):
    """A numeral that is not negative. `text` is how it was typed, which rounding depends on."""

    value: Fraction
    text: str = field(default="", compare=False, repr=False)


@node
class Add(Node):
    """Terms added together; a subtracted one is `Negative`."""

    terms: Nodes


@node
class Negative(Node):
    operand: Node


@node
class Product(Node):
    factors: Nodes


@node
class Quotient(Node):
    numerator: Node
    denominator: Node


@node
class Power(Node):
    base: Node
    exponent: Node


@node
class Ambiguous(Node):
    """`x / y z`, which is `x / (y z)` or `(x / y) z`. A joint stands before each factor."""

    joints: tuple[str, ...]
    factors: Nodes


@node
class Call(Node):
    """A named function, such as `sqrt(x)`, `pdf(X, 2)` or `EU(take | bad)`."""

    function: str
    arguments: Nodes
    given: Nodes = ()


@node
class Index(Node):
    """What a sum ranges over: `b`, `x in X`, `x in {1, 2}` or `i=1` to 3."""

    name: Node
    domain: Node | None = None


@node
class Binder(Node):
    """An operator that runs its body over every value of its indices. A bare `Σ` has none."""

    indices: tuple[Index, ...]
    body: Node


@node
class Sum(Binder):
    pass


@node
class Prod(Binder):
    pass


@node
class Max(Binder):
    pass


@node
class Min(Binder):
    pass


@node
class Union(Binder):
    pass


@node
class Intersection(Binder):
    pass


@node
class Limit(Binder):
    """Its one index tends to the `domain`."""


@node
class Integral(Node):
    """With only a `lower` limit, it is over that region."""

    variable: Node
    lower: Node | None
    upper: Node | None
    body: Node


@node
class Evaluated(Node):
    """An antiderivative between two limits, `[F]_a^b`."""

    body: Node
    lower: Node
    upper: Node
    variable: Node | None = None


@node
class Vector(Node):
    """One entry for each combination of the values of `over`, which resolution fills in."""

    entries: Nodes
    labels: Nodes = ()
    over: tuple[Slot, ...] = ()


@node
class Lottery(Node):
    chances: Nodes
    prizes: Nodes


# Probabilities and events


@node
class Probability(Node):
    """`letter` is what stood before the bracket: `p(...)` is a product if p is a parameter."""

    query: Nodes
    given: Nodes = ()
    letter: str = field(default="P", compare=False, repr=False)


@node
class Moment(Node):
    """`E`, `Var` or `Cov`."""

    kind: str
    arguments: Nodes
    given: Nodes = ()


@node
class Not(Node):
    """A negation. `caret` is the letter of an `a^c`, which is "a and c" if c names an event."""

    operand: Node
    caret: str = field(default="", compare=False, repr=False)


@node
class And(Node):
    operands: Nodes


@node
class Or(Node):
    operands: Nodes


@node
class Comparison(Node):
    """`X = 2` or `1 < X <= 3`: one relation between each pair of neighbouring operands."""

    operands: Nodes
    relations: tuple[str, ...]


@node
class Member(Node):
    element: Node
    collection: Node


# Collections of values


@node
class Values(Node):
    items: Nodes


@node
class Range(Node):
    """The integers from `first` to `last`, or without end."""

    first: Node
    last: Node | None


@node
class Interval(Node):
    lower: Node
    upper: Node
    lower_closed: bool = True
    upper_closed: bool = True


# Names as written


@node
class Name(Node):
    name: str


@node
class Text(Node):
    """A quoted name or value, kept exactly."""

    text: str


@node
class Subscript(Node):
    """`X_{t+1}`, or with `last` the variables `X_{1:t}`. A plain `X_t` is a `Name`."""

    base: str
    index: Node
    last: Node | None = None


@node
class Dots(Node):
    """An ellipsis between arguments, factors or terms."""


@node
class Unreadable(Node):
    """A side of a chain that could not be parsed."""

    error: SymprobError


# Names as resolved


@node
class Slot(Node):
    """A stand-in for a value of `variable`: a ranging `A`, an arbitrary `a`, or a sum's index.

    A counter or a variable of integration belongs to no random variable.
    """

    name: str
    variable: str | None = None


@node
class Outcome(Node):
    """The event that a variable takes a value. `spelling` is the bare name that was typed."""

    variable: str
    value: Value | Slot
    spelling: str = field(default="", compare=False, repr=False)


@node
class RandomVariable(Node):
    """A variable as a quantity, as in `X + Y = 7` and `E[X]`."""

    name: str


@node
class Parameter(Node):
    """A symbolic parameter: answers are given in terms of it."""

    name: str


@node
class Unknown(Node):
    """A real number that only facts constrain, such as a utility that was not given."""

    name: str


@node
class Literal(Node):
    """A value already worked out, such as the mean in `P(X > E[X])`."""

    value: Any


@node
class Constant(Node):
    """`e`, `pi` or `oo`."""

    name: str


@node
class Alpha(Node):
    """The normalising constant, 1 / `total`."""

    total: Node
