"""A plan: a request as segments to search for, and the way from their results to the user's text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from g2lc.constraints.constraint import Violation
from g2lc.constraints.draft_rules import DraftRules, Style
from g2lc.constraints.initial_draft import initial_draft
from g2lc.constraints.matcher import Matcher
from g2lc.errors import LimitError
from g2lc.request import Request
from g2lc.result import Skipped
from g2lc.support import limits
from g2lc.text.changes import Change
from g2lc.text.sentence import Sentence

Flaws = Callable[[Request, Sentence], Iterable[Violation]]  # what is plainly wrong with a text for a request


@dataclass(frozen=True)
class Segment:
    """One sentence to search for: its rules, and a first draft that obeys them."""

    rules: DraftRules
    start: Sentence
    variants: Callable[[str], Sequence[str]] = lambda word: ()  # the task's own replacements for a word
    restore: Callable[[str], str | None] = lambda text: text  # gives a finished text the source's markup and style
    flaws: Flaws = lambda request, text: ()
    seeds: Sequence[Sentence] = ()  # the source as a draft, if the fewest edits are the aim
    makeshift: bool = False  # whether `start` obeys only by filler words or a blind cut, and so is no result
    read: Callable[[str], str] = lambda text: text  # gives a user's text as the models read it; `restore` undoes that
    drafts: Sequence[str] = ()  # the row's own, as the models read them. None of them passed as it was

    @property
    def minimal(self) -> bool:
        """Whether the fewest edits are the aim."""
        return bool(self.seeds)

    def text(self, draft: Sentence) -> str:
        """Return the result that a draft stands for: finished, and written as the source is."""
        finished = self.rules.finish(draft).text
        return self.restore(finished) or finished


class Written(NamedTuple):
    """A finished text as the user gets it."""

    output: str
    changes: tuple[Change, ...] | None = None  # as splices of the source, if the plan knows them
    skipped: tuple[Skipped, ...] | None = None
    caveat: str | None = None
    unmended: str | None = None  # why it still breaks a rule


@dataclass(frozen=True)
class Plan:
    """A request's segments, and how their results are put together."""

    matcher: Matcher  # of the whole text
    segments: Sequence[Segment]
    spaces: Sequence[str] = ("", "")  # what stays as it is, before each segment and after the last
    written: Callable[[str], Written] = Written  # takes the joined text
    others: Sequence[str] = ()  # more outputs that need no search
    request: Request | None = None  # as the user gave it

    @property
    def source(self) -> str:
        """The source as the user gave it."""
        return self.request.source if self.request else ""

    @property
    def has_drafts(self) -> bool:
        """Whether the row brings drafts of its own."""
        return bool(self.request and self.request.drafts)

    @property
    def needs_model(self) -> bool:
        """Whether anything is left to search for."""
        return bool(self.segments)

    def joined(self, texts: Sequence[str]) -> str:
        """Return the whole text, given a text for each segment."""
        return "".join(space + text for space, text in zip(self.spaces, [*texts, ""], strict=True))


def plan_new_text(request: Request, style: Style, flaws: Flaws = lambda request, text: ()) -> Plan:
    """Return the plan for a text that is written from nothing, as one segment."""
    rules = DraftRules(request, style)
    # Only a search can meet the user's own rules, so the first draft may break them.
    start = initial_draft(DraftRules(replace(request, rules=()), style))
    segment = Segment(rules, start, flaws=flaws, makeshift=request.summarises)
    return Plan(rules.matcher, [segment])


def check_length(what: str, words: int, field: str = "min_words") -> None:
    """Raise `LimitError` if these are more words than one sentence may have."""
    if words > limits.SENTENCE_WORDS:
        raise LimitError(f"{what} is {words} words, and the limit for one sentence is {limits.SENTENCE_WORDS}", field)
