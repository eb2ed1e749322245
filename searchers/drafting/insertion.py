"""The drafters that add a required word to a source and change nothing else: `insertion`, `extension`, `phrases`."""

from collections.abc import Collection, Sequence
from functools import partial

from g2lc.models.language_model import Gap
from g2lc.objectives.term import Term
from g2lc.objectives.terms.critic import Critic
from g2lc.objectives.terms.grammar import Grammar, usual_surprisal
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.sampling import Opening
from g2lc.searchers.decoding.writing import TEMPERATURE, opening, write_samples
from g2lc.searchers.editing.pool import Pool
from g2lc.searchers.editing.tidying import tidied
from g2lc.text.english.inflection import FUNCTION_WORDS, uncapitalised
from g2lc.text.english.stock_phrases import phrases_with
from g2lc.text.sentence import STOPS, Sentence, folded

_GAPS = 5  # in which a word is likeliest after those before it, and is then tried with those after it
_EXTENSIONS = 3
_FOR_ENDING = 30.0  # nats, so that the writer goes on
_WORDS_AFTER = 4
_LEAST_FIT = 2.0  # nats by which a word must fit its gap better than a word of its frequency does by chance
_AT_THE_START = 4.0  # nats against the first gap, where a model has no context and lets almost any word pass


async def insert_keywords(pool: Pool) -> list[Sentence]:
    """Return the source with each missing keyword in its best gap, if every one of them has a place."""
    problem, rules = pool.problem, pool.problem.rules
    grammar = problem.objective.find(Grammar)
    if grammar is None or not problem.segment.minimal or rules.matcher.too_long(problem.request.source):
        return []
    source = problem.segment.seeds[0]
    drafts = [source]
    for index in rules.missing(source.text):
        drafts = await _insertions(problem, grammar, drafts[0], rules.matcher.keywords.items[index].forms)
        if not drafts:
            return []
    drafts = [draft for draft in drafts[: problem.request.n_best] if draft != source]
    _waive(problem, drafts, Grammar, Critic)
    return drafts


def _waive(problem: Problem, drafts: Sequence[Sentence], *kinds: type[Term]) -> None:
    """Let the drafts pass these critics unasked. They add a word to the source and change nothing else."""
    for term in filter(None, map(problem.objective.find, kinds)):
        for draft in drafts:
            problem.cache.waive(draft, term)


async def _insertions(problem: Problem, grammar: Grammar, draft: Sentence, forms: Sequence[str]) -> list[Sentence]:
    """Return the draft with a form of the word in each gap where it fits, the best first."""
    finish, span = problem.rules.finish, problem.rules.editable(draft)
    gaps = range(max(1, span.start), span.stop + 1)
    offers = await ask(grammar.next_words, [Gap(finish(draft), gap, 1, forms) for gap in gaps])
    before = {(gap, form): words[form] for gap, words in zip(gaps, offers, strict=True) for form in forms}
    places = [(gap, form.split(" ")) for gap, form in sorted(before, key=lambda place: -before[place])[:_GAPS]]
    if span.start == 0:  # "Today, we ..." and "New rules ..."
        places += [(0, [*forms[0].split(" "), ","]), (0, forms[0].split(" "))]
    edited = [tidied(draft, gap, gap, words) for gap, words in places]
    ends = [gap + len(Sentence(" ".join(words))) + _WORDS_AFTER for gap, words in places]
    openings = [Sentence("".join(finish(text).words[:end])) for text, end in zip(edited, ends, strict=True)]
    problem.evaluations += len(edited)
    original, *surprisals = await ask(grammar.surprisals, [finish(draft), *openings])
    fits = {}
    for text, (gap, words), own in zip(edited, places, surprisals, strict=True):
        cost = sum(own) - sum(original[: gap + _WORDS_AFTER]) + (_AT_THE_START if gap == 0 else 0)
        fits[text] = sum(usual_surprisal(word) for word in words if word != ",") - cost
    return sorted((text for text, fit in fits.items() if fit >= _LEAST_FIT), key=lambda text: -fits[text])


async def extend_the_source(pool: Pool) -> list[Sentence]:
    """Return the source with a few more words at its end: keywords, function words, and its own words."""
    problem, rules = pool.problem, pool.problem.rules
    source = problem.request.sentence
    if not (problem.request.revises and rules.missing(source.text)) or rules.matcher.too_long(source.text):
        return []
    model = problem.objective.proposal_term.model
    body = opening(problem, "".join(source.words[: rules.editable(source).stop]))
    endings = frozenset(model.token_ids_at(1, stop)[0] for stop in STOPS) | {model.end or 0}
    openings = [Opening(body.tokens, endings, _FOR_ENDING)] * _EXTENSIONS
    known = {*FUNCTION_WORDS, *source.wording, *map(folded, rules.forms)}
    drafts = list(await write_samples(problem, openings, TEMPERATURE, forbids=partial(_starts_a_new_word, known)))
    _waive(problem, drafts, Critic)
    return drafts


def _starts_a_new_word(known: Collection[str], text: str, token: str) -> bool:
    """Return whether a token would start or continue a word that is none of the known ones."""
    wording = Sentence(text + token).wording
    return bool(wording) and not any(word.startswith(wording[-1]) for word in known)


async def open_with_a_phrase(pool: Pool) -> list[Sentence]:
    """Return the source after a stock phrase that holds its missing keyword, and so adds no fact: "By the way, ..."."""
    problem, rules = pool.problem, pool.problem.rules
    source = problem.request.sentence
    missing = rules.missing(source.text)
    if not (problem.request.revises and len(missing) == 1):
        return []
    phrases = phrases_with(rules.matcher.keywords.items[missing[0]].forms)
    drafts = [rules.draft(f"{phrase} {uncapitalised(source).text}") for phrase in phrases]
    _waive(problem, drafts, Grammar, Critic)
    return drafts
