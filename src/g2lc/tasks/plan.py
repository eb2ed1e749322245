"""A request as pieces of one sentence each. Planning needs no model, and finds every conflict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from g2lc import limits
from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.initial_draft import initial_draft, repaired
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.errors import RequestError
from g2lc.recipe import Recipe
from g2lc.tasks import correct, paraphrase
from g2lc.text.english.conventions import Convention
from g2lc.text.sentence import Sentence, count_words
from g2lc.text.splitting import split_sentences


@dataclass(frozen=True)
class Segment:
    rules: DraftRules
    start: Sentence
    variants: Callable[[str], Sequence[str]] = lambda word: ()  # the task's own replacements for a word
    convention: Convention = field(default_factory=Convention)  # in which the result is to be written


@dataclass(frozen=True)
class Plan:
    matcher: Matcher  # of the whole text
    segments: Sequence[Segment]
    spaces: Sequence[str] = ("", "")  # before each piece, and after the last

    def joined(self, texts: Sequence[str]) -> str:
        return "".join(space + text for space, text in zip(self.spaces, [*texts, ""], strict=True))


def plan(recipe: Recipe, request: Request) -> Plan:
    if recipe.task != "keywords":
        return _plan_rewrite(recipe, request)
    if not (request.keywords or request.prefix or request.suffix):
        raise RequestError("the request has no keywords, and no prefix or suffix either")
    _check_length("min_words", request.min_words)
    rules = DraftRules(replace(request, source=""))
    return Plan(rules.matcher, [Segment(rules, initial_draft(rules))])


def _check_length(what: str, words: int) -> None:
    if words > limits.SENTENCE_WORDS:
        raise RequestError(f"{what} is {words} words, and the limit for one sentence is {limits.SENTENCE_WORDS}")


def _convention(request: Request, casual: bool) -> Convention:
    """The source's, unless writing a result in it could break a constraint."""
    convention = Convention.of(request.source, casual)
    typed = [*(form for group in request.keywords for form in group), *request.avoid]
    recounts = convention.negation and (request.min_words or request.max_words)
    marked = not all(phrase.replace(" ", "").isalnum() for phrase in typed)
    if request.prefix or request.suffix or recounts or marked:
        return Convention()
    cased = any(form != form.lower() for group in request.keywords for form in group)
    return replace(convention, lower=False) if cased else convention


def _segment(recipe: Recipe, request: Request, opens_text: bool = True) -> Segment:
    _check_length("a sentence of the source", len(request.source.split()))
    _check_length("min_words", request.min_words)
    task: Any = paraphrase if recipe.task == "paraphrase" else correct
    convention = _convention(request, casual=task is paraphrase)
    request = replace(request, source=convention.ordinary(request.source))
    rules = DraftRules(task.keeping(request, recipe.keep), task.style(request, recipe.keep, opens_text))
    return Segment(rules, repaired(rules, request.source), task.variants, convention)


def _plan_rewrite(recipe: Recipe, request: Request) -> Plan:
    """Sentence by sentence, or as one piece where the constraints cannot be shared out."""
    sentences, spaces = split_sentences(request.source)
    if not sentences:
        raise RequestError(f"the request has no source to {recipe.task}")
    matcher = Matcher(request)
    spaces[0], spaces[-1] = "" if request.prefix else spaces[0], "" if request.suffix else spaces[-1]
    if len(sentences) > 1:
        try:
            shares = _shared_out(matcher, sentences)
            split = Plan(matcher, [_segment(recipe, share, i == 0) for i, share in enumerate(shares)], spaces)
            if matcher.allows(split.joined([segment.rules.finish(segment.start).text for segment in split.segments])):
                return split
        except RequestError:
            if count_words(request.source) > limits.SENTENCE_WORDS:
                raise
    return Plan(matcher, [_segment(recipe, replace(request, source=request.source.strip()))], (spaces[0], spaces[-1]))


def _shared_out(matcher: Matcher, sentences: list[str]) -> list[Request]:
    """A keyword goes to the sentence that has it, or else to the last; word bounds go by length."""
    request, last = matcher.request, len(sentences) - 1
    homes: list[int] = []
    for keyword in matcher.keywords:
        earliest = homes[-1] if request.ordered and homes else 0
        twins = [home for home, other in zip(homes, matcher.keywords, strict=False) if other.pattern == keyword.pattern]
        holders = (
            i for i in range(earliest, last + 1) if all(matcher.find(sentences[i], [keyword] * (twins.count(i) + 1)))
        )
        homes.append(next(holders, earliest if request.ordered or keyword.find(request.prefix) else last))
    sizes = [max(1, count_words(sentence)) for sentence in sentences]

    def share(bound: int, index: int) -> int:
        return bound * sum(sizes[: index + 1]) // sum(sizes) - bound * sum(sizes[:index]) // sum(sizes)

    return [
        replace(
            request,
            source=sentence,
            keywords=tuple(group for group, home in zip(request.keywords, homes, strict=True) if home == index),
            prefix=request.prefix if index == 0 else "",
            suffix=request.suffix if index == last else "",
            min_words=share(request.min_words, index),
            max_words=request.max_words and max(1, share(request.max_words, index)),
        )
        for index, sentence in enumerate(sentences)
    ]
