"""The constraints as a searcher meets them: what it may edit, what it must still write, how it may end.

Searchers work on *drafts*. A draft's first word has the case that it would have further in, so an edit can
move it; `DraftRules.finish` gives it its capital. Draft and finished text have the same word positions.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.constraints.matcher import Matcher
from g2lc.request import Request
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import (
    OPENERS,
    STOPS,
    Sentence,
    capitalised,
    count_words,
    ends_sentence,
    is_mark,
    is_title,
    spaced,
)


@dataclass(frozen=True)
class Style:
    """How a task's sentences begin and end where the request does not say."""

    capital: bool = True
    endings: tuple[str, ...] = (".", "?", "!")  # "" lets the text end anyhow
    opens_text: bool = True  # false for the later sentences of a source
    free: bool = False  # whether it may open and close with any mark
    keeps_case: bool = True  # whether a source that starts in lower case does so by choice
    open_ended: bool = False  # whether a generator may write any of its tokens, and ends where it chooses


class DraftRules:
    """A request's constraints and a task's style, applied to drafts and to a beam's partial texts."""

    def __init__(
        self, request: Request, style: Style | None = None, accepts: Callable[[str], bool] | None = None
    ) -> None:
        """`accepts` has the last word on a finished text: it sees it with the source's markup back."""
        self.style, self.accepts = style or Style(), accepts
        self.own: Sequence[RequestConstraint] = ()  # the rules that `accepts` holds a text to, beside the request
        style = self.style
        self.request = request
        self.matcher = Matcher(request, style.opens_text)
        self.capital = style.capital and not request.prefix and not self._needs_lower_start()
        allowed = tuple(ending for ending in style.endings if not self.matcher.avoid.find(ending))
        self.endings = (request.suffix,) if request.suffix else allowed or ("",)
        self.forms = tuple(dict.fromkeys(f for keyword in self.matcher.keywords.items for f in keyword.forms))
        self._cased = tuple(form for form in self.forms if not form.islower())
        given = (request.prefix, request.suffix, request.source.strip()[:1])
        self._openings = (*OPENERS, *self.forms, *filter(None, given))
        # Where a new sentence starts, after a prefix that ends one.
        self._restart = len(request.prefix) + 1 if style.capital and ends_sentence(request.prefix) else 0
        self._to_write = self._not_in_suffix()

    @property
    def has_inner_capital(self) -> bool:
        """Whether `finish` gives a capital to a word after the prefix."""
        return bool(self._restart)

    def _needs_lower_start(self) -> bool:
        """A suffix that leaves no room before it is the whole text, and stays as typed."""
        return bool(self.request.suffix) and self.matcher.words.most == count_words(self.request.suffix)

    def _not_in_suffix(self) -> tuple[int, ...]:
        keywords, suffix = self.matcher.keywords.items, f"| {self.request.suffix}"
        ordered = [keyword for keyword in keywords if keyword.ordered]  # they come first
        before = next(i for i in range(len(ordered) + 1) if all(self.matcher.keywords.find(suffix, ordered[i:])))
        spans = self.matcher.keywords.find(suffix)
        return (*range(before), *(index for index in range(len(ordered), len(keywords)) if spans[index] is None))

    def surface_form(self, text: str) -> str:
        """A draft's text, whole or partial, with its capital. A keyword with a case of its own keeps it."""
        if self._restart and not text.startswith(self.forms, self._restart):
            rest = text[self._restart :]
            return text[: self._restart] + (rest if rest == self.request.suffix else capitalised(rest))
        if not self.capital or text.startswith(self._cased):
            return text
        return capitalised(text)

    def finish(self, draft: Sentence) -> Sentence:
        text = self.surface_form(draft.text)
        doubled = len(text) > 1 and text[-1] == "." and text[-2] in STOPS and not text.endswith("...")
        if doubled and "." in self.endings and text != self.request.source:  # "in the U.S." needs no second stop
            text = text[:-1]
        return draft if text == draft.text else Sentence(text)

    def draft(self, text: str) -> Sentence:
        """The draft that `finish` turns into this text."""
        sentence = Sentence(text)
        if not self.capital or text.startswith(self.forms):
            return sentence
        if any(text.startswith(capitalised(form)) for form in self.forms):
            lower = Sentence(text[0].lower() + text[1:])
        else:
            lower = uncapitalised(sentence)
        return lower if self.surface_form(lower.text) == text else sentence

    def allows(self, draft: Sentence) -> bool:
        text = self.finish(draft).text
        if not draft.text.endswith(self.endings) or not self.matcher.allows(text):
            return False
        opens_well = text[:1].isalnum() or text.startswith(self._openings)
        dangles = len(draft) > 1 and self._dangles(draft.bare[-2]) and draft.bare[-1] in STOPS
        return (self.style.free or (opens_well and not dangles)) and (self.accepts is None or self.accepts(text))

    def obeys_the_user(self, draft: Sentence) -> bool:
        """Return whether a draft obeys the rules of the user. A rewrite may still lack a name of its source."""
        if self.request.writes_freely or not self.request.source:
            return self.allows(draft)
        text = self.finish(draft).text
        stated = Matcher(replace(self.request, kept=()), self.style.opens_text)
        return stated.allows(text) and not any(True for rule in self.own for _ in rule.violations(text))

    def violations(self, draft: Sentence) -> list[Violation]:
        """Each way in which a draft is not allowed. Spans are places in its text."""
        if self.allows(draft):
            return []
        text = self.finish(draft).text
        found = [*self.matcher.violations(text), *(one for rule in self.own for one in rule.violations(text))]
        return found or [Violation("source", "it does not start or end as it should, or its markup cannot be put back")]

    def positions(self, draft: Sentence, span: tuple[int, int]) -> range:
        """The words that a span of characters touches."""
        ends = list(accumulate(map(len, draft.words)))
        return range(bisect_right(ends, span[0]), min(bisect_left(ends, span[1]) + 1, len(ends)))

    def _dangles(self, word: str) -> bool:
        """Whether a sentence must not end on this word of the searcher's choosing."""
        given = (self.request.prefix, self.request.suffix, self.request.source, *self.forms)
        return (word in ",;:" or is_title(word)) and not any(
            text.rstrip(STOPS).endswith(word.rstrip(".")) for text in given
        )

    def editable(self, draft: Sentence) -> range:
        """The positions between the prefix and the ending. The gaps at both ends of it take insertions."""
        ends = list(accumulate(map(len, draft.words)))
        ending = max((ending for ending in self.endings if draft.text.endswith(ending)), key=len, default="")
        start = self.positions(draft, (0, len(self.request.prefix))).stop if self.request.prefix else 0
        return range(start, max(start, bisect_right(ends, len(draft.text) - len(ending))))

    def places(self, draft: Sentence) -> range:
        """The positions at which an editor may act: the editable words, and the ending's first."""
        span = self.editable(draft)
        return range(span.start, min(span.stop + 1, len(draft)))

    def keyword_spans(self, draft: Sentence) -> dict[range, tuple[str, ...]]:
        """The runs of positions that meet a keyword, each with the forms that could stand there."""
        spans = self.matcher.keywords.find(self.surface_form(draft.text))
        return {
            self.positions(draft, span): keyword.forms
            for keyword, span in zip(self.matcher.keywords.items, spans, strict=True)
            if span
        }

    def missing(self, partial: str) -> tuple[int, ...]:
        """The indices of the keywords that are neither in a partial text nor in the suffix."""
        keywords = self.matcher.keywords.items
        spans = self.matcher.keywords.find(self.surface_form(partial), [keywords[index] for index in self._to_write])
        return tuple(index for index, span in zip(self._to_write, spans, strict=True) if span is None)

    def owed(self, missing: tuple[int, ...]) -> str:
        """The least that the missing keywords and the suffix add to a text, if they share no words."""
        texts = (*(self.matcher.keywords.items[index].shortest for index in missing), self.request.suffix)
        return "".join(f" {text}" for text in texts if text)

    def rules_out(self, partial: str, missing: tuple[int, ...]) -> bool:
        """Whether a partial text breaks a constraint already, or leaves no room for what it still owes."""
        return (
            self.matcher.rules_out(partial)
            or any(rule.rules_out(partial) for rule in self.own)
            or self.matcher.too_long(partial + self.owed(missing))
        )

    def continuations(self, partial: str, missing: tuple[int, ...]) -> dict[str, int]:
        """What can be added to a partial text to meet one more keyword, and that keyword's index.

        A phrase that the text has already started, or that the suffix will end, needs only the rest.
        """
        additions: dict[str, int] = {}
        keywords = self.matcher.keywords.items
        for index in (index for index in missing if index == missing[0] or not keywords[index].ordered):
            for form in keywords[index].forms:
                cuts = [position for position, character in enumerate(form) if character == " "]
                for cut in reversed(cuts):
                    if f" {partial}".endswith(f" {form[:cut]}") or partial == capitalised(form[:cut]):
                        additions.setdefault(form[cut:], index)
                additions.setdefault(after(partial, form), index)
                for cut in cuts if self.request.suffix else ():
                    if self.request.suffix.startswith(form[cut + 1 :]):
                        additions.setdefault(after(partial, form[:cut]), index)
        return additions


def after(partial: str, phrase: str) -> str:
    """The phrase, with the space that it needs to follow a partial text as words of its own."""
    opened = len(partial) > 0 and partial[-1] in OPENERS and partial[-2:-1] in ("", " ")
    return phrase if not partial or opened else f" {phrase}"


def ending_after(partial: str, ending: str) -> str:
    """Like `after`, but an ending that starts with a closing mark or a clitic joins the last word."""
    first = Sentence(ending).bare[:1]
    glued = not first or spaced(first[0]) == first[0] or (is_mark(ending) and ending[0] in "\"'")
    return ending if glued else after(partial, ending)
