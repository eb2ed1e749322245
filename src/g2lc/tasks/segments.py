"""From a request to rewrite a source to its segments: the sentences, their shares of the rules, and first drafts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from g2lc.constraints.constraint import RequestConstraint
from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.initial_draft import repaired
from g2lc.constraints.length import LengthBounds, bounds_less
from g2lc.constraints.matcher import Matcher
from g2lc.documents.restoring import Restorer
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.support.pausing import pause_point
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.plan import Segment, check_length
from g2lc.tasks.task import Task
from g2lc.text.english.conventions import Convention
from g2lc.text.sentence import Sentence


def whole_matcher(keeping: Keeping, request: Request) -> Matcher:
    """Return the matcher of a rewrite's whole text. It looks for words in the prose alone."""
    return Matcher(request, prose=keeping.prose)


def sentences_of(keeping: Keeping, request: Request) -> tuple[list[str], list[str]]:
    """Return the source's sentences, and what stays before each and after the last."""
    sentences, spaces = keeping.split(request.source)
    # A prefix or a suffix must stand at the very edge.
    if request.prefix:
        spaces[0] = spaces[0].lstrip()
    if request.suffix:
        spaces[-1] = spaces[-1].rstrip()
    return sentences, spaces


def shares_of(matcher: Matcher, sentences: Sequence[str], spaces: Sequence[str]) -> list[Request]:
    """Return each sentence's part of the request. What lies between the sentences counts towards the length too."""
    between = "".join(spaces)
    bounds = bounds_less(matcher.request, lambda count: count(between))
    return Matcher(replace(matcher.request, **bounds)).share(sentences)


def as_one(keeping: Keeping, matcher: Matcher) -> tuple[Request, tuple[str, str]]:
    """Return the request for all the sentences as one segment, and what stays before and after it."""
    sentences, spaces = sentences_of(keeping, matcher.request)
    edges = (spaces[0], spaces[-1])
    body = "".join(sentence + space for sentence, space in zip(sentences, [*spaces[1:-1], ""], strict=True))
    return shares_of(matcher, [body], edges)[0], edges


def make_segment(
    task: Task,
    keeping: Keeping,
    request: Request,
    opens_text: bool = True,
    first: Callable[[DraftRules], Sentence] | None = None,
    hide_atoms: bool = False,
) -> Segment:
    """Return the segment for one sentence.

    Its rules are on the text that the models read, but a draft must also obey once its markup is back.

    Args:
        task: The task that rewrites the sentence.
        keeping: What must survive of it.
        request: The sentence as the source, with its share of the rules.
        opens_text: Whether it is the first sentence of its text.
        first: Gives the first draft. By default that is the source, repaired until it obeys.
        hide_atoms: If true, the models see no atom, and they read the sentence in its own case and spacing.

    Raises:
        RequestError: If no text can obey the request.
    """
    pause_point()
    source = request.source
    check_length("a sentence of the source", len(source.split()), "source")
    check_length("min_words", request.min_words)

    # Only a search can meet the user's own rules, so the first draft is made without them.
    built_in = replace(request, rules=())
    matcher = Matcher(built_in, opens_text, lambda text: keeping.view(text, lambda atom: True).text)

    def hide(atom: str) -> bool:
        return hide_atoms or bool(matcher.avoid.find(atom))

    view = keeping.view(source, hide)
    restorer = Restorer(source, view)
    _refuse_banned_values(matcher, restorer)
    convention = Convention() if hide_atoms else _convention(request, view.text, task.casual)

    @lru_cache(maxsize=256)
    def restore(text: str) -> str | None:
        restored = restorer.restore(convention.restore(text))
        if restored is None or not keeping.has_same_markup(source, restored):
            return None
        return restored

    def accepts(text: str, own_rules: Sequence[RequestConstraint] = ()) -> bool:
        restored = restore(text)
        if restored is None or (restored != text and not matcher.allows(restored)):
            return False
        return not any(list(rule.violations(restored)) for rule in own_rules)

    on_view = task.keeping(_on_view(built_in, view.text, restorer, convention), keeping.keep)
    style = replace(task.style(on_view, keeping.keep), opens_text=opens_text)
    rules = DraftRules(on_view, style, accepts)
    start = first(rules) if first else repaired(rules, on_view.source)
    rules.accepts = partial(accepts, own_rules=request.rules)
    rules.own = request.rules
    seeds = (rules.draft(on_view.source),) if task.reports_changes else ()

    def read(text: str) -> str:
        return convention.ordinary(keeping.view(text, hide).text)

    return Segment(rules, start, task.variants, restore, task.flaws, seeds, read=read)


def _refuse_banned_values(matcher: Matcher, restorer: Restorer) -> None:
    """Raise `RequestError` if a ban is on the value of an annotation."""
    for phrase in restorer.fixed:
        banned = matcher.avoid.find(phrase)
        if banned:
            raise RequestError(f"avoid {banned!r} conflicts with an annotation, whose value must stay", "avoid")


def _convention(request: Request, text: str, casual: bool) -> Convention:
    """Return the way in which a text is written, less whatever could make a result break the request."""
    convention = Convention.of(text, casual)
    forms = [form for group in request.keywords for form in group]
    changes_length = convention.negation and LengthBounds.of(request)
    has_marks = not all(phrase.replace(" ", "").isalnum() for phrase in (*forms, *request.avoid))
    if request.prefix or request.suffix or changes_length or has_marks:
        return Convention()
    lower = convention.lower and all(form == form.lower() for form in forms)
    upper = convention.upper and all(form == form.upper() for form in forms)
    return replace(convention, lower=lower, upper=upper)


def _on_view(request: Request, view: str, restorer: Restorer, convention: Convention) -> Request:
    """Return the request on the text that the models read: with names for atoms, and with lengths less the markup's."""
    source = convention.ordinary(view)

    def in_source_case(phrase: str) -> str:
        return phrase.lower() if convention.upper and phrase not in source else phrase

    keywords = tuple(tuple(in_source_case(restorer.name_of(form)) for form in group) for group in request.keywords)
    required = Counter(group[0] for group in keywords if len(group) == 1)
    fixed = Counter(in_source_case(phrase) for phrase in restorer.fixed)
    kept = tuple((phrase,) for phrase in (fixed - required).elements())
    on_view = replace(request, source=source, keywords=keywords, kept=kept)

    if view == request.source and not (request.max_chars or request.min_chars):
        return on_view
    return replace(on_view, **bounds_less(request, lambda count: count(request.source) - count(source)))
