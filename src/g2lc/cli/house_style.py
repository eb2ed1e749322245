"""`g2lc check` and `g2lc fix`. Exit status: 0 all obeys, 1 something does not, 2 a path or the rules cannot be used."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from g2lc.api import Editor
from g2lc.cli.reports import REPORTS, Finding
from g2lc.cli.search import avoided, run_options
from g2lc.documents.document import Document
from g2lc.documents.formats import naming
from g2lc.errors import DataError, G2LCError, RequestError
from g2lc.style.finding import Find, finds_in
from g2lc.style.fixing import Counsel, Fixed, Fixer
from g2lc.style.mending import Mender
from g2lc.style.rules_file import RuleBook
from g2lc.style.walking import Target, targets_of
from g2lc.style.workspace import Workspace
from g2lc.tasks.revise import REVISE, refuse_conflicts
from g2lc.text.changes import source_places
from g2lc.text.positions import Positions


def _tell(message: object) -> None:
    print(f"g2lc: {message}", file=sys.stderr)


class _Run:
    """What both commands start from: the files with their rules, and a model that is not loaded yet."""

    def __init__(self, given: Namespace, writes: bool = False) -> None:
        book = RuleBook(given.glossary, avoided(given.avoid), given.inflect, given.rules)
        self.targets, self.unusable = targets_of(given.paths, book)
        for error in self.unusable:
            _tell(error)
        if book.unread:
            _tell(f"Vale rules of other kinds are not applied ({len(book.unread)}): {', '.join(book.unread)}")
        options, hardware = run_options(given)
        editor = Editor(options, hardware)
        self.keeping = options.recipe(REVISE.name).keeping
        self.counsel = Counsel(lambda: editor._engine(REVISE.name))
        self.workspace = Workspace(given.encoding, writes)

    def finds(self, target: Target) -> tuple[Document, list[Find]]:
        """The file, and the finds in it that break a rule."""
        keeping = self.keeping.of_format(target.format.name)
        with naming(str(target.path)):
            document = keeping.parse(self.workspace.text(target.path))
        self.workspace.forget(target.path)
        finds = finds_in(document, target.rules.request, keeping.markup)
        return document, [find for find in finds if not find.exemption]

    def in_their_sense(self, target: Target, document: Document, finds: Sequence[Find]) -> list[Find]:
        """The finds less those that `fix` would leave."""
        markup = self.keeping.of_format(target.format.name).markup
        mender = Mender(target.rules.request, markup, self.counsel.verdicts, deletes=False)
        self.counsel.settle([doubt for doubt in mender.survey(document)[0].doubts.values() if doubt.kind == "sense"])
        if self.counsel.failure:
            raise self.counsel.failure
        left = {find for find, _ in mender.survey(document)[0].skipped}
        return [find for find in finds if find not in left]

    def with_progress(self) -> Iterator[Target]:
        """The files, under a bar of their finds. Rules that contradict each other are refused before the first."""
        from tqdm import tqdm

        counts = []
        for target in self.targets:
            finds: list[Find] = []
            with suppress(DataError, RequestError):  # it is told in its turn
                finds = self.finds(target)[1]
            refuse_conflicts(target.rules.request, finds)
            counts.append(len(finds))
        with tqdm(total=sum(counts), unit="find", disable=None, leave=False) as bar:
            for target, end in zip(self.targets, accumulate(counts), strict=True):
                bar.set_postfix_str(target.path.name)
                self.counsel.advance = lambda count, end=end: bar.update(min(count, end - bar.n))  # type: ignore[misc]
                yield target
                bar.update(end - bar.n)

    def status(self, has_failed: bool) -> int:
        return 2 if self.unusable else int(has_failed)


def _named(target: Target, error: G2LCError) -> str:
    return str(error) if isinstance(error, DataError) else f"{target.path}: {error}"


def check(given: Namespace) -> int:
    """Print each violation. A file that cannot be read counts as one."""
    run, findings = _Run(given), list[Finding]()
    for target in run.with_progress() if given.sense else run.targets:
        try:
            document, finds = run.finds(target)
            finds = run.in_their_sense(target, document, finds) if given.sense else finds
        except (DataError, RequestError) as error:
            findings.append(Finding.of_error(str(target.path), error))
            continue
        positions = Positions(document.source)
        findings += [Finding.of(str(target.path), positions, find) for find in finds]
    sys.stdout.writelines(f"{line}\n" for line in REPORTS[given.format](findings))
    return run.status(bool(findings))


def fix(given: Namespace) -> int:
    """Each file is stored as soon as it is done. What was left is listed on standard error."""
    from tqdm import tqdm

    run, counts = _Run(given, writes=not given.diff), Counter[str]()
    fixer = Fixer(run.targets, run.keeping, run.counsel, run.workspace)
    try:
        for target in run.with_progress():
            try:
                fixed = fixer.fix(target)
                lines = list(map(str, _left_in(target, fixed, given.diff)))
                counts.update(changes=len(fixed.changes), skipped=len(fixed.skipped), unmended=len(fixed.unmended))
            except (DataError, RequestError) as error:
                lines, counts["failed"] = [f"g2lc: {_named(target, error)}"], counts["failed"] + 1
            run.workspace.forget(target.path)
            for line in lines:
                tqdm.write(line, file=sys.stderr)
    finally:
        sys.stdout.buffer.writelines(run.workspace.patch() if given.diff else ())
    if run.counsel.failure:
        _tell(run.counsel.failure)
    changed = f"{counts['changes']} changes {'for' if given.diff else 'in'} {len(run.workspace.changed)}"
    _tell(f"{changed} of {len(run.targets)} files; {counts['skipped']} skipped, {counts['unmended']} not mended")
    return run.status(bool(counts["unmended"] or counts["failed"] or (given.diff and run.workspace.changed)))


def _left_in(target: Target, fixed: Fixed, in_source: bool) -> Iterator[Finding]:
    """At their places in the file as it is on disk."""
    positions = Positions(fixed.source if in_source else fixed.text)
    place = source_places(fixed.changes if in_source else [])
    notes = [(find, f"is skipped: {reason}") for find, reason in fixed.skipped]
    notes += [(find, f"is not mended: {reason}") for find, reason in fixed.unmended]
    for find, note in sorted(notes, key=lambda pair: pair[0].start):
        yield Finding.of(str(target.path), positions, find, note, place(find.start) - find.start)
