"""A session that takes one entry at a time: statements, or a command such as `undo`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from symprob.errors import FileError, NotationError, SymprobError, UnknownName, did_you_mean
from symprob.premises.resolving.usage import as_premise
from symprob.premises.store import Premises
from symprob.results import Answer, Check, Notice
from symprob.session import Session
from symprob.source import Source
from symprob.syntax import statements as s
from symprob.syntax.keywords import KEYWORDS
from symprob.syntax.names import GREEK, fold, words_of
from symprob.syntax.script import read_script
from symprob.ui.blocks import Block, Code, Display, Line, Working
from symprob.ui.console import Console, progress_bar, with_pictures_saved
from symprob.ui.examples import examples
from symprob.ui.overview import overview, roll_call
from symprob.ui.render import drawn
from symprob.ui.repl import help
from symprob.ui.typed import continues_chain, read_typed
from symprob.ui.views import blocks

COMMANDS = ("help", "show", "undo", "reset", "save", "examples", "whole", "latex", "quit")
DISPLAY = Display(on_request="`whole`")

_SYNONYMS = {"?": "help", "exit": "quit", "example": "examples"}
_WORDS = "|".join(map(re.escape, [*COMMANDS, *_SYNONYMS]))
_COMMAND = re.compile(rf"\s*+[:%]?({_WORDS})(\(\w*\)|\s++(?![=~]\s|[=~]\Z)[^=]*|)\Z")


class Change(NamedTuple):
    """What `undo` takes back, and the premises before it."""

    what: str
    before: Premises


@dataclass
class Shell:
    """`confirm` asks a person a yes-or-no question; with nobody there, the answer is no."""

    session: Session = field(default_factory=Session)
    confirm: Callable[[str], bool] = lambda question: False
    finished: bool = False
    _console: Console = field(default_factory=Console)
    _changes: list[Change] = field(default_factory=list)
    _chain: list[str] = field(default_factory=list)  # the entries that a relation would continue
    _last: Answer | None = None

    def enter(self, text: str) -> list[Answer]:
        """Run an entry and print what comes of it. If it is interrupted, the model is as it was."""
        self._console = Console(display=DISPLAY)
        answers: list[Answer] = []
        for is_command, lines in groupby(text.split("\n"), lambda x: bool(_COMMAND.fullmatch(x))):
            for part in lines if is_command else ["\n".join(lines)]:
                before = self.session.premises
                try:
                    answers += self._command(part) if is_command else self._statements(part)
                except SymprobError as error:
                    answers.append(self._console.show(Answer(s.Statement(), error)))
                except BaseException:
                    self.session.premises = before
                    raise
        return answers

    def _say(self, *parts: Block | str) -> None:
        said = (Line((part,), tone="aside") if isinstance(part, str) else part for part in parts)
        self._console.print(drawn(said, colour=True))

    def _statements(self, text: str) -> list[Answer]:
        if continues_chain(text) and self._chain:
            return self._continued(text)
        statements = read_typed(text, self.session.premises.names)
        if not statements:
            return []
        last = statements[-1]
        if len(statements) == 1 and isinstance(last, s.Evaluate):
            self._refuse_stray_words(last)
        self._chain = []
        if isinstance(last, s.Chain | s.Evaluate) and last.span:
            self._chain = [re.sub(r"\Acheck\b", "", last.span.typed).strip()]
        loads = any(isinstance(statement, s.Load) for statement in statements)
        before = self.session.premises
        answers = self._run(statements, text)
        if loads and len(self.session.premises.statements) > len(before.statements):
            self._say(f"Loaded. {roll_call(self.session.premises)}")
        return answers

    def _refuse_stray_words(self, question: s.Evaluate) -> None:
        """To the language, `hlep` is a parameter; at a prompt, it is a mistyped command."""
        first, *_ = (words_of(question.expression) or "?").split()
        premises = self.session.premises
        unknowns = {name for item in premises.items for name in item.unknowns}
        known = {*premises.vocabulary.spellings(), *premises.vocabulary.parameters, *unknowns}
        if len(first) == 1 or fold(first) in map(fold, {*known, *GREEK, "oo"}):
            return
        keywords = [*COMMANDS, *KEYWORDS, "load"]
        if first in keywords:
            raise NotationError(f"`{first}` needs more after it.", hint=f"Try: help {first}")
        hint = did_you_mean(first, keywords) or "`help` says what can be typed."
        raise UnknownName(f"{first} is neither a command nor a name in the model.", hint=hint)

    def _run(self, statements: list[s.Statement], what: str) -> list[Answer]:
        before = self.session.premises
        with progress_bar():
            answers = self._console.show_all(with_pictures_saved(self.session.run(statements)))
        failed = answers[-1] if answers and isinstance(answers[-1].result, SymprobError) else None
        if len(self.session.premises.statements) > len(before.statements):
            self._changes.append(Change(what, before))
        elif failed:
            self.session.premises = before
        if failed and as_premise(failed.statement) and len(statements) > 1:
            self._say("That premise was refused, and what came after it was not run.")
        elif failed and self._is_rounded_answer(failed):
            self._say("As an answer, it is right but for rounding. Start with `check` to say so.")
        results = [a for a in answers if not isinstance(a.result, SymprobError | Notice)]
        self._last = results[-1] if results else self._last
        return answers

    def _is_rounded_answer(self, refusal: Answer) -> bool:
        """Whether a fact was refused only because it rounds what the model already implies."""
        if not isinstance(refusal.statement, s.Given):
            return False
        restated = self.session.answer(refusal.statement.chain).result
        return isinstance(restated, Check) and restated.verdict == "rounded"

    def _continued(self, text: str) -> list[Answer]:
        """Check the chain with more steps, and show only those."""
        so_far = "check " + "\n".join(self._chain)
        earlier, *_ = read_typed(so_far, self.session.premises.names)
        done = len(earlier.relations) if isinstance(earlier, s.Chain) else 0
        session = self.session
        assumed = bool(self._changes) and [self._changes[-1].what.strip()] == self._chain
        if assumed:  # its first line looked like a fact, and must not be its own proof
            session, done = replace(session, premises=self._changes[-1].before), 0
        first, *rest = session.run(read_typed(f"{so_far}\n{text}", session.premises.names))
        if not isinstance(first.result, Check):
            return self._console.show_all([first, *rest])
        if assumed:
            self.session.premises = session.premises
            self._say(f"`{self._changes.pop().what}` begins this chain, so it is no longer a fact.")
        self._chain.append(text)
        self._last = first
        working, *_ = shown = blocks(first, DISPLAY)
        if isinstance(working, Working) and 0 < done < len(first.result.steps):
            shown = [Working(working.rows[done + 1 :])]
        self._say(*shown)
        return [first, *self._console.show_all(rest)]

    def _command(self, line: str) -> list[Answer]:
        ((word, argument),) = _COMMAND.findall(line)
        name, argument = _SYNONYMS.get(word, word), argument.strip(" \t\r\"'")
        argument = re.sub(r"\A\((\w*)\)\Z", r"\1", argument)
        if name in ("help", "show", "save", "examples"):
            getattr(self, name)(argument)
        elif argument:
            raise NotationError(f"{name} takes nothing after it.")
        else:
            getattr(self, name)()
        return []

    def help(self, topic: str) -> None:
        self._say(*help.about(topic))

    def show(self, name: str) -> None:
        self._say(*overview(self.session.premises, name))

    def undo(self) -> None:
        if len(self._chain) > 1:
            self._say(f"Took back the step {_brief(self._chain.pop())}")
        elif self._changes:
            what, self.session.premises = self._changes.pop()
            self._chain = []
            self._say(f"Took back {_brief(what)}")
        else:
            self._say("There is nothing to take back.")

    def reset(self) -> None:
        self._changes.append(Change("reset", self.session.premises))
        self.session.premises, self.session.last, self._chain = Premises(), None, []
        self._say("The model is empty. `undo` brings it back.")

    def save(self, name: str) -> None:
        from symprob.premises.declaring.files import write_whole
        from symprob.premises.saving import as_text

        if not name:
            raise FileError("`save` needs the name of a file.", hint="Type: save model.prob")
        path = Path(os.path.expanduser(name))
        if path.is_dir():
            raise FileError(f"{path} is a folder.", hint=f"Type: save {path / 'model.prob'}")
        path = path.with_suffix(path.suffix or ".prob")
        if path.suffix.lower() != ".prob":
            raise FileError(
                "A model is saved as a .prob file.", hint=f"Type: save {path.stem}.prob"
            )
        text = as_text(self.session.premises)
        if path.exists() and not self.confirm(f"{path} exists. Replace it?"):
            raise FileError(f"{path} exists, and was left as it is.", hint="Choose another name.")
        write_whole(path, text.encode())
        self._say(f"Saved {path}.")

    def examples(self, name: str) -> None:
        known = examples()
        if not name:
            self._say(*help.catalogue(known.values()))
            return
        if (example := known.get(name.lower().removesuffix(".prob"))) is None:
            hint = did_you_mean(name, known) or "`examples` lists them."
            raise UnknownName(f"There is no example called {name}.", hint=hint)
        script = list(read_script(Source(example.text)))
        fresh = Session()
        self._console.show_all(fresh.run(filter(None, map(as_premise, script))))
        self._changes.append(Change(f"examples {name}", self.session.premises))
        replaced = " It replaces your model, which `undo` brings back."
        status = "Loaded." + replaced * bool(self.session.premises.statements)
        self.session.premises, self._chain = fresh.premises, []
        questions = [each.span.typed for each in script if each.span and not as_premise(each)]
        self._say(Line((example.title,)), f"{status} {roll_call(fresh.premises)}")
        self._say(Code("Try", "\n".join(["show", *questions])))

    def whole(self) -> None:
        Console(display=replace(DISPLAY, whole=True)).show(self._last_answer())

    def latex(self) -> None:
        Console("latex", DISPLAY).show(self._last_answer())

    def quit(self) -> None:
        self.finished = True

    def _last_answer(self) -> Answer:
        if self._last is None:
            raise NotationError("There is no answer yet.", hint="Ask a question first.")
        return self._last


def _brief(text: str) -> str:
    first, *rest = text.strip().split("\n")
    return f"`{first}`" + (f" and the {len(rest)} lines after it." if rest else ".")
