"""What each LaTeX command stands for in the plain language, and the marks that keep its layout."""

from __future__ import annotations

# A translation keeps the layout that tells a calculation from the words around it.
MATHS, PROSE = "\x02", "\x03"  # the mode of the characters that follow
NOTE, NOTE_END = "\x0e", "\x0f"  # around a side note
GAP = "\t"
COLUMN = "\v"
ROW = "\n"
SOURCE_BREAK = "\r"  # a line break that TeX ignores, and so only a hint of a gap
MARKS = MATHS + PROSE + NOTE + NOTE_END


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, listed in rows.items() for name in listed.split()}


GREEK = names(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
FUNCTIONS = names(
    "log ln exp max min sin cos tan arcsin arccos arctan sinh cosh tanh erf lim sup inf"
)

WORDS = {
    **{name: name for name in GREEK | FUNCTIONS},
    **{f"var{name}": name for name in ("epsilon", "theta", "phi", "rho", "sigma")},
    **_table({"oo": "infty", "in": "in", "not in": "notin", "l": "ell", "for all": "forall"}),
    **_table({"true": "top true True", "false": "false False"}),
}

# These come from a course's style file, which is seldom handed in with the work.
OPERATORS = _table(
    {
        "P": "P Pr pr PP Prob prob Pb bP bbP Pbb Prb",
        "E": "E EE Ex Exp bE bbE Ebb expect",
        "Var": "Var var V VV",
        "Cov": "Cov cov",
    }
)

BIG_OPERATORS = _table(
    {"sum": "sum", "prod": "prod", "int": "int", "∪": "bigcup bigvee", "∩": "bigcap bigwedge"}
)
LOOKALIKES = {"Sigma": "sum", "Pi": "prod", "cup": "bigcup", "cap": "bigcap"}  # with a script

SYMBOLS = _table(
    {
        " | ": "mid given cond",
        "|": "vert textbar | Vert",
        " ∧ ": "land wedge",
        " ∨ ": "lor vee",
        " ∩ ": "cap",
        " ∪ ": "cup sqcup",
        " ∩ ¬": "setminus backslash smallsetminus",
        "¬": "neg lnot textlnot",
        "~": "sim textasciitilde thicksim texttildelow",
        "^": "textasciicircum",
        " * ": "cdot times ast cdotp centerdot bullet odot texttimes textperiodcentered",
        " / ": "div slash",
        " ≈ ": "approx simeq cong approxeq doteq thickapprox fallingdotseq risingdotseq",
        " ∝ ": "propto varpropto",
        " = ": "equiv coloneqq triangleq eqqcolon defeq",
        " != ": "neq ne",
        " <= ": "le leq leqslant leqq",
        " >= ": "ge geq geqslant geqq",
        " < ": "lt ll",
        " > ": "gt gg",
        "<": "textless",
        ">": "textgreater",
        "⟨": "langle lang",
        "⟩": "rangle rang",
        "[": "lbrack",
        "]": "rbrack",
        "⌊": "lfloor",
        "⌋": "rfloor",
        "⌈": "lceil",
        "⌉": "rceil",
        "(": "lparen",
        ")": "rparen",
        " ... ": "dots ldots cdots dotsc dotsb dotsm dotso textellipsis",
        " ⊥ ": "perp bot Perp Vbar indep independent ind ci CI bigCI upmodels upvDash",
        " ⊥̸ ": "nperp nindep notindep nVbar",
        " ⇒ ": "implies Rightarrow Longrightarrow iff Leftrightarrow Longleftrightarrow "
        "therefore leadsto leftrightarrow",
        " ∵ ": "because",
        " -> ": "to rightarrow longrightarrow",
        " <- ": "leftarrow gets longleftarrow Leftarrow",
        " ≻ ": "succ",
        " ⪰ ": "succeq succsim",
        " ⪯ ": "preceq precsim",
        " ≺ ": "prec",
        " ± ": "pm",
        "∅": "emptyset varnothing",
        " ⊆ ": "subset subseteq",
        "'": "prime",
        "c": "complement",
        ":": "colon",
        "%": "%",
        " & ": "&",
        "_": "_ textunderscore",
        "#": "#",
        " ": "enspace thinspace medspace thickspace space nobreakspace xspace",
        GAP: "quad qquad hfill eqno leqno",
        " ∎ ": "qed qedhere square blacksquare Box checkmark qedsymbol",
        "": "! / - $ pounds euro textdollar displaystyle textstyle scriptstyle scriptscriptstyle "
        "limits nolimits nonumber notag IEEEnonumber IEEEyesnumber middle "
        "big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr "
        "biggr Biggr bigm Bigm biggm Biggm bf it rm sf tt cal em sc bfseries itshape boldmath "
        "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge allowbreak "
        "displaybreak protect relax mathstrut strut negthinspace negmedspace hline centering "
        "noindent toprule midrule bottomrule vdots delimsize",
    }
)
SPACES = frozenset(" \n\t\r;:>")

# What stands in a translation for maths that the language does not have.
UNSUPPORTED = {
    "\\arg": "an arg max",
    "\\derivative": "a derivative",
    "\\determinant": "a determinant",
    "\\cases": "a definition by cases",
}

NEGATED = {"=": " != ", "in": " not in ", "perp": " ⊥̸ ", "equiv": " != ", "approx": " != "}

# Each command's arguments: `[` is an optional one and `{` a required one, both dropped;
# `m` is kept as it is, `t` is kept as text, and `n` is a side note.
DECORATIONS = _table(
    {
        "m": "mathrm mathit mathbf mathsf mathtt mathbb mathcal mathscr mathfrak mathds mathbbm "
        "mathnormal Bbb bm boldsymbol pmb bold operatorname boxed Aboxed underline uline vec "
        "mathop mathrel mathbin mathord mathopen mathclose mathclap mathllap mathrlap "
        "cancel bcancel xcancel shoveleft shoveright lefteqn num hl highlight",
        "[m": "smash bbox",
        "t": "text textrm textit textbf textsf texttt textsc textup textsl textnormal emph "
        "mbox hbox fbox",
        "[[t": "framebox makebox",
        "[{m": "textcolor mathcolor",
        "[{t": "colorbox parbox scalebox",
        "{m": "cancelto href raisebox",
        "{{t": "fcolorbox resizebox multicolumn multirow",
        "[{": "color label vspace phantom hphantom vphantom cline cmidrule noalign sout st cite "
        "rowcolor cellcolor pagestyle thispagestyle usepackage documentclass usetikzlibrary "
        "geometry hypersetup lstset graphicspath bibliography bibliographystyle "
        "title author date lhead chead rhead lfoot cfoot rfoot fancyhead fancyfoot",
        "{{": "setlength addtolength setcounter addtocounter newtheorem",
        "[{{": "rule",
        "{{{": "definecolor",
        "n": "tag marginpar eqref ref",
    }
)

FRACTIONS = names("frac dfrac tfrac cfrac sfrac nicefrac")
VECTOR_ENVIRONMENTS = names("pmatrix bmatrix Bmatrix matrix smallmatrix")
# The arguments that follow `\begin{...}`, in the notation of DECORATIONS.
ENVIRONMENT_ARGUMENTS = _table(
    {
        "[{": "array subarray alignat alignedat IEEEeqnarray empheq tabular longtable minipage",
        "{": "multicols",
        "{[{": "tabularx",
        "[": "enumerate itemize description figure table tcolorbox mdframed",
    }
)
