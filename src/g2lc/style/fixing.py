"""Fixing one file: what a glossary mends, then a search for each sentence that is still wrong, and then its links."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING

from g2lc.documents.document import Document
from g2lc.documents.flat import flattened, rewritten
from g2lc.documents.formats import naming
from g2lc.errors import DataError, G2LCError, ModelError, RejectedError, RequestError
from g2lc.request import Request
from g2lc.style.doubts import DOUBT_ROUNDS, DOUBTS_AT_ONCE, Doubt, Verdict
from g2lc.style.finding import Find
from g2lc.style.links import ProjectLinks
from g2lc.style.mending import Left, Mended, Mender
from g2lc.style.walking import Target
from g2lc.style.workspace import Workspace
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.plan import Plan, whole_matcher
from g2lc.tasks.repairs import bans_by_sentence, is_searchable, repair_segment, with_bans
from g2lc.tasks.revise import REVISE, explained
from g2lc.text.changes import Change, applied, composed

if TYPE_CHECKING:
    from g2lc.engine.engine import Engine


class Counsel:
    """The engine, which is loaded at the first doubt, and its verdicts. If it cannot be loaded, `failure` says why."""

    def __init__(self, load: Callable[[], "Engine"], advance: Callable[[int], object] = lambda count: None) -> None:
        self._load, self.advance = load, advance
        self.verdicts: dict[Doubt, Verdict] = {}
        self.failure: ModelError | None = None

    def engine(self) -> "Engine | None":
        try:
            return None if self.failure else self._load()
        except ModelError as error:
            self.failure = error
            return None

    def settle(self, doubts: Sequence[Doubt]) -> bool:
        """Whether there are new verdicts."""
        waiting = iter(dict.fromkeys(doubts))
        engine = self.engine() if doubts else None
        while engine and (some := list(islice(waiting, DOUBTS_AT_ONCE))):
            self.verdicts |= zip(some, engine.arbiter.verdicts(some), strict=True)
            self.advance(len(some))
        return engine is not None


@dataclass
class Fixed:
    """A file's old and new text, and what is still in the new one: rightly `skipped`, or `unmended`."""

    source: str
    text: str
    changes: list[Change]
    skipped: list[Left] = field(default_factory=list)
    unmended: list[Left] = field(default_factory=list)


class Fixer:
    """Fixes the files of a run, one at a time."""

    def __init__(self, targets: Sequence[Target], keeping: Keeping, counsel: Counsel, workspace: Workspace) -> None:
        self._keeping, self._counsel, self._workspace = keeping, counsel, workspace
        self._links = ProjectLinks(targets, workspace)

    def fix(self, target: Target) -> Fixed:
        """The file is stored together with those whose links follow its headings."""
        keeping, request = self._keeping.of_format(target.format.name), target.rules.request
        with naming(str(target.path)):
            original = keeping.parse(self._workspace.text(target.path))
        mender = Mender(
            request, keeping.markup, self._counsel.verdicts, lambda new: self._objection(target, original, new)
        )
        mended = self._mended(mender, original)
        failures: dict[str, str] = {}  # by sentence
        searched = (
            rewritten(mended.document, self._searched(keeping, request, mended, failures), mender.objection)
            if mended.banned
            else None
        )
        changes = mended.changes
        if searched and searched.changes:
            changes = composed(original.source, changes, explained(searched.changes, mended.banned))
            mended = self._mended(mender, searched.document)
            changes = composed(original.source, changes, mended.changes)
        if changes:
            self._store(target, original, mended.document)
        refusal = next(iter(searched.refused.values()), None) if searched else None
        unmended = [
            *mended.stuck,
            *(Left(find, "it takes the model") for find in mended.doubts),
            *(Left(find, failures.get(find.setting.sentence) or refusal or _advice(find)) for find in mended.banned),
        ]
        return Fixed(original.source, mended.document.source, changes, mended.skipped, unmended)

    def _objection(self, target: Target, original: Document, new: Document) -> str | None:
        if character := self._workspace.stored(target.path).lacks(new.source):
            return f"the file's encoding has no {character!r}"
        followed = self._links.followed(target.path, original, new)
        return followed if isinstance(followed, str) else None

    def _mended(self, mender: Mender, document: Document) -> Mended:
        mended = mender.mend(document)
        for _ in range(DOUBT_ROUNDS):
            if not self._counsel.settle(list(mended.doubts.values())):
                break
            mended = mender.mend(document)
        return mended

    def _searched(self, keeping: Keeping, request: Request, mended: Mended, failures: dict[str, str]) -> str:
        """The flat text with each sentence that a search could mend."""
        sentences, spaces = keeping.split(flattened(mended.document).text)
        bans = [list(filter(is_searchable, own)) for own in bans_by_sentence(mended, sentences, spaces)]
        outcomes: dict[int, str | G2LCError] = {}
        plans: dict[int, Plan] = {}
        for at in (at for at, own in enumerate(bans) if own):
            asked = with_bans(replace(request, source=sentences[at], revises=True), bans[at])
            try:
                plans[at] = Plan(whole_matcher(keeping, asked), [repair_segment(REVISE, keeping, asked, True)])
            except RequestError as error:
                outcomes[at] = error
        engine, places = self._counsel.engine() if plans else None, list(plans)
        for number, outcome in engine.answers(plans.values()) if engine else ():
            outcomes[places[number]] = outcome if isinstance(outcome, G2LCError) else outcome.output or ""
            self._counsel.advance(len(bans[places[number]]))
        for at in {*plans, *outcomes}:
            if isinstance(own := outcomes.get(at, ModelError("it takes the model")), str):
                sentences[at] = own
            else:
                cause = "no rewrite passed the critic" if isinstance(own, RejectedError) else str(own)
                failures |= dict.fromkeys((find.setting.sentence for find in bans[at]), cause)
        return "".join(space + sentence for space, sentence in zip(spaces, [*sentences, ""], strict=True))

    def _store(self, target: Target, original: Document, new: Document) -> None:
        followed, texts = self._links.followed(target.path, original, new), {target.path.resolve(): new.source}
        if isinstance(followed, str):
            raise DataError(f"{target.path} is left alone: {followed}")
        for path, changes in followed.items():
            texts[path] = applied(texts.get(path) or self._workspace.text(path), changes)
        self._workspace.store(texts)


def _advice(find: Find) -> str:
    return "the rewrite could not be put back" if is_searchable(find) else "the rule gives no replacement"
