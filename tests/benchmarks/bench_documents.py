"""Times open work: documents with ever more facts of their own, or the files that are named.

A made-up document has a fact and a chain that uses it in each paragraph. Each document is read and
checked once, in this process, so the first also pays for the imports that it needs.
"""

import sys
import time
from pathlib import Path

from symprob.homework.submission import check_document
from symprob.readers.documents import read_document
from symprob.results import Check
from symprob.session import Session
from symprob.source import Source

PARAGRAPH = r"$P(a{0} | b{0}) = 0.{1}$, so $P(\neg a{0} | b{0}) = 1 - P(a{0} | b{0}) = 0.{2}$"


def made_up(facts):
    text = "\n\n".join(PARAGRAPH.format(n, n % 9 + 1, 9 - n % 9) for n in range(facts))
    return f"{facts:,} facts", text, ".md"


def main():
    named = [(path.name, path.read_text("utf-8"), path.suffix) for path in map(Path, sys.argv[1:])]
    print("| document | steps | seconds | ms a step |\n|---|---|---|---|")
    for name, text, suffix in named or map(made_up, (250, 1000, 4000)):
        start = time.perf_counter()
        answers = list(check_document(read_document(Source(text), suffix), Session()))
        seconds = time.perf_counter() - start
        steps = sum(len(each.result.steps) for each in answers if isinstance(each.result, Check))
        print(f"| {name} | {steps:,} | {seconds:.2f} | {1000 * seconds / max(steps, 1):.1f} |")


if __name__ == "__main__":
    main()
