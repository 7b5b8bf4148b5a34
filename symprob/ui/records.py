"""Results as the JSON records of `--json`."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

from symprob import exact
from symprob import results as r
from symprob.errors import SymprobError, Undecided
from symprob.exact import Exact
from symprob.ui.numerals import approximation

Record = dict[str, Any]


def to_json(fields: Record) -> str:
    """One line of strict JSON, in ASCII so that no terminal or encoding can take it amiss."""
    return json.dumps(fields, allow_nan=False)


def record(answer: r.Answer) -> Record:
    place = answer.span.place if answer.span else None
    fields = _fields(answer.result)
    head = {"kind": fields.pop("kind"), "line": place.line if place else None}
    if isinstance(answer.result, r.Check | SymprobError):
        head["file"] = place.file if place else None
    if head["kind"] == "error":
        head["column"] = place.column if place else None
    return head | fields


def _fields(result: r.Result | SymprobError) -> Record:
    match result:
        case Undecided():
            return {"kind": "undecided", "reason": str(result)}
        case SymprobError():
            return {"kind": "error", "error": result.kind, "message": str(result)}
        case r.Value(value):
            return {"kind": "value", **_cell(value)}
        case r.Bounds():
            return {"kind": "bounds", **_bounds(result)}
        case r.Table():
            return _table(result)
        case r.Derivation():
            steps = [_rewrite(step) for step in result.steps]
            return {"kind": result.kind, "text": result.text, "steps": steps}
        case r.Impossible():
            return {
                "kind": "impossible",
                "witness": list(result.witness),
                "values": [_spelt(value) for value in result.values],
                **_present(where=result.where),
            }
        case r.Decision():
            actions = [{"action": a, **_cell(value)} for a, value in result.utilities.items()]
            extra = _present(utilities=actions, ranges=dict(result.ranges))
            return {"kind": "decision", "best": list(result.best), **_cell(result.exact), **extra}
        case r.Listing():
            return {"kind": result.topic, "text": result.title, "lines": list(result.lines)}
        case r.Check():
            return {
                "kind": "check",
                "verdict": result.verdict,
                "first_invalid": result.first_invalid,
                "steps": [_step(step) for step in result.steps],
                **_present(ends=result.ends and _step(result.ends), notes=list(result.notes)),
            }
        case r.Notice(text):
            return {"kind": "notice", "text": text}
    return _figure(result)


def _figure(figure: Any) -> Record:
    from symprob.inference.plotting import Bars, Curves

    match figure.chart:
        case Bars(table):
            fields = _table(table)
        case Curves(across, up, series):
            curves = [{"name": name, "points": points} for name, points in series.items()]
            fields = {"x": across, "y": up, "curves": curves}
        case network:
            fields = {"parents": dict(network.parents)}
    value = _cell(figure.value.exact) if figure.value else {}
    return {**fields, **value, **_present(path=figure.path), "kind": "plot"}


def _present(**fields: Any) -> Record:
    return {key: value for key, value in fields.items() if value}


def _table(table: r.Table) -> Record:
    rows = [{"values": table.labels(row), **_cell(cell)} for row, cell in table.cells.items()]
    fields = {"variables": list(table.variables), "rows": rows}
    if not table.is_open:
        return {"kind": "table", **fields}
    ranges = [c if isinstance(c, r.Bounds) else r.Bounds(c, c) for c in table.cells.values()]
    lower = _extreme("min", [each.lower for each in ranges if each.lower is not None])
    upper = _extreme("max", [each.upper for each in ranges if each.upper is not None])
    return {"kind": "bounds", "lower": lower, "upper": upper, **fields}


def _extreme(which: str, values: list[Exact]) -> str:
    return _for_sympy(exact.function(which, values))


def _for_sympy(value: Exact) -> str:
    """Python keeps the word lambda for itself, so sympy spells that letter without its b."""
    return re.sub(r"\blambda\b", "lamda", exact.spell(value))


def _cell(cell: r.Cell) -> Record:
    if isinstance(cell, r.Bounds):
        return {"exact": None, "decimal": None, **_bounds(cell)}
    return {"exact": _spelt(cell), "decimal": None if cell is None else _decimal(cell)}


def _bounds(bounds: r.Bounds) -> Record:
    extra = _present(candidates=[_spelt(each) for each in bounds.candidates], hint=bounds.hint)
    return {"lower": _spelt(bounds.lower), "upper": _spelt(bounds.upper), **extra}


def _decimal(value: Exact) -> float | str | None:
    """A number if a double can hold it. Otherwise text, so that no reader takes it for 0."""
    decimal = approximation(value, 25)
    if decimal is None:
        return None
    if decimal == 0 or sys.float_info.min <= abs(float(decimal)) <= sys.float_info.max:
        return float(decimal)
    return f"{decimal:.15e}"


def _rewrite(step: r.Rewrite) -> Record:
    extra = _present(reason=step.reason, conditions=list(step.conditions))
    return {"rule": step.rule, "rules": list(step.rules), "text": str(step.after), **extra}


def _spelt(value: Exact | None) -> str | None:
    return None if value is None else _for_sympy(value)


def _step(step: r.Step) -> Record:
    optional = _present(
        reason=step.reason,
        assumptions=list(step.assumptions),
        needs=list(step.needs),
        nonzero=list(step.nonzero),
        left=_spelt(step.left),
        right=_spelt(step.right),
        where=step.where,
        counterexample=step.counterexample,
        missing=list(step.missing),
        slip=step.slip,
        hint=step.hint,
        lengths=list(step.lengths),
    )
    line = step.span.place.line if step.span else None
    return {"line": line, "verdict": step.verdict, "rules": list(step.rules), **optional}
