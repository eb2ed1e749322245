"""A plan: a request as segments of one sentence each, and the pieces from which a task makes one."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from g2lc.constraints.constraint import RequestConstraint
from g2lc.constraints.draft_rules import DraftRules, Style
from g2lc.constraints.initial_draft import initial_draft, repaired
from g2lc.constraints.length import LengthBounds, bounds_less
from g2lc.constraints.matcher import Matcher
from g2lc.errors import LimitError, RequestError
from g2lc.request import Request
from g2lc.result import Skipped
from g2lc.style.doubts import Doubt, Verdicts
from g2lc.support import limits
from g2lc.support.pausing import pause_point
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.task import Flaws, Task
from g2lc.text.changes import Change
from g2lc.text.english.conventions import Convention
from g2lc.text.plain_view import PlainView
from g2lc.text.sentence import Sentence
from g2lc.text.stand_ins import STAND_IN


@dataclass(frozen=True)
class Segment:
    """One sentence to search for: its rules, and a first draft that obeys them."""

    rules: DraftRules
    start: Sentence
    variants: Callable[[str], Sequence[str]] = lambda word: ()  # the task's own replacements for a word
    restore: Callable[[str], str | None] = lambda text: text  # a finished text as the source is written
    flaws: Flaws = lambda request, text: ()
    seeds: Sequence[Sentence] = ()  # where the fewest edits are the aim: the source as a draft
    makeshift: bool = False  # whether `start` obeys only by filler words or a blind cut, and is no result

    @property
    def minimal(self) -> bool:
        """Whether the fewest edits are the aim."""
        return bool(self.seeds)

    def text(self, draft: Sentence) -> str:
        """The result that a draft stands for."""
        finished = self.rules.finish(draft).text
        return self.restore(finished) or finished


class Written(NamedTuple):
    """A finished text as the user gets it."""

    output: str
    changes: tuple[Change, ...] | None = None  # as splices, where the plan knows them
    skipped: tuple[Skipped, ...] | None = None
    caveat: str | None = None
    unmended: str | None = None  # why it still breaks a rule


@dataclass(frozen=True)
class Plan:
    """A request's segments, and how their results are put together.

    One with `doubts` is not final: `resumed` gives the next, once a model has settled them.
    """

    matcher: Matcher  # of the whole text
    segments: Sequence[Segment]
    spaces: Sequence[str] = ("", "")  # what stays as it is, before each segment and after the last
    written: Callable[[str], Written] = Written  # from the joined text
    doubts: Sequence[Doubt] = ()
    resumed: "Callable[[Verdicts], Plan] | None" = None
    others: Sequence[str] = ()  # more outputs that need no search
    source: str = ""  # as the user gave it

    @property
    def needs_model(self) -> bool:
        return bool(self.segments or self.doubts)

    def joined(self, texts: Sequence[str]) -> str:
        return "".join(space + text for space, text in zip(self.spaces, [*texts, ""], strict=True))


def plan_new_text(request: Request, style: Style, flaws: Flaws = lambda request, text: ()) -> Plan:
    """One segment, written from nothing. Only a search can meet the user's own rules, so its start may break them."""
    rules = DraftRules(request, style)
    start = initial_draft(DraftRules(replace(request, rules=()), style))
    return Plan(rules.matcher, [Segment(rules, start, flaws=flaws, makeshift=request.summarises)])


def check_length(what: str, words: int, field: str = "min_words") -> None:
    """Refuse more words than one sentence may have."""
    if words > limits.SENTENCE_WORDS:
        raise LimitError(f"{what} is {words} words, and the limit for one sentence is {limits.SENTENCE_WORDS}", field)


def _convention(request: Request, casual: bool) -> Convention:
    """The source's, unless writing a result in it could break a constraint."""
    convention = Convention.of(request.source, casual)
    forms = [form for group in request.keywords for form in group]
    recounts = convention.negation and LengthBounds.of(request)
    marked = not all(phrase.replace(" ", "").isalnum() for phrase in (*forms, *request.avoid))
    if request.prefix or request.suffix or recounts or marked:
        return Convention()
    lower, upper = (
        all(map(test, forms)) for test in (lambda form: form == form.lower(), lambda form: form == form.upper())
    )
    return replace(convention, lower=convention.lower and lower, upper=convention.upper and upper)


def _inside(request: Request, view: PlainView, convention: Convention) -> Request:
    """The request on the plain text: stand-ins for atoms, and bounds less what the markup takes up."""
    source = convention.ordinary(view.plain)

    def written(phrase: str) -> str:
        phrase = view.stand_ins.get(phrase, phrase)
        return phrase.lower() if convention.upper and phrase not in source else phrase

    differs = view.plain != view.source or request.max_chars or request.min_chars
    bounds = bounds_less(request, lambda count: count(view.source) - count(source)) if differs else {}
    keywords = tuple(tuple(map(written, group)) for group in request.keywords)
    typed = Counter(group[0] for group in keywords if len(group) == 1)
    kept = tuple((phrase,) for phrase in (Counter(map(written, view.fixed)) - typed).elements())
    return replace(request, source=source, keywords=keywords, kept=kept, **bounds)


def make_segment(
    task: Task,
    keeping: Keeping,
    request: Request,
    opens_text: bool = True,
    first: Callable[[DraftRules], Sentence] | None = None,
    hide_atoms: bool = False,
) -> Segment:
    """The segment for one sentence. Its rules are on the plain text, but a draft must also obey once it is restored.

    `first` gives the start. With `hide_atoms`, no atom is shown to the models, and the writing is left as it is.
    """
    pause_point()
    check_length("a sentence of the source", len(request.source.split()), "source")
    check_length("min_words", request.min_words)
    whole = Matcher(replace(request, rules=()), opens_text, lambda text: keeping.view(text, lambda atom: True).plain)
    view = keeping.view(request.source, lambda atom: hide_atoms or whole.avoid.find(atom))
    if banned := next(filter(None, map(whole.avoid.find, view.fixed)), None):
        raise RequestError(f"avoid {banned!r} conflicts with an annotation, whose value must stay", "avoid")
    convention = Convention() if hide_atoms else _convention(replace(request, source=view.plain), task.casual)

    def restore(text: str) -> str | None:
        return view.restore(convention.restore(text))

    def accepts(text: str, own: Sequence[RequestConstraint] = ()) -> bool:
        restored = restore(text)
        if restored is None or (restored != text and not whole.allows(restored)):
            return False
        if STAND_IN.findall(restored) != STAND_IN.findall(request.source):  # a file's markup keeps its order
            return False
        return not any(True for rule in own for _ in rule.violations(restored))

    inside = task.keeping(_inside(replace(request, rules=()), view, convention), keeping.keep)
    style = replace(task.style(inside, keeping.keep), opens_text=opens_text)
    rules = DraftRules(inside, style, accepts)
    start = first(rules) if first else repaired(rules, inside.source)
    rules.accepts = partial(accepts, own=request.rules)  # only a search can meet these, so the start may break them
    rules.own = request.rules
    seeds = (rules.draft(inside.source),) if task.reports_changes else ()
    return Segment(rules, start, task.variants, restore, task.flaws, seeds)


def whole_matcher(keeping: Keeping, request: Request) -> Matcher:
    """The matcher of a rewrite's whole text."""
    return Matcher(request, prose=keeping.prose)


def sentences_of(keeping: Keeping, request: Request) -> tuple[list[str], list[str]]:
    """The source's sentences, and what stays round them. A prefix or a suffix must stand at the very edge."""
    sentences, spaces = keeping.split(request.source)
    spaces[0], spaces[-1] = (
        spaces[0].lstrip() if request.prefix else spaces[0],
        spaces[-1].rstrip() if request.suffix else spaces[-1],
    )
    return sentences, spaces


def shares_of(matcher: Matcher, sentences: Sequence[str], spaces: Sequence[str]) -> list[Request]:
    """Each sentence's part of the request. What lies between the sentences counts towards the bounds too."""
    bounds = bounds_less(matcher.request, lambda count: count("".join(spaces)))
    return Matcher(replace(matcher.request, **bounds)).share(sentences)


def as_one(keeping: Keeping, matcher: Matcher) -> tuple[Request, tuple[str, str]]:
    """The request for all the sentences as one segment, and what stays before and after it."""
    sentences, spaces = sentences_of(keeping, matcher.request)
    body = "".join(sentence + space for sentence, space in zip(sentences, [*spaces[1:-1], ""], strict=True))
    return shares_of(matcher, [body], (spaces[0], spaces[-1]))[0], (spaces[0], spaces[-1])
