"""`g2lc fix`. Its exit status is as that of `check`."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from functools import partial

from tqdm import tqdm

from g2lc.cli.flags import run_options
from g2lc.cli.reports import Finding
from g2lc.cli.style_run import StyleRun, tell
from g2lc.errors import DataError, RequestError
from g2lc.runs.fixing import FixedFile, Fixer
from g2lc.session import Session
from g2lc.style.walking import Target
from g2lc.tasks.revise import REVISE
from g2lc.text.changes import source_places
from g2lc.text.positions import Positions


def make_fixer(given: Namespace, run: StyleRun) -> Fixer:
    """Return a fixer for the files of a run. Its models are loaded when they are first needed."""
    session = Session(*run_options(given))
    keeping = session.options.recipe(REVISE.name).keeping
    return Fixer(run.targets, keeping, run.workspace, partial(session.engine, REVISE.name))


def fix(given: Namespace) -> int:
    """Fix the files, list on standard error what was left, and return the exit status.

    Each file is stored as soon as it is done, and the baselines at the end, also after an interruption.
    """
    run = StyleRun(given, writes=not given.diff)
    if given.show_rules:
        return run.show_rules()
    fixer = make_fixer(given, run)
    counts: Counter[str] = Counter()
    with run.locked():
        try:
            for target in _with_progress(run, fixer):
                counts.update(_fix_file(given, run, fixer, target))
        finally:
            if given.diff:
                sys.stdout.buffer.writelines(run.workspace.patch())
            else:
                for path in run.baselines.save():
                    tell(f"updated {os.path.relpath(path)}, which tells `g2lc check` what to accept; commit it")
    error = fixer.model_error or fixer.writer_error
    if error:
        tell(error)
    changed = len(run.workspace.changed)
    changes = "1 change" if counts["changes"] == 1 else f"{counts['changes']} changes"
    tell(
        f"{changes} {'for' if given.diff else 'in'} {changed} of {len(run.targets)} files; "
        f"{counts['skipped']} skipped, {counts['unmended']} not fixed"
    )
    has_patch = given.diff and changed > 0
    return run.status(has_failed=bool(counts["unmended"] or counts["failed"] or has_patch))


def _with_progress(run: StyleRun, fixer: Fixer) -> Iterator[Target]:
    """Yield the files under a bar that counts their finds. Rules that conflict are refused before the first."""
    sizes = []
    for target in run.targets:
        run.baselines.of(target)  # a damaged one is refused before any file changes
        try:
            document, finds = run.violations(target)
        except (DataError, RequestError):  # it is reported in its turn
            sizes.append(0)
            continue
        fixer.refuse_conflicts(target, document)
        sizes.append(len(finds))
    with tqdm(total=sum(sizes), unit="find", disable=None, leave=False) as bar:
        end = 0

        def advance(count: int) -> None:
            bar.update(min(count, end - bar.n))

        fixer.progress = advance
        for target, size in zip(run.targets, sizes, strict=True):
            end += size
            bar.set_postfix_str(target.path.name)
            yield target
            advance(size)


def _fix_file(given: Namespace, run: StyleRun, fixer: Fixer, target: Target) -> dict[str, int]:
    """Fix one file, print and record what was left in it, and return its counts."""
    baseline = run.baselines.of(target)
    try:
        fixed = fixer.fix(target, baseline if run.uses_baselines else None)
    except (DataError, RequestError) as error:
        message = str(error) if isinstance(error, DataError) else f"{target.path}: {error}"
        tqdm.write(f"g2lc: {message}", file=sys.stderr)
        return {"failed": 1}
    finally:
        run.workspace.forget(target.path)
    if given.accept and not (fixer.model_error or fixer.writer_error):
        fixed.skipped.extend(fixed.unmended)
        fixed.unmended.clear()
    newly_accepted = [left for left in fixed.skipped if left.find.is_violation]
    baseline.record(target.path, target.rules, [*fixed.accepted, *newly_accepted])
    for finding in _left_in(target, fixed, is_stored=not given.diff):
        tqdm.write(str(finding), file=sys.stderr)
    skipped = len(fixed.accepted) + len(fixed.skipped)
    return {"changes": len(fixed.changes), "skipped": skipped, "unmended": len(fixed.unmended)}


def _left_in(target: Target, fixed: FixedFile, is_stored: bool) -> Iterator[Finding]:
    """Yield the finds that were newly left in a file, at their places in the file as it is on disk."""
    positions = Positions(fixed.text if is_stored else fixed.source)
    place = source_places([] if is_stored else fixed.changes)
    notes = [(find, f"is skipped: {reason}") for find, reason in fixed.skipped]
    notes += [(find, f"is not fixed: {reason}") for find, reason in fixed.unmended]
    for find, note in sorted(notes, key=lambda pair: pair[0].start):
        yield Finding.of(str(target.path), positions, find, note, shift=place(find.start) - find.start)
