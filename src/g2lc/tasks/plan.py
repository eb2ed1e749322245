"""A request as segments of one sentence each. Planning needs no model, and finds every conflict."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from g2lc import limits
from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.initial_draft import initial_draft, repaired
from g2lc.constraints.length import LengthBounds
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.errors import RequestError
from g2lc.tasks.task import Task
from g2lc.text.english.conventions import Convention
from g2lc.text.sentence import Sentence, count_words
from g2lc.text.splitting import split_sentences


@dataclass(frozen=True)
class Segment:
    """One sentence to search for: its rules, and a first draft that obeys them."""

    rules: DraftRules
    start: Sentence
    variants: Callable[[str], Sequence[str]] = lambda word: ()  # the task's own replacements for a word
    convention: Convention = field(default_factory=Convention)  # in which the result is to be written


@dataclass(frozen=True)
class Plan:
    """A request's segments, and how their results are put together."""

    matcher: Matcher  # of the whole text
    segments: Sequence[Segment]
    spaces: Sequence[str] = ("", "")  # before each segment, and after the last

    def joined(self, texts: Sequence[str]) -> str:
        return "".join(space + text for space, text in zip(self.spaces, [*texts, ""], strict=True))


def plan(task: Task, keep: Collection[str], request: Request) -> Plan:
    """The plan for a request.

    Raises `RequestError` if the request lacks what the task needs, or no text can obey it.
    """
    if not any(str(getattr(request, name) or "").strip() for name in task.needs):
        raise RequestError(f"the request has no {', and no '.join(task.needs)}")
    if task.rewrites:
        return _plan_rewrite(task, keep, request)
    rules = DraftRules(task.keeping(request, keep), task.style(request, keep))
    _check_length("min_words", rules.matcher.words.least)
    return Plan(rules.matcher, [Segment(rules, initial_draft(rules), task.variants)])


def _check_length(what: str, words: int) -> None:
    if words > limits.SENTENCE_WORDS:
        raise RequestError(f"{what} is {words} words, and the limit for one sentence is {limits.SENTENCE_WORDS}")


def _convention(request: Request, casual: bool) -> Convention:
    """The source's, unless writing a result in it could break a constraint."""
    convention = Convention.of(request.source, casual)
    typed = [*(form for group in request.keywords for form in group), *request.avoid]
    recounts = convention.negation and LengthBounds.in_words(request)
    marked = not all(phrase.replace(" ", "").isalnum() for phrase in typed)
    if request.prefix or request.suffix or recounts or marked:
        return Convention()
    cased = any(form != form.lower() for group in request.keywords for form in group)
    return replace(convention, lower=False) if cased else convention


def _segment(task: Task, keep: Collection[str], request: Request, opens_text: bool = True) -> Segment:
    _check_length("a sentence of the source", len(request.source.split()))
    _check_length("min_words", request.min_words)
    convention = _convention(request, task.casual)
    request = replace(request, source=convention.ordinary(request.source))
    rules = DraftRules(task.keeping(request, keep), replace(task.style(request, keep), opens_text=opens_text))
    return Segment(rules, repaired(rules, request.source), task.variants, convention)


def _plan_rewrite(task: Task, keep: Collection[str], request: Request) -> Plan:
    """Sentence by sentence, or as one segment where the constraints cannot be shared out."""
    sentences, spaces = split_sentences(request.source)
    matcher = Matcher(request)
    spaces[0], spaces[-1] = "" if request.prefix else spaces[0], "" if request.suffix else spaces[-1]
    if len(sentences) > 1:
        try:
            shares = matcher.share(sentences)
            split = Plan(matcher, [_segment(task, keep, share, i == 0) for i, share in enumerate(shares)], spaces)
            if matcher.allows(split.joined([segment.rules.finish(segment.start).text for segment in split.segments])):
                return split
        except RequestError:
            if count_words(request.source) > limits.SENTENCE_WORDS:
                raise
    return Plan(
        matcher, [_segment(task, keep, replace(request, source=request.source.strip()))], (spaces[0], spaces[-1])
    )
