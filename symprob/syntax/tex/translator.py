"""Writes each LaTeX construct out in the plain language."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from symprob import limits
from symprob.source import Source
from symprob.syntax.tex import symbols
from symprob.syntax.tex.shapes import braced, comma, is_bracketed, is_decoration, on_own_row
from symprob.syntax.tex.symbols import COLUMN, GAP, MATHS, NOTE, NOTE_END, PROSE, ROW
from symprob.syntax.tex.tokens import (
    BEGIN,
    MACRO,
    SIGN,
    TEXT,
    Stream,
    Token,
    spelling,
)
from symprob.syntax.tex.writer import Writer


class Translator:
    """Writes tokens out in the plain language, with marks for their layout.

    A command that it does not know stays as typed. In `mixed` text, `~` is a negation.
    """

    def __init__(self, source: Source, mixed: bool = False, maths: bool = True) -> None:
        self.out = Writer(source)
        self.mixed = mixed
        self.maths = maths
        self._depth = 0
        self._fences: list[tuple[str, int]] = []

    def translate(self, tokens: Sequence[Token]) -> None:
        if not tokens:
            return
        self._depth += 1
        if self._depth > limits.NESTING:
            place = tokens[0].span(self.out.source)
            limits.require(self._depth, limits.NESTING, "nested LaTeX groups", place)
        stream, start = Stream(tokens), len(self.out)
        for token in stream:
            if token.kind == TEXT:
                self.out.characters(token, self.maths and not self.mixed, self.maths)
            elif token.kind == SIGN:
                self._sign(token, stream)
            elif token.kind == BEGIN:
                self._environment(token, stream)
            elif token.kind == MACRO and token.text in ("over", "choose"):
                self.out.insert(start, "{{" if token.text == "over" else " binom({")
                self.out.write("}/{" if token.text == "over" else "}, {", token.origins[0])
                self.translate(list(stream))
                self.out.write("}}" if token.text == "over" else "})", stream.end)
            elif token.kind == MACRO:
                self.command(token, stream)
        self._depth -= 1

    def command(self, token: Token, stream: Stream) -> None:
        """Translate one command, taking its arguments from the stream."""
        first = len(self.out)
        self._command(token.text.removeprefix("@"), token.origins[0], stream)
        self.out.backdate(first, token.origins[0])

    def _sign(self, token: Token, stream: Stream) -> None:
        at = token.origins[0]
        match token.text:
            case "{":
                stream.push([token])
                self._group(at, stream)
            case "^" | "_" if self.maths:
                self._script(token.text, at, stream)
            case "~":
                self.out.write("~" if self.mixed else GAP if stream.at_sign("~") else " ", at)
            case "&" if self.out.in_event():
                self.out.write(" & " if not stream.at_sign("&") else "", at)
            case "&":
                self.out.write(COLUMN, at)
            case "$" if not self.maths:
                inside = []
                for inner in stream:
                    if inner.is_sign("$"):
                        break
                    inside.append(inner)
                self._in_mode(True, inside, at, stream.end)
            case "^" | "_" | "#":
                self.out.write(token.text, at)

    def _group(self, at: int, stream: Stream) -> None:
        """Braces are invisible, and so group nothing, except where no reader would doubt it."""
        inside = stream.argument()
        if spelling(inside) == "," and self.out.ends_with(r"\d") and stream.ahead()[:1].isdigit():
            thousands = re.match(r"\d{3}(?!\d)", stream.ahead()) and not self.out.ends_with(r"\b0")
            self.out.write("" if thousands else ".", at)
        elif (
            self.out.ends_with(r"/\s*")
            or (stream.at_sign("^") and len(spelling(inside)) > 2 and not is_decoration(inside))
            or (self.mixed and not is_decoration(inside))
        ):
            self._around("{", inside, "}", at, stream)
        else:
            self.translate(inside)

    def _around(
        self, opener: str, inside: Sequence[Token], closer: str, at: int, stream: Stream
    ) -> None:
        self.out.write(opener, at)
        self.translate(inside)
        self.out.write(closer, max(at, stream.end - 1))

    def _in_mode(self, maths: bool, tokens: Sequence[Token], at: int, end: int) -> None:
        outer, self.maths = self.maths, maths
        if maths != outer:
            self.out.write(MATHS if maths else PROSE, at)
        self.translate(tokens)
        if maths != outer:
            self.out.write(MATHS if outer else PROSE, end)
        self.maths = outer

    def _script(self, sign: str, at: int, stream: Stream) -> None:
        plain = re.match(r"[-|!¬(\s]|[a-zA-Z]{2}", stream.ahead()) or stream.at_sign("~")
        if self.mixed and (plain or self.out.ends_with(r"_\|+")):
            self.out.write(sign, at)
            return
        if self.out.ends_with(r"\|\s*") and (sign == "_" or self._lower_limit_follows(stream)):
            self.out.close_evaluation(at)
        if self.out.ends_with(r"\]\s*") and not self.out.in_event():
            stream.push([Token(SIGN, sign, (at, at))])
            self._limits(stream)
            return
        if sign == "^" and self.out.ends_with(r"[A-Za-z]") and self._lower_limit_follows(stream):
            scripts = {sign: stream.argument()} | self._scripts(stream)  # `Y^2_1` is `Y_1^2`
            for mark in "_^":
                stream.push(braced(scripts.get(mark, []), at))
                self._script(mark, at, stream)
            return
        # Strictly a script is one character, but `0.5^10` and `wet_grass` mean what they say.
        run = stream.match(r"\d{2,}(?![\d.])|-\d+|(?![a-z]d[a-z]\b)[a-z]{3,}")
        script = [run] if run else self._operand(stream)
        text = spelling(script)
        if not text:  # what a macro's unused optional argument leaves
            return
        if sign == "^" and re.fullmatch(r"(\\prime\s*|')+", text):
            self.out.write("'" * (text.count("prime") + text.count("'")), at)
        elif sign == "^" and text in ("*", "\\ast", "\\star"):
            self.out.attach("star", at)
        elif text in ("+", "-") and self.out.in_event():  # a test's result, as in `T^-`
            self.out.attach("^{c}" if text == "-" else "", at)
        elif sign == "^" and self.out.in_event() and self._is_complement(text):
            self.out.write("^{c}", at)
        elif re.fullmatch(r"[a-zA-Z0-9]+" if sign == "_" else r"[a-zA-Z]|\d+", text):
            self.out.attach(sign + text, at)
        else:
            self.out.attach(sign, at)
            self._around("{", script, "}", at, stream)

    def _is_complement(self, script: str) -> bool:
        """Only typed text has a caret that means "and", as in `a^c`."""
        return not (self.mixed and script == "c") and bool(
            re.fullmatch(r"(\\\w+)?\W*[Cc]\W*", script)
        )

    def _lower_limit_follows(self, stream: Stream) -> bool:
        upper = stream.argument()
        follows = stream.at_sign("_")
        stream.push(braced(upper, stream.end))
        return follows

    def _operand(self, stream: Stream) -> list[Token]:
        """A script, which may be a command with its own arguments: `_\\text{low}`."""
        script = stream.argument()
        if len(script) == 1 and script[0].kind == MACRO:
            name = script[0].text
            for _ in "mm" if name in symbols.FRACTIONS else symbols.DECORATIONS.get(name, "")[-1:]:
                script += braced(stream.argument(), stream.end)
        return script

    def _scripts(self, stream: Stream) -> dict[str, list[Token]]:
        scripts: dict[str, list[Token]] = {}
        while token := stream.peek():
            is_script = token.kind == SIGN and token.text in "_^" and token.text not in scripts
            if not is_script and token[:2] not in ((MACRO, "limits"), (MACRO, "nolimits")):
                break
            stream.argument()
            if is_script:
                scripts[token.text] = self._operand(stream)
        return scripts

    def _limits(self, stream: Stream) -> None:
        """Write the scripts of a sum, an integral or a bracket, the lower one first."""
        scripts = self._scripts(stream)
        for sign in sorted(scripts, reverse=True):
            self.out.attach(sign, stream.end - 1)
            self._around("{", scripts[sign], "}", stream.end - 1, stream)

    def _command(self, name: str, at: int, stream: Stream) -> None:
        out = self.out
        if name in symbols.LOOKALIKES and (following := stream.peek()):
            scripted = following.is_sign("_") or following[:2] == (MACRO, "limits")
            name = symbols.LOOKALIKES[name] if scripted else name
        if name in symbols.SYMBOLS:
            doubled = "⊥" in symbols.SYMBOLS[name] and out.ends_with("⊥\u0338? *")
            out.write("" if doubled else symbols.SYMBOLS[name], at)
        elif name in symbols.SPACES:
            following = stream.peek()
            wide = (
                following is not None
                and following.kind == MACRO
                and following.text in symbols.SPACES
            )
            out.write(GAP if wide else " ", at)
        elif name in symbols.WORDS:
            out.word(symbols.WORDS[name], at)
        elif name in symbols.DECORATIONS:
            stream.match(r"\*")
            self._decoration(symbols.DECORATIONS[name], at, stream)
        elif name in symbols.FRACTIONS:
            above, below = stream.argument(), stream.argument()
            if re.fullmatch(r"(\\mathrm\{d\}|d)\s*(\\?[a-z]+)", spelling(below)) and re.match(
                r"\\mathrm\{d\}|d\b|d[A-Z]", spelling(above)
            ):
                out.write(" \\derivative ", at)  # which must not pass for a quotient
            self._around("{{", above, "}/", at, stream)
            self._around("{", below, "}}", max(at, stream.end - 1), stream)
        elif name in symbols.OPERATORS:
            out.word(symbols.OPERATORS[name], at)
            inside = stream.argument() if stream.at_sign("{") else []
            if symbols.OPERATORS[name] == "Cov" and inside and stream.at_sign("{"):
                inside += [comma(inside[-1]), *stream.argument()]
            if inside and not is_bracketed(inside):
                self._around("(", inside, ")", at, stream)
            else:
                self.translate(inside)
        elif name in symbols.BIG_OPERATORS:
            out.word(symbols.BIG_OPERATORS[name], at)
            out.integrating |= name == "int"
            self._limits(stream)
            out.write(" ", stream.end)
        else:
            self._construct(name, at, stream)

    def _decoration(self, arguments: str, at: int, stream: Stream) -> None:
        for role in arguments:
            inside = stream.optional() or [] if role == "[" else stream.argument()
            if role == "n":
                self.out.write(NOTE, at)
                self.translate(inside)
                self.out.write(NOTE_END, stream.end)
            elif role in "mt":
                self.out.part()
                self._in_mode(self.maths and role == "m", inside, at, stream.end)
                self.out.part()

    def _construct(self, name: str, at: int, stream: Stream) -> None:
        out = self.out
        match name:
            case "left" | "right" | "mleft" | "mright":
                self._fence(name.endswith("left"), stream.argument(), at)
            case "lvert" | "rvert":
                self._fence(name == "lvert", [Token(TEXT, "|", (at, at))], at)
            case "{" | "lbrace":
                out.open_brace(at)
            case "}" | "rbrace":
                out.close_brace(at)
            case ",":
                grouped = out.ends_with(r"\d") and re.match(r"\d{3}(?![\d.])", stream.ahead())
                out.write("" if grouped else " ", at)
            case "\\" | "cr" | "newline" | "linebreak":
                stream.match(r"\*?( *\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?")
                out.write(ROW, at)
            case "intertext" | "shortintertext":
                self._in_mode(False, on_own_row(stream.argument(), at), at, stream.end)
            case "bar" | "overline" | "widebar" | "dot":
                self._overline(name, stream.argument(), at, stream)
            case "hat" | "widehat" | "tilde" | "widetilde" if self.maths:
                self.translate(stream.argument())
                out.attach(name.removeprefix("wide"), at)
            case "sqrt":
                degree = stream.optional()
                if degree:
                    self._around("{(", stream.argument(), ")^{1/(", at, stream)
                    self._around("", degree, ")}}", at, stream)
                else:
                    self._around(" sqrt(", self._operand(stream), ")", at, stream)
            case "binom" | "dbinom" | "tbinom":
                self._around(" binom(", stream.argument(), ", ", at, stream)
                self._around("", stream.argument(), ")", at, stream)
            case "argmax" | "argmin":
                out.write(" \\arg ", at)
            case "diagbox" | "backslashbox" | "slashbox":
                stream.optional()
                self._around("", stream.argument(), symbols.SYMBOLS["backslash"], at, stream)
                self.translate(stream.argument())
            case "abs":
                self._around(" abs(", stream.argument(), ")", at, stream)
            case "underbrace" | "overbrace":
                self.translate(stream.argument())
                if stream.at_sign("_") or stream.at_sign("^"):
                    stream.argument()
                    self._operand(stream)
            case "overset" | "underset" | "stackrel":
                note = stream.argument()
                self.translate(stream.argument())
                self._around(NOTE, note, NOTE_END, stream.end, stream)
            case "xlongequal":
                out.write(" = ", at)
                self._decoration("[n", at, stream)
            case "substack":
                rows = stream.argument()
                self.translate([comma(t) if t[:2] == (MACRO, "\\") else t for t in rows])
            case "ensuremath":
                self._in_mode(True, stream.argument(), at, stream.end)
            case "not" | "centernot":
                self._negation(stream.argument(), at, stream)
            case "hspace" | "mspace":
                stream.match(r"\*")
                out.write(" " if spelling(stream.argument()).startswith("-") else GAP, at)
            case "mkern" | "kern" | "hskip" | "mskip" | "vskip":
                stream.match(r"\s*-?[\d.]+\s*[a-z]{2}")
            case "(" | ")" | "[" | "]":
                out.write(MATHS if self.maths or name in "([" else PROSE, at)
            case _:
                out.write(f" \\{name} " if self.maths else " ", at)

    def _fence(self, opens: bool, delimiter: list[Token], at: int) -> None:
        """`\\left` or `\\right`. Two bars are an absolute value, and `. |` an antiderivative."""
        shape = spelling(delimiter)
        shape = "|" if shape in ("\\vert", "\\lvert", "\\rvert") else shape
        if opens:
            self._fences.append((shape, len(self.out)))
        opener, start = self._fences.pop() if self._fences and not opens else ("", 0)
        if (opener, shape) == ("|", "|"):
            self.out.delete(start)
            self.out.insert(start, " abs(")
            self.out.write(")", at)
        elif (opener, shape) == (".", "|") and not self.out.in_event():
            self.out.insert(start, "[")
            self.out.write("]", at)
        elif (opener, shape) == ("\\{", "."):  # a brace round a list of equations
            self.out.delete(start)
        elif shape in ("<", ">", "|"):
            self.out.write({"<": "⟨", ">": "⟩", "|": "|"}[shape], at)
        elif shape != ".":
            self.translate(delimiter)

    def _overline(self, name: str, inside: list[Token], at: int, stream: Stream) -> None:
        digits = spelling(inside)
        decimal = self.out.ends_with(r"\d*\.\d*")
        if decimal and re.fullmatch("[0-9]{1,20}", digits):
            places = len(decimal.partition(".")[2])
            value = Fraction(f"0{decimal}0") + Fraction(int(digits), 10 ** len(digits) - 1) / (
                10**places
            )
            self.out.replace_end(decimal, f"{{{{{value.numerator}}}/{{{value.denominator}}}}}")
        elif name == "dot":
            self.out.write(" \\dot ", at)
        elif re.fullmatch(r"\\?[a-zA-Z]+(_\w)?", digits) and self._is_in_arithmetic(stream):
            self.translate(inside[:1] if "_" in digits else inside)
            self.out.attach("bar" + "".join(digits.partition("_")[1:]), at)
        else:
            self.out.conjoin(at)
            simple = re.fullmatch(r"[a-zA-Z]", digits) and stream.at_sign("_")
            self._around("¬" if simple else "¬(", inside, "" if simple else ")", at, stream)
            if re.match(r"\s*(?!and\b|or\b)[a-zA-Z]", stream.ahead()):
                self.out.conjoin(stream.end)

    def _is_in_arithmetic(self, stream: Stream) -> bool:
        """Whether a letter with a bar stands here for a mean, and not for a complement."""
        following = re.sub(r"\A_(\w|\{[^{}]*\})", "", stream.upcoming()).lstrip()
        is_compared = re.match(r"[-+=<>/]|\^\{?\d|\\(?:[lg]eq?|sim|approx)\b", following)
        if self.out.in_event():
            return bool(is_compared or self.out.ends_with(r"[<>] *=? *|[(,] *(\w+\(\w\))?\|"))
        return bool(is_compared or self.out.ends_with(r"[-+*/=\d] *|[A-Za-z{][(\[{] *|\w"))

    def _negation(self, inside: list[Token], at: int, stream: Stream) -> None:
        while spelling(inside) == "\\!":
            inside = stream.argument()
        name = spelling(inside).removeprefix("\\")
        name = "perp" if symbols.SYMBOLS.get(name) == symbols.SYMBOLS["perp"] else name
        if name in symbols.NEGATED:
            self.out.write(symbols.NEGATED[name], at)
        else:
            self._around("¬", inside, "", at, stream)

    def _matrix(self, body: list[Token], at: int, stream: Stream) -> None:
        """One row or one column is a vector."""
        while body and not spelling(body[-1:]).strip("\\"):
            body.pop()
        breaks = {t[:2] for t in body} & {(SIGN, "&"), (MACRO, "\\")}
        entries = [comma(t) if t[:2] in breaks else t for t in body]
        if len(breaks) < 2:
            self._around("⟨" * len(breaks), entries, "⟩" * len(breaks), at, stream)
            return
        ends = [n for n, token in enumerate(body) if token[:2] == (MACRO, "\\")]
        for start, end in pairwise([-1, *ends, len(body)]):
            opener = " matrix(⟨" if start < 0 else ", ⟨"
            self._around(opener, entries[start + 1 : end], "⟩", at, stream)
        self.out.write(")", stream.end - 1)

    def _environment(self, begin: Token, stream: Stream) -> None:
        name, at = begin.text.rstrip("*"), begin.origins[0]
        self._decoration(symbols.ENVIRONMENT_ARGUMENTS.get(name, ""), at, stream)
        stream.match(r"\[[tbc]\]")
        if not self.maths:
            return
        body = stream.environment(begin.text)
        bracketed = name == "array" and self.out.ends_with(r"[(\[⟨]\s*")
        if name in symbols.VECTOR_ENVIRONMENTS or bracketed:
            self._matrix(body, at, stream)
        elif name.endswith("cases") and not self.out.ends_with(r"[=≈∝]\s*[^=≈∝\n]*"):
            self.translate(body)  # a brace round a list of equations
        elif name.endswith("cases") or name.lower() == "vmatrix":
            self.out.write(" \\cases " if name.endswith("cases") else " \\determinant ", at)
        else:
            self.translate(body)
