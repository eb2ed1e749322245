"""What `g2lc check` and `g2lc fix` start from. It imports nothing that only a model needs."""

import sys
from argparse import Namespace
from contextlib import AbstractContextManager

from g2lc.cli.flags import avoided, run_options
from g2lc.data.io.vale import not_applied
from g2lc.documents.document import Document
from g2lc.documents.formats import naming
from g2lc.style.baseline import Baselines
from g2lc.style.finding import Find, violations_in
from g2lc.style.rules_file import RuleBook
from g2lc.style.walking import Target, select_files
from g2lc.style.workspace import Workspace
from g2lc.tasks.keeping import Keeping


def tell(message: object) -> None:
    """Print a message on standard error."""
    print(f"g2lc: {message}", file=sys.stderr)


class StyleRun:
    """The files that a command names, with their rules and their baselines."""

    def __init__(self, given: Namespace, writes: bool = False) -> None:
        book = RuleBook(given.glossary, avoided(given.avoid), given.inflect, given.rules, given.encoding)
        selection = select_files(given.paths, book)
        self.targets = selection.targets
        self._unusable = selection.errors
        for message in (*selection.notes, *selection.errors):
            tell(message)
        if book.unread:
            tell(not_applied(book.unread))
        self.keeping = Keeping(("markup",))
        if given.config:  # a recipe may protect more
            options, _ = run_options(given)
            self.keeping = options.recipe("revise").keeping
        self.workspace = Workspace(given.encoding, writes)
        self._paths = given.paths
        self.baselines = Baselines(given.paths)
        self.uses_baselines = not given.no_baseline

    def locked(self) -> AbstractContextManager[None]:
        """Return a context in which no other run writes these files or their baselines. Enter it before any is read."""
        baselines = Baselines(self._paths)  # only for their places: another run may still change them
        paths = [target.path for target in self.targets]
        paths += {baselines.of(target).path for target in self.targets}
        return self.workspace.locked(paths, on_wait=lambda: tell("waiting for another `g2lc fix` to end"))

    def violations(self, target: Target) -> tuple[Document, list[Find]]:
        """Return a file's document, and the finds in it that break a rule and that no baseline accepts."""
        keeping = self.keeping.of_format(target.format.name)
        with naming(str(target.path)):
            document = keeping.parse(self.workspace.text(target.path))
        self.workspace.forget(target.path)
        finds = violations_in(document, target.rules, keeping.markup)
        if finds and self.uses_baselines:
            accepted = self.baselines.of(target).accepted(target.path, finds)
            finds = [find for find in finds if find not in accepted]
        return document, finds

    def status(self, has_failed: bool) -> int:
        """Return the exit status: 2 if a path could not be used, or else 1 if the run has failed."""
        return 2 if self._unusable else int(has_failed)

    def show_rules(self) -> int:
        """Print each set of rules under the first file that has it, and return the exit status."""
        from g2lc.constraints.listing import listed
        from g2lc.runs.fixing import request_for

        by_rules: dict[int, list[Target]] = {}
        for target in self.targets:
            by_rules.setdefault(id(target.rules), []).append(target)
        for first, *others in by_rules.values():
            more = f" and {len(others)} more" if others else ""
            print(f"for {first.path}{more}:")
            for rule in listed(request_for(first)):
                print(f"  {rule}")
        return self.status(has_failed=False)
