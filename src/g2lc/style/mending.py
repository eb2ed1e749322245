"""A document with its glossary applied and its idle words deleted, as far as the verdicts in hand allow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from g2lc.documents.document import Document
from g2lc.documents.splicing import CHANGES_STRUCTURE, Amendment, Objection, amended
from g2lc.request import Request
from g2lc.style.doubts import Doubt, Verdicts, doubt_about
from g2lc.style.finding import Find, Markup, finds_in
from g2lc.style.replacing import Option, options_for
from g2lc.support.pausing import with_pauses
from g2lc.text.changes import Change, composed

ANOTHER_SENSE = "another sense"
_ROUNDS = 4  # a change alters its neighbours' sentence, so they are looked at again until nothing changes


class Left(NamedTuple):
    """A find that is still there, and why."""

    find: Find
    reason: str


@dataclass
class Mended:
    """A new `document`, and the `changes` that give it. The finds are those of the new one."""

    document: Document
    changes: list[Change] = field(default_factory=list)
    skipped: list[Left] = field(default_factory=list)  # rightly left: they break no rule
    stuck: list[Left] = field(default_factory=list)  # terms that should go, and cannot
    banned: list[Find] = field(default_factory=list)  # only a search can mend these
    doubts: dict[Find, Doubt] = field(default_factory=dict)  # they wait for a verdict


@dataclass(frozen=True)
class Mender:
    """Mends documents under a request's glossary and bans. With `deletes`, a banned word may simply go."""

    request: Request
    markup: Markup
    verdicts: Verdicts
    objection: Objection = lambda new: None
    deletes: bool = True

    def mend(self, document: Document) -> Mended:
        """With no verdicts, it mends just what needs no model."""
        changes = list[Change]()
        source = document.source
        for rounds_left in reversed(range(_ROUNDS + 1)):
            outcome, amendments = self.survey(document)
            step = amended(document, list(amendments) if rounds_left else [], self.objection)
            if not step.changes:
                break
            document, changes = step.document, composed(source, changes, step.changes)
        for amendment, find in amendments.items():
            self._give_up(outcome, find, step.refused.get(amendment, "the glossary's entries feed each other"))
        outcome.changes = changes
        return outcome

    def survey(self, document: Document) -> tuple[Mended, dict[Amendment, Find]]:
        """What is to stay as it is, and the amendments for the other finds. Of two that overlap, the second waits."""
        outcome, amendments, taken = Mended(document), dict[Amendment, Find](), set[tuple[int, int]]()
        for find in with_pauses(finds_in(document, self.request, self.markup)):
            if (option := self._chosen(outcome, find)) is None:
                continue
            placed = [find.prose.placed(change.moved(find.setting.offset)) for change in option]
            changes = tuple(change for own in placed for change in own or ())
            touched = {(find.passage, at) for change in changes for at in range(change.start, change.end)}
            if None in placed:
                self._give_up(outcome, find, CHANGES_STRUCTURE)
            elif taken.isdisjoint(touched):
                amendments[Amendment(find.passage, changes)] = find
                taken |= touched
            elif not find.replacements:
                outcome.banned.append(find)
        return outcome, amendments

    def _chosen(self, outcome: Mended, find: Find) -> Option | None:
        """The way to mend a find. If there is none, the outcome is told why."""
        if find.exemption:
            outcome.skipped.append(Left(find, find.exemption))
            return None
        options: Sequence[Option] = options_for(find) if find.replacements or self.deletes else ()
        if not options:
            self._give_up(outcome, find, "its replacement would repeat the word beside it")
            return None
        doubt = doubt_about(find, options, outcome.document.source)
        if doubt and doubt not in self.verdicts:
            outcome.doubts[find] = doubt
            return None
        options = [options[at] for at in self.verdicts[doubt]] if doubt else options
        if not options and find.replacements:
            outcome.skipped.append(Left(find, "name" if find.setting.name() == "maybe" else ANOTHER_SENSE))
        elif not options:
            outcome.banned.append(find)
        return options[0] if options else None

    def _give_up(self, outcome: Mended, find: Find, reason: str) -> None:
        if find.replacements:
            outcome.stuck.append(Left(find, reason))
        else:
            outcome.banned.append(find)
