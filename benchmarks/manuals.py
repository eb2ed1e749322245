"""`check` and `fix` on real manuals under Google's word list.

    .venv/bin/python benchmarks/manuals.py fix|speed FOLDER [--out runs/manuals] [--vale PROGRAM]

FOLDER has a folder for each manual, and Vale's style as vale-google/Google. `speed` needs the manuals flask and mkdocs.
`fix` works on a copy, compares it with the original by parsers that g2lc does not use, and writes what changed and what
was left, to be labelled. Files whose names have an even CRC-32 are for tuning. Of the other files' changes it draws a
sample in which no term has over a third. Run `speed` on a quiet machine.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from docutils import nodes
from docutils.core import publish_doctree
from markdown_it import MarkdownIt

import g2lc
from g2lc.data.io.glossaries import read_glossary
from g2lc.text.changes import Change, splices

RULE = "vale-google/Google/WordList.yml"
G2LC = Path(sys.executable).with_name("g2lc")
# Ten finds, each of which is put to the critic: seven terms of several senses, and three words that can go.
FINDS = (
    "The firm sends a report each month. Hit Enter to go on. Each client gets an invoice. You can purchase more seats. "
    "The issue is known. Simply open the file. It is very fast. Kill the job if it hangs. Just wait. Touch the icon."
)
TERMS = {"firm": "company", "hit": "press", "client": "customer", "purchase": "buy", "issue": "problem"}
TERMS |= {"kill": "stop", "touch": "tap"}


def manuals_in(folder: Path) -> list[str]:
    """Return the names of the manuals' folders."""
    return sorted(path.name for path in folder.iterdir() if path.is_dir() and path.name != Path(RULE).parts[0])


def copied(folder: Path, to: Path) -> Path:
    shutil.rmtree(to, ignore_errors=True)
    for name in manuals_in(folder):
        shutil.copytree(folder / name, to / name)
    (to / ".git").mkdir()  # or the ignore rules of the folder above would hide the copy
    return to


def documents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".mdx", ".rst"))


def structure(path: Path) -> list[object]:
    """Every element, with the content of those that are code."""
    if path.suffix == ".rst":
        tree = publish_doctree(path.read_text(), settings_overrides={"report_level": 5, "file_insertion_enabled": 0})
        elements = tree.findall(nodes.Element)
        return [(one.tagname, one.astext() if isinstance(one, nodes.literal) else "") for one in elements]
    blocks = MarkdownIt("commonmark").enable("table").parse(path.read_text())
    tokens = (token for block in blocks for token in (block, *(block.children or ())))
    return [(one.type, one.content if one.tag == "code" else "") for one in tokens if one.type != "text"]


def broken_links(folder: Path) -> int:
    """Links in Markdown to a heading that is not there. In reStructuredText, docutils puts those in the structure."""
    pages = {path: path.read_text() for path in documents(folder) if path.suffix != ".rst"}
    anchors = {
        (path.stem, re.sub(r"[^\w -]", "", title.lower()).strip().replace(" ", "-"))
        for path, text in pages.items()
        for title in re.findall(r"(?m)^#+ (.*)", text)
    }
    links = (
        (Path(page).stem or path.stem, anchor)
        for path, text in pages.items()
        for page, anchor in re.findall(r"(?:\]\(|\]: )([^\s:#)]*)#([\w-]+)", text)
    )
    return sum(link not in anchors for link in links)


class SheetRow(NamedTuple):
    """A change, or a find that was left, in its context."""

    file: str
    half: str
    outcome: str
    term: str  # empty for a find that was left, and for a change that follows from another, such as an underline's
    text: str


def _half_of(name: str) -> str:
    return "test" if zlib.crc32(name.encode()) % 2 else "tuning"


def _in_context(text: str, start: int, stop: int, mark: str) -> str:
    """Return the text round a span on one line, with a mark in the span's place."""
    return " ".join(f"{text[max(0, start - 120) : start]}[[{mark}]]{text[stop : stop + 90]}".split())


def changed_rows(folder: Path, copy: Path) -> Iterator[SheetRow]:
    """Yield a row for each difference between the manuals and their fixed copy."""
    glossary = read_glossary(folder / RULE)
    for path in documents(copy):
        name = path.relative_to(copy).as_posix()
        old = (folder / name).read_text()
        occurrences = glossary.occurrences(old.replace("\n", " "))
        for change in _joined(old, splices(old, path.read_text())):
            touched = [one for one in occurrences if one.start <= change.end + 1 and change.start <= one.stop]
            term = touched[0].entry.term if touched else ""
            text = _in_context(old, change.start, change.end, f"{change.before} → {change.after}")
            yield SheetRow(name, _half_of(name), "changed", term, text)


def _joined(source: str, changes: list[Change]) -> list[Change]:
    """Return the changes with those that are at most a word apart as one, since they replace one term."""
    joined: list[Change] = []
    for change in changes:
        if joined:
            last = joined[-1]
            between = source[last.end : change.start]
            if len(between.split()) <= 1 and "\n" not in between:
                joined[-1] = Change(
                    last.start, last.before + between + change.before, last.after + between + change.after
                )
                continue
        joined.append(change)
    return joined


def left_rows(copy: Path, report: str) -> Iterator[SheetRow]:
    """Yield a row for each find that the report of `fix` lists as left."""
    for name, line, column, note in re.findall(r"(?m)^(\S+):(\d+):(\d+): (.*)", report):
        text = (copy / name).read_text()
        lines_before = text.splitlines(keepends=True)[: int(line) - 1]
        at = sum(map(len, lines_before)) + int(column) - 1
        outcome = "skipped" if "is skipped" in note else "not fixed"
        yield SheetRow(name, _half_of(name), outcome, "", _in_context(text, at, at, note))


def sample_of(changes: list[SheetRow]) -> list[SheetRow]:
    """Return as many of the changes as can be had with no term over a third of them, in a seeded random order."""
    sample = random.Random(0).sample(changes, len(changes))
    while sample:
        ((term, share),) = Counter(row.term for row in sample).most_common(1)
        if 3 * share <= len(sample):
            break
        sample.remove(next(row for row in sample if row.term == term))
    return sample


def _write(path: Path, rows: list[SheetRow]) -> None:
    path.write_text("".join(json.dumps(row._asdict()) + "\n" for row in rows))


def fix(given: argparse.Namespace) -> None:
    """Fix a copy of the manuals, write the sheets to label, and print what other parsers make of the result."""
    folder = given.folder
    copy = copied(folder, given.out / "fixed")

    def run(command: str) -> subprocess.CompletedProcess[str]:
        arguments = [G2LC, command, *manuals_in(folder), "--glossary", folder / RULE]
        return subprocess.run(arguments, cwd=copy, capture_output=True, text=True)

    began = time.perf_counter()
    report = run("fix").stderr
    print(f"{report.splitlines()[-1]}, in {time.perf_counter() - began:.0f} s")
    changes = list(changed_rows(folder, copy))
    _write(given.out / "sheet.jsonl", [*changes, *left_rows(copy, report)])
    _write(given.out / "sample.jsonl", sample_of([row for row in changes if row.half == "test" and row.term]))
    altered = [path for path in documents(copy) if structure(path) != structure(folder / path.relative_to(copy))]
    print(f"files with another structure: {len(altered)} of {len(documents(copy))}", *altered)
    print(f"broken links: {broken_links(folder)} before, {broken_links(copy)} after")
    print("the status of check:", run("check").returncode)
    print("a second fix:", run("fix").stderr.splitlines()[-1])


def seconds(work: Callable[[], object], times: int = 5) -> float:
    """The median, after one run that is not timed."""
    taken = []
    for _ in range(times + 1):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return median(taken[1:])


def speed(given: argparse.Namespace) -> None:
    def timed(label: str, *command: object) -> None:
        def run() -> str:
            return subprocess.run(list(map(str, command)), cwd=out, capture_output=True, text=True, env=env).stdout

        print(f"{label}: {seconds(run):.2f} s, {len(run().splitlines())} finds", flush=True)

    out, rule = given.out, given.folder / RULE
    env = os.environ | {"PATH": f"{G2LC.parent}{os.pathsep}{os.environ['PATH']}"}  # Vale calls docutils' rst2html
    for number in range(10):
        copied(given.folder, out / "tenfold" / str(number))
    (out / "tenfold" / ".git").mkdir(exist_ok=True)
    (out / "styles" / "Google").mkdir(parents=True, exist_ok=True)
    shutil.copy(rule, out / "styles" / "Google")
    (out / ".vale.ini").write_text(
        "StylesPath = styles\n[formats]\nmdx = md\n[*.{md,mdx,rst}]\nBasedOnStyles = Google\n"
    )
    files = ("flask/docs/quickstart.rst", "mkdocs/docs/user-guide/configuration.md")
    for path in ("tenfold/0", "tenfold", *(f"tenfold/0/{file}" for file in files)):
        timed(f"check {path}", G2LC, "check", path, "--glossary", rule)
        if given.vale and path != "tenfold":
            timed(f"Vale {path}", given.vale, "--output=line", path)
    editor, clean = g2lc.load(), Path(__file__).with_name("everyday.txt").read_text().splitlines()
    filler = "The report lists the orders of the week, with their dates and their totals. " * 7
    page = "".join(f"{filler}{sentence}\n\n" for sentence in re.split(r"(?<=\.) ", FINDS))
    sources, pages = iter(clean), (page.replace(".\n", f" on day {day}.\n") for day in count(1))  # no cache helps
    lone = seconds(lambda: editor.paraphrase(next(sources)), times=8)
    whole = seconds(lambda: editor.revise(next(pages), glossary=TERMS, avoid=["simply", "very", "just"]))
    print(f"a page of {len(page.split())} words: {whole:.1f} s, which is {whole / lone:.1f} lone paraphrases")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("fix", "speed"))
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--out", type=lambda name: Path(name).resolve(), default="runs/manuals")
    parser.add_argument("--vale", help="Vale's program, to time beside `check`")
    given = parser.parse_args()
    {"fix": fix, "speed": speed}[given.part](given)


if __name__ == "__main__":
    main()
