"""The repairs of a draft that take no model, since the rules alone say what is right."""

from collections.abc import Sequence

from g2lc.constraints.draft_rules import DraftRules, after
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.proposers import Site
from g2lc.searchers.editing.repairs import GlossaryProposer
from g2lc.searchers.editing.styling import as_draft
from g2lc.searchers.editing.tidying import tidied
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import STOPS, Sentence, ends_sentence, is_mark
from g2lc.text.splitting import split_sentences

_MOST_REPAIRS = 20  # of one kind, in one draft
_FOR_A_MARK = {"!": ".", ";": ".", "—": ",", "–": ",", "--": ","}  # what takes the place of a banned one


async def repaired_exactly(problem: Problem, text: str) -> Sentence:
    """Return a text as a draft in the task's style, with its prefix, suffix, marks, terms and length put right."""
    rules = problem.rules
    draft = as_draft(rules, _with_suffix(rules, _with_prefix(rules, text)))
    draft = _without_banned_marks(rules, draft)
    draft = await _with_replacements(problem, draft)
    return _without_last_sentences(rules, draft)


def _with_prefix(rules: DraftRules, text: str) -> str:
    """Return the text after the prefix, where that can be joined on: "Note:" can be, but "The mayor" cannot."""
    prefix = rules.request.prefix
    if not prefix or text.startswith(prefix):
        return text
    if text.lower().startswith(prefix.lower()):
        return prefix + text[len(prefix) :]
    goes_on = text[:1].islower()  # the writer took the prefix as written already
    if prefix[-1].isalnum() and not goes_on:
        return text
    rest = uncapitalised(Sentence(text)).text if prefix.endswith(",") else text
    return prefix + after(prefix, rest)


def _with_suffix(rules: DraftRules, text: str) -> str:
    """Return the text before the suffix, if that is only a mark or can stand by itself."""
    suffix = rules.request.suffix
    if not suffix or text.endswith(suffix):
        return text
    body = text.rstrip(STOPS)
    words = suffix.rstrip(STOPS)
    if words and body.lower().endswith(words.lower()):
        return body[: -len(words)] + suffix
    if suffix in (".", "!"):
        return body + suffix
    stands_alone = not (suffix[0].islower() or suffix[0] in ",;:.!?")
    return f"{text} {suffix}" if stands_alone and ends_sentence(text) else text


def _without_banned_marks(rules: DraftRules, draft: Sentence) -> Sentence:
    """Return the draft with a plainer mark in the place of each banned one that has such a substitute."""
    for _ in range(_MOST_REPAIRS):
        spans = [span for span in rules.matcher.avoid.spans(draft.text) if is_mark(span[2]) and span[2] in _FOR_A_MARK]
        if not spans:
            break
        start, stop, mark = spans[0]
        joins_numbers = draft.text[start - 1 : start].isdigit() and draft.text[stop : stop + 1].isdigit()
        run = rules.positions(draft, (start, stop))
        if joins_numbers or not is_mark("".join(draft.bare[run.start : run.stop])):
            break
        draft = tidied(draft, run.start, run.stop, [_FOR_A_MARK[mark]])
    return draft


async def _with_replacements(problem: Problem, draft: Sentence) -> Sentence:
    """Return the draft with each glossary's term replaced, as long as there is just one way to do that."""
    for _ in range(_MOST_REPAIRS if problem.request.glossary else 0):
        edits = await GlossaryProposer().propose(problem, Site(draft, (), problem.rules.violations(draft)))
        if len(edits) != 1 or edits[0].action != "replace":
            break
        draft = edits[0].on(draft)
    return draft


def _without_last_sentences(rules: DraftRules, draft: Sentence) -> Sentence:
    """Return as many whole sentences of a new text as its limits allow, if those obey. Otherwise it stays."""
    if not (rules.style.open_ended and rules.matcher.too_long(draft.text)):
        return draft
    sentences, spaces = split_sentences(draft.text)
    for count in range(len(sentences) - 1, 0, -1):
        shorter = _joined(sentences[:count], spaces)
        if not rules.matcher.too_long(shorter):
            return rules.draft(shorter) if rules.allows(rules.draft(shorter)) else draft
    return draft


def _joined(sentences: Sequence[str], spaces: Sequence[str]) -> str:
    return "".join(space + sentence for space, sentence in zip(spaces, sentences, strict=False))
