"""The `symprob` command. Each interface is imported only when it is asked for."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from symprob import limits
from symprob.errors import FileError, SymprobError
from symprob.options import Options
from symprob.premises.declaring.files import read_source
from symprob.results import exit_status
from symprob.session import Session
from symprob.source import Source
from symprob.syntax import statements as s
from symprob.syntax.script import read_script
from symprob.ui import flags
from symprob.ui.blocks import Display
from symprob.ui.console import Console, progress_bar, with_pictures_saved

INTERRUPTED, BROKEN_PIPE = 130, 141  # what a shell reports for these signals


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["eval", "run", "check", "serve"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "check":
            from symprob.ui.check_command import check

            return check
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        """Left to click, both of these would end with status 1, which means `invalid`."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(BROKEN_PIPE)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@flags.models
@flags.judging
@click.version_option(package_name="symprob", prog_name="symprob")
@click.pass_context
def main(context: click.Context, /, models: tuple[str, ...], options: Options) -> None:
    """Exact answers, worked solutions and checked derivations, in textbook notation.

    With no command, this starts the REPL. Type `help` or `examples` there.

    \b
    Examples:
      symprob -m dentist.prob
      symprob eval -m dentist.prob 'P(Cavity | toothache, catch)'
      symprob eval 'P(a | b) = P(b | a) P(a) / P(b)'
      symprob check homework.tex -m problem.prob

    \b
    Exit status:
      0  all answered, and every claim holds
      1  a claim is invalid
      2  an error, or a step that cannot be read
      3  something is undecided, or assumes what is not stated
    """
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if context.invoked_subcommand is None:
        from symprob.ui.repl import start

        context.exit(start(flags.session_with(models, options, Console())))
    if models or options != Options():
        command = context.invoked_subcommand
        raise click.UsageError(f"Options go after the command: symprob {command} -m MODEL ...")


@main.command("eval", short_help="Answer questions.")
@click.argument("expressions", nargs=-1, required=True, metavar="EXPR...")
@flags.models
@flags.as_json
@flags.latex
@flags.whole
@flags.judging
def evaluate(
    expressions: tuple[str, ...], models: tuple[str, ...], options: Options, **form: bool
) -> None:
    """Answer questions. Each EXPR is a question or a premise, and they run in order.

    \b
    Examples:
      symprob eval -m dentist.prob 'P(cavity | toothache)' 'P(Catch)'
      symprob eval 'P(s|m) = 0.7' 'P(m) = 1/50000' 'P(s) = 1%' 'explain P(m|s)'
      symprob eval --latex 'derive P(A | B) from P(A), P(B | A)'
    """
    console = _console(lines=False, **form)
    _finish(flags.session_with(models, options, console), _statements(expressions), console)


@main.command(short_help="Run a .prob file.")
@click.argument("file")
@flags.models
@flags.as_json
@flags.latex
@flags.whole
@flags.judging
def run(file: str, models: tuple[str, ...], options: Options, **form: bool) -> None:
    """Run the premises and questions of a .prob FILE, or of standard input if FILE is -.

    It goes on after an error in a question, and stops after one in a premise.

    \b
    Examples:
      symprob run dentist.prob
      symprob run questions.prob -m alarm.bif --json
    """
    console = _console(lines=True, **form)
    _finish(flags.session_with(models, options, console), _script(file), console)


@main.command(short_help="Serve the web page, to this machine only.")
@flags.models
@click.option("--port", type=click.IntRange(0, 65535), default=8347, show_default=True)
@click.option("--open/--no-open", "browse", default=True, help="Open the page in a browser.")
def serve(models: tuple[str, ...], port: int, browse: bool) -> None:
    """Serve a page that checks your work as you type it. Only this machine can reach it.

    \b
    Examples:
      symprob serve
      symprob serve -m problem.prob --port 9000 --no-open
    """
    if find_spec("flask") is None:
        raise click.UsageError("The page needs the [web] extra, or: pip install flask")
    from symprob.ui.web.server import serve_page

    serve_page(flags.session_with(models, Options(), Console()).premises, port, browse)


def _console(lines: bool, as_json: bool, latex: bool, whole: bool) -> Console:
    if as_json and latex:
        raise click.UsageError("Choose one of --json and --latex.")
    display = Display(whole=whole, lines=lines)
    return Console("json" if as_json else "latex" if latex else "text", display)


def _finish(session: Session, statements: Iterable[s.Statement], console: Console) -> None:
    with progress_bar():
        sys.exit(exit_status(console.show_all(with_pictures_saved(session.run(statements)))))


def _statements(arguments: Iterable[str]) -> Iterator[s.Statement]:
    """Each argument is read alone, so that none swallows the next, but lines are counted on."""
    lines = 0
    for argument in arguments:
        yield from read_script(Source("\n" * lines + argument))
        lines += argument.count("\n") + 1


def _script(file: str) -> Iterable[s.Statement]:
    try:
        return read_script(_standard_input() if file == "-" else read_source(Path(file)))
    except SymprobError as error:
        return [s.Malformed(error, True)]


def _standard_input() -> Source:
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    limits.require(len(data), limits.FILE_BYTES, "bytes on standard input")
    try:
        return Source(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise FileError("Standard input is not UTF-8 text.") from None
