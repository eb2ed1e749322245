"""`g2lc check`. Exit status: 0 all obeys, 1 something does not, 2 a path or the rules cannot be used."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from g2lc.cli.flags import avoided, run_options
from g2lc.cli.reports import REPORTS, Finding
from g2lc.constraints.listing import listed
from g2lc.data.io.vale import not_applied
from g2lc.documents.document import Document
from g2lc.documents.formats import naming
from g2lc.errors import DataError, RequestError
from g2lc.style.finding import Find, finds_in
from g2lc.style.rules_file import RuleBook
from g2lc.style.walking import Target, targets_of
from g2lc.style.workspace import Workspace
from g2lc.tasks.keeping import Keeping
from g2lc.text.positions import Positions


def tell(message: object) -> None:
    print(f"g2lc: {message}", file=sys.stderr)


class StyleRun:
    """What both commands start from: the files with their rules. It imports nothing that only a model needs."""

    def __init__(self, given: Namespace, writes: bool = False) -> None:
        book = RuleBook(given.glossary, avoided(given.avoid), given.inflect, given.rules, given.encoding)
        self.targets, self.unusable = targets_of(given.paths, book)
        for error in self.unusable:
            tell(error)
        if book.unread:
            tell(not_applied(book.unread))
        self.keeping = run_options(given)[0].recipe("revise").keeping if given.config else Keeping(("markup",))
        self.workspace = Workspace(given.encoding, writes)

    def __iter__(self) -> Iterator[Target]:
        return iter(self.targets)

    def violations(self, target: Target) -> tuple[Document, list[Find]]:
        """The file, and the finds in it that break a rule."""
        keeping = self.keeping.of_format(target.format.name)
        with naming(str(target.path)):
            document = keeping.parse(self.workspace.text(target.path))
        self.workspace.forget(target.path)
        finds = finds_in(document, target.rules.request, keeping.markup)
        return document, [find for find in finds if not find.exemption]

    def status(self, has_failed: bool) -> int:
        return 2 if self.unusable else int(has_failed)


def show_rules(given: Namespace) -> int:
    """Print each set of rules that the files have, under the first of those files."""
    run, files = StyleRun(given), dict[int, list[Target]]()
    for target in run:
        files.setdefault(id(target.rules), []).append(target)
    for first, *others in files.values():
        print(f"for {first.path}{f' and {len(others)} more' * bool(others)}:")
        sys.stdout.writelines(f"  {rule}\n" for rule in listed(first.rules.request))
    return run.status(False)


def check(given: Namespace) -> int:
    """Print each violation. A file that cannot be read counts as one."""
    if given.show_rules:
        return show_rules(given)
    if given.sense:
        from g2lc.cli.fix import CounselledRun
    run, findings = CounselledRun(given) if given.sense else StyleRun(given), list[Finding]()
    for target in run:
        try:
            document, finds = run.violations(target)
        except (DataError, RequestError) as error:
            findings.append(Finding.of_error(str(target.path), error))
            continue
        positions = Positions(document.source)
        findings += [Finding.of(str(target.path), positions, find) for find in finds]
    sys.stdout.writelines(f"{line}\n" for line in REPORTS[given.format](findings))
    return run.status(bool(findings))
