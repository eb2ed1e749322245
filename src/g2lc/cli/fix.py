"""`g2lc fix`. Its exit status is as that of `check`."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from tqdm import tqdm

from g2lc.cli.flags import run_options
from g2lc.cli.house_style import StyleRun, show_rules, tell
from g2lc.cli.reports import Finding
from g2lc.documents.document import Document
from g2lc.errors import DataError, G2LCError, RequestError
from g2lc.session import Session
from g2lc.style.finding import Find
from g2lc.style.fixing import Counsel, Fixed, Fixer
from g2lc.style.mending import Mender
from g2lc.style.walking import Target
from g2lc.tasks.revise import REVISE, refuse_conflicts
from g2lc.text.changes import source_places
from g2lc.text.positions import Positions


class CounselledRun(StyleRun):
    """A run that may ask a model, which is loaded at the first doubt."""

    def __init__(self, given: Namespace, writes: bool = False) -> None:
        super().__init__(given, writes)
        options, hardware = run_options(given)
        session, self.keeping = Session(options, hardware), options.recipe(REVISE.name).keeping
        self.counsel = Counsel(lambda: session.engine(REVISE.name))

    def violations(self, target: Target) -> tuple[Document, list[Find]]:
        """Less those that `fix` would leave."""
        document, finds = super().violations(target)
        markup = self.keeping.of_format(target.format.name).markup
        mender = Mender(target.rules.request, markup, self.counsel.verdicts, deletes=False)
        self.counsel.settle([doubt for doubt in mender.survey(document)[0].doubts.values() if doubt.kind == "sense"])
        if self.counsel.failure:
            raise self.counsel.failure
        left = {find for find, _ in mender.survey(document)[0].skipped}
        return document, [find for find in finds if find not in left]

    def __iter__(self) -> Iterator[Target]:
        """The files, under a bar of their finds. Rules that contradict each other are refused before the first."""
        counts = []
        for target in self.targets:
            finds: list[Find] = []
            with suppress(DataError, RequestError):  # it is told in its turn
                finds = super().violations(target)[1]
            refuse_conflicts(target.rules.request, finds)
            counts.append(len(finds))
        with tqdm(total=sum(counts), unit="find", disable=None, leave=False) as bar:
            for target, end in zip(self.targets, accumulate(counts), strict=True):
                bar.set_postfix_str(target.path.name)
                self.counsel.advance = lambda count, end=end: bar.update(min(count, end - bar.n))  # type: ignore[misc]
                yield target
                bar.update(end - bar.n)


def _named(target: Target, error: G2LCError) -> str:
    return str(error) if isinstance(error, DataError) else f"{target.path}: {error}"


def fix(given: Namespace) -> int:
    """Each file is stored as soon as it is done. What was left is listed on standard error."""
    if given.show_rules:
        return show_rules(given)
    run, counts = CounselledRun(given, writes=not given.diff), Counter[str]()
    fixer = Fixer(run.targets, run.keeping, run.counsel, run.workspace)
    try:
        for target in run:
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
        tell(run.counsel.failure)
    changed = f"{counts['changes']} changes {'for' if given.diff else 'in'} {len(run.workspace.changed)}"
    tell(f"{changed} of {len(run.targets)} files; {counts['skipped']} skipped, {counts['unmended']} not mended")
    return run.status(bool(counts["unmended"] or counts["failed"] or (given.diff and run.workspace.changed)))


def _left_in(target: Target, fixed: Fixed, in_source: bool) -> Iterator[Finding]:
    """At their places in the file as it is on disk."""
    positions = Positions(fixed.source if in_source else fixed.text)
    place = source_places(fixed.changes if in_source else [])
    notes = [(find, f"is skipped: {reason}") for find, reason in fixed.skipped]
    notes += [(find, f"is not mended: {reason}") for find, reason in fixed.unmended]
    for find, note in sorted(notes, key=lambda pair: pair[0].start):
        yield Finding.of(str(target.path), positions, find, note, place(find.start) - find.start)
