"""How large an input may be, and how long a search may take."""

from __future__ import annotations

import ctypes
import math
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symprob.errors import LimitExceeded, OutOfTime
from symprob.source import Span

FILE_BYTES = 50_000_000
STATEMENT_CHARACTERS = 1_000_000
NESTING = 100
DEPTH = 150  # of a tree, in which an operator is a level as a bracket is
DEFINITION_SIZE = 100_000
MACRO_EXPANSIONS = 20_000
EXPONENT = 100_000
RESULT_DIGITS = 1_000_000
DOMAIN_SIZE = 100_000
TERMS = 1_000_000
TABLE_ROWS = 1_000_000
TABLE_CELLS = 20_000_000
MEMORY_BYTES = 1_500_000_000

STEP_SECONDS = 2.0
QUESTION_SECONDS = 10.0

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_watched: ContextVar[float | None] = ContextVar("watched", default=None)


def require(size: float, limit: int, what: str, span: Span | None = None) -> None:
    """Refuse a size past its limit. `what` is a plural, such as "values in a domain"."""
    if size > limit:
        asked = f"{int(size):,}" if size < 1e18 else "over 10^18"
        raise LimitExceeded(f"Too many {what}: {asked}, and the limit is {limit:,}.", span)


@contextmanager
def budget(seconds: float) -> Iterator[None]:
    """Give the searches inside this many seconds, or what is left of an enclosing budget."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def extend(seconds: float) -> None:
    """Lengthen the innermost budget, for work that is no search and that a person is watching."""
    _deadline.set(_deadline.get() + seconds)


def seconds_left() -> float:
    return max(0.0, _deadline.get() - time.monotonic())


def checkpoint() -> None:
    """Stop the search if its budget is spent."""
    if time.monotonic() > _deadline.get():
        raise OutOfTime("The time budget ran out.")


class _Interrupt(BaseException):
    """Not an Exception, so that a library's `except Exception` cannot swallow it."""


def _is_importing(thread: int) -> bool:
    """An import that is cut short leaves its package broken for every later question."""
    stack = traceback.walk_stack(sys._current_frames()[thread])
    return any(frame.f_globals.get("__name__") == "importlib._bootstrap" for frame, _ in stack)


@contextmanager
def interruptible() -> Iterator[None]:
    """Hold Python code that never calls `checkpoint`, such as sympy's, to the budget."""
    checkpoint()
    if _watched.get() == _deadline.get():  # an enclosing block is held to the same moment
        yield
        return
    thread, done, firing = (
        ctypes.c_ulong(threading.get_ident()),
        threading.Event(),
        threading.Lock(),
    )

    def watch(seconds: float) -> None:
        while not done.wait(seconds):
            with firing:
                if not done.is_set() and not _is_importing(thread.value):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Interrupt))
            seconds = 0.5  # an interrupt that lands in a finaliser is lost, so send another

    # A little late, so as not to land in the midst of a checkpoint's own exception.
    seconds = min(seconds_left(), QUESTION_SECONDS) + 0.05
    token = _watched.set(_deadline.get())
    try:
        try:
            threading.Thread(target=watch, args=(seconds,), daemon=True).start()
            yield
        finally:
            with firing:  # so that a late interrupt lands here and not in the caller
                done.set()
    except _Interrupt:
        raise OutOfTime("The time budget ran out.") from None
    finally:
        done.set()
        _watched.reset(token)
