"""Fixing the files of a project: each is revised, and then stored together with the files whose links follow it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from g2lc.documents.document import Document
from g2lc.documents.formats import naming
from g2lc.documents.splicing import CHANGES_STRUCTURE
from g2lc.errors import DataError, G2LCError, ModelError, RejectedError, WriterError
from g2lc.request import Request
from g2lc.style.baseline import Baseline
from g2lc.style.finding import Find, finds_in
from g2lc.style.links import ProjectLinks
from g2lc.style.mending import WOULD_STUTTER, Left
from g2lc.style.walking import Target
from g2lc.style.workspace import Workspace
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.plan import Plan
from g2lc.tasks.revise import REVISE
from g2lc.tasks.revision import Failure, PartialRevision, Revision, refuse_conflicts
from g2lc.text.changes import Change, applied, source_places

if TYPE_CHECKING:
    from g2lc.engine.engine import Engine

_HARMFUL_EDITS = (WOULD_STUTTER, CHANGES_STRUCTURE)  # the term is rightly left, as its replacement would do harm


@dataclass
class FixedFile:
    """A file's old and new text, and the finds that the new one still has."""

    source: str
    text: str
    changes: list[Change]
    accepted: list[Left] = field(default_factory=list)  # the baseline had them already
    skipped: list[Left] = field(default_factory=list)  # they are rightly left
    unmended: list[Left] = field(default_factory=list)  # they still break a rule


def request_for(target: Target) -> Request:
    """Return a file's rules as a request with no source."""
    rules = target.rules
    return Request(glossary=rules.glossary, avoid=rules.avoid, inflect=rules.inflect)


class Fixer:
    """Revises the files of a run, one at a time.

    `load_engine` is called when a file first needs a model. If that fails, `model_error` says why, and the files
    still get the edits that need none. `progress` is told the number of finds that each call of a model has settled.
    """

    def __init__(
        self, targets: Sequence[Target], keeping: Keeping, workspace: Workspace, load_engine: Callable[[], "Engine"]
    ) -> None:
        self._keeping = keeping
        self._workspace = workspace
        self._load_engine = load_engine
        self._links = ProjectLinks(targets, workspace)
        self.model_error: ModelError | None = None
        self.writer_error: WriterError | None = None  # of a single call, after which the run goes on
        self.progress: Callable[[int], object] = lambda count: None

    def _parse(self, target: Target) -> tuple[Keeping, Document]:
        """Return what must be kept of a file, and the file as it now stands."""
        keeping = self._keeping.of_format(target.format.name)
        with naming(str(target.path)):
            return keeping, keeping.parse(self._workspace.text(target.path))

    def refuse_conflicts(self, target: Target, document: Document) -> None:
        """Raise `RequestError` if a file's rules ban what must replace one of its terms."""
        refuse_conflicts(self._keeping.of_format(target.format.name), document, request_for(target))

    def skipped_terms(self, target: Target) -> set[tuple[int, str]]:
        """Return the place and the rule of each term that `fix` would leave for its sense. Nothing is stored."""
        keeping, document = self._parse(target)
        revision = Revision(REVISE, keeping, document, request_for(target))
        self._settle(revision)
        error = self.model_error or self.writer_error
        if error:
            raise error
        return set(revision.partial_result({}).skipped)

    def fix(self, target: Target, baseline: Baseline | None) -> FixedFile:
        """Revise a file and store it. What the `baseline` accepts is left as it is."""

        def accepted(finds: Sequence[Find]) -> dict[Find, str]:
            return baseline.accepted(target.path, finds) if baseline else {}

        keeping, original = self._parse(target)
        objection = partial(self._objection, target, original)
        revision = Revision(REVISE, keeping, original, request_for(target), objection, accepted)
        self._settle(revision)
        result = revision.partial_result(self._search(revision))
        if result.changes:
            self._store(target, original, result.document)
        # What is left is what `check` will find, so the two commands cannot disagree.
        finds = [find for find in finds_in(result.document, target.rules, keeping.markup) if not find.is_excused]
        known = accepted([find for find in finds if find.is_violation])
        return _sorted_out(original.source, result, finds, known)

    def _engine(self) -> "Engine | None":
        """Return the engine, or None if its models cannot be loaded."""
        if self.model_error:
            return None
        try:
            return self._load_engine()
        except ModelError as error:
            self.model_error = error
            return None

    def _settle(self, revision: Revision) -> None:
        """Have the model answer a revision's queries, if there are any."""
        engine = self._engine() if revision.queries else None
        if engine is None:
            return
        try:
            engine.settle(revision, self.progress)
        except ModelError as error:  # such as a server that is down
            self.model_error = error
        except WriterError as error:
            self.writer_error = error

    def _search(self, revision: Revision) -> dict[int, str | Failure]:
        """Return the new text, or the failure, of each sentence that needs a search."""
        outcomes: dict[int, str | Failure] = {}
        plans: dict[int, Plan] = {}
        for number, plan in revision.sentence_plans().items():
            if isinstance(plan, Failure):
                outcomes[number] = plan
            else:
                plans[number] = plan
        engine = self._engine() if plans else None
        if engine is None:
            return outcomes
        numbers = list(plans)
        for index, result in engine.answers(plans.values()):
            if isinstance(result, RejectedError):
                outcomes[numbers[index]] = Failure("no rewrite passed the checks")
            elif isinstance(result, ModelError):
                self.model_error = result
            elif isinstance(result, WriterError):
                self.writer_error = result
                outcomes[numbers[index]] = Failure(str(result))
            elif isinstance(result, G2LCError):
                outcomes[numbers[index]] = Failure(str(result))
            else:
                outcomes[numbers[index]] = result.output or ""
            self.progress(1)
        return outcomes

    def _objection(self, target: Target, original: Document, new: Document) -> str | None:
        """Return why a new version of a file cannot be stored, or None if it can."""
        character = self._workspace.stored(target.path).lacks(new.source)
        if character:
            return f"the file's encoding has no {character!r}"
        followed = self._links.followed(target.path, original, new)
        return followed if isinstance(followed, str) else None

    def _store(self, target: Target, original: Document, new: Document) -> None:
        """Store a file's new text, and the files whose links must follow its headings."""
        followed = self._links.followed(target.path, original, new)
        if isinstance(followed, str):
            raise DataError(f"{target.path} is left alone: {followed}")
        texts = {target.path.resolve(): new.source}
        for path, changes in followed.items():
            text = texts.get(path) or self._workspace.text(path)
            texts[path] = applied(text, changes)
        self._workspace.store(texts)


def _sorted_out(source: str, result: PartialRevision, finds: Sequence[Find], known: dict[Find, str]) -> FixedFile:
    """Sort the finds of a revised file by why they are left. `known` are those that the baseline accepts."""
    fixed = FixedFile(source, result.document.source, result.changes)
    place = source_places(result.changes)
    for find in finds:
        key = (place(find.start), find.rule)
        if find in known:
            fixed.accepted.append(Left(find, known[find]))
        elif find.exemption:
            fixed.skipped.append(Left(find, find.exemption))
        elif key in result.skipped:
            fixed.skipped.append(Left(find, result.skipped[key]))
        elif result.unmended.get(key) in _HARMFUL_EDITS and find.replacements:
            fixed.skipped.append(Left(find, result.unmended[key]))
        else:
            fixed.unmended.append(Left(find, result.unmended.get(key, "a rewrite moved it; run `g2lc fix` again")))
    return fixed
