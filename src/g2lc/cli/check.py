"""`g2lc check`. Exit status: 0 if all obeys, 1 if something does not, 2 if a path or the rules cannot be used."""

import sys
from argparse import Namespace

from g2lc.cli.reports import REPORTS, Finding
from g2lc.cli.style_run import StyleRun
from g2lc.errors import DataError, RequestError
from g2lc.text.positions import Positions


def check(given: Namespace) -> int:
    """Print each violation, and return the exit status. A file that cannot be read counts as a violation."""
    run = StyleRun(given)
    if given.show_rules:
        return run.show_rules()
    fixer = None
    if given.sense:
        from g2lc.cli.fix import make_fixer  # its imports are slow

        fixer = make_fixer(given, run)
    findings = []
    for target in run.targets:
        try:
            document, finds = run.violations(target)
            if fixer and finds:
                skipped = fixer.skipped_terms(target)
                finds = [find for find in finds if (find.start, find.rule) not in skipped]
        except (DataError, RequestError) as error:
            findings.append(Finding.of_error(str(target.path), error))
            continue
        positions = Positions(document.source)
        findings.extend(Finding.of(str(target.path), positions, find) for find in finds)
    sys.stdout.writelines(f"{line}\n" for line in REPORTS[given.format](findings))
    return run.status(has_failed=bool(findings))
