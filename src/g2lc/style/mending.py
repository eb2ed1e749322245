"""The second stage of a revision: terms are replaced where they stand, and banned words that can simply go are deleted.

This stage loads no model. What only a model can decide is handed back as sense queries, and the stage is run again
with their verdicts.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from g2lc.documents.document import Document
from g2lc.documents.placing import source_changes
from g2lc.documents.splicing import CHANGES_STRUCTURE, Amendment, Objection, amended
from g2lc.style.exemptions import ANOTHER_PART_OF_SPEECH
from g2lc.style.finding import Find, Markup, WordRules, finds_in
from g2lc.style.replacing import Option, options_for, possible_replacements
from g2lc.style.sense_queries import SenseQuery, Verdicts, part_of_speech_query, sense_query
from g2lc.support.pausing import with_pauses
from g2lc.text.changes import Change, composed

ANOTHER_SENSE = "another sense"
WOULD_STUTTER = "its replacement would repeat the word beside it"
NEVER_SETTLES = "the glossary's entries feed each other"
_ROUNDS = 4  # a change alters its neighbours' sentence, so they are looked at again until nothing changes

Acceptance = Callable[[Sequence[Find]], Container[Find]]  # picks the finds of a document that the user has accepted


class Left(NamedTuple):
    """A find that is still there, and why."""

    find: Find
    reason: str


@dataclass
class Mended:
    """A new `document`, the `changes` that give it, and the finds that it still has."""

    document: Document
    changes: list[Change] = field(default_factory=list)
    allowed: list[Find] = field(default_factory=list)  # by an ignore comment or a baseline
    skipped: list[Left] = field(default_factory=list)  # terms to which their entry does not apply
    stuck: list[Left] = field(default_factory=list)  # terms that should go, but cannot be replaced
    banned: list[Find] = field(default_factory=list)  # only a search can remove these
    doubts: dict[Find, SenseQuery] = field(default_factory=dict)  # these wait for a verdict

    def give_up(self, find: Find, reason: str) -> None:
        """Record a find that no edit in place can fix. If it is a ban, a search may still do so."""
        if find.replacements:
            self.stuck.append(Left(find, reason))
        else:
            self.banned.append(find)


@dataclass(frozen=True)
class Mender:
    """Applies a glossary and bans to documents, as far as the verdicts in hand allow."""

    rules: WordRules
    markup: Markup
    verdicts: Verdicts
    objection: Objection = lambda new: None  # may veto a new version of the document
    accepted: Acceptance = lambda finds: ()
    deletes: bool = True  # whether a banned word may simply be deleted

    def mend(self, document: Document) -> Mended:
        """Return the document with every edit that needs no further verdict."""
        source = document.source
        changes: list[Change] = []
        refused: dict[Amendment, str] = {}
        outcome, amendments = self._survey(document)
        for _ in range(_ROUNDS):
            step = amended(outcome.document, list(amendments), self.objection)
            if not step.changes:
                refused = step.refused
                break
            changes = composed(source, changes, step.changes)
            outcome, amendments = self._survey(step.document)
        for amendment, find in amendments.items():
            outcome.give_up(find, refused.get(amendment, NEVER_SETTLES))
        outcome.changes = changes
        return outcome

    def _survey(self, document: Document) -> tuple[Mended, dict[Amendment, Find]]:
        """Sort a document's finds into those that stay and the amendments for the others.

        Of two amendments that overlap, the second waits for the next round.
        """
        outcome = Mended(document)
        amendments: dict[Amendment, Find] = {}
        taken: set[int] = set()  # the place of each character of the source that is to change
        finds = finds_in(document, self.rules, self.markup)
        accepted = self.accepted([find for find in finds if find.is_violation])
        for find in with_pauses(finds):
            if find.is_excused or find in accepted:
                outcome.allowed.append(find)
                continue
            option = self._choose(find, outcome)
            if option is None:
                continue
            amendment = _amendment(document.source, find, option)
            if amendment is None:
                outcome.give_up(find, CHANGES_STRUCTURE)
                continue
            touched = {at for change in amendment.changes for at in range(change.start, change.end)}
            if taken.isdisjoint(touched):
                amendments[amendment] = find
                taken |= touched
            elif not find.replacements:
                outcome.banned.append(find)
        return outcome, amendments

    def _choose(self, find: Find, outcome: Mended) -> Option | None:
        """Return the best edit for a find. If there is none yet, record why in `outcome` and return None."""
        if find.exemption:
            outcome.skipped.append(Left(find, find.exemption))
            return None
        query = part_of_speech_query(find, outcome.document.source)
        if query and query not in self.verdicts:
            outcome.doubts[find] = query
            return None
        if query is None or self.verdicts[query]:
            return self._best_option(find, outcome)
        if find.fallback:
            return self._choose(find.fallback, outcome)
        outcome.skipped.append(Left(find, ANOTHER_PART_OF_SPEECH))
        return None

    def _best_option(self, find: Find, outcome: Mended) -> Option | None:
        """Return the best edit for a find whose rule applies to it, or record why there is none."""
        if find.replacements and not possible_replacements(find):
            outcome.skipped.append(Left(find, ANOTHER_PART_OF_SPEECH))
            return None
        may_edit = bool(find.replacements) or self.deletes
        options = options_for(find) if may_edit else []
        if not options:
            outcome.give_up(find, WOULD_STUTTER)
            return None
        query = sense_query(find, options, outcome.document.source)
        if query is None:
            return options[0]
        if query not in self.verdicts:
            outcome.doubts[find] = query
            return None
        fitting = self.verdicts[query]
        if fitting:
            return options[fitting[0]]
        if find.replacements:
            reason = "name" if find.setting.name() == "maybe" else ANOTHER_SENSE
            outcome.skipped.append(Left(find, reason))
        else:
            outcome.banned.append(find)
        return None


def _amendment(source: str, find: Find, option: Option) -> Amendment | None:
    """Return an edit of a find's sentence as changes of the source, or None if it would leave markup empty."""
    changes: list[Change] = []
    for change in option:
        placed = source_changes(source, find.prose, change.moved(find.setting.offset))
        if placed is None:
            return None
        changes.extend(placed)
    return Amendment(find.passage, tuple(changes))
