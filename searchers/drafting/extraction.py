"""The drafters `focus` and `extract`, for where the writer's summary of a whole source is false."""

import re
from dataclasses import replace

from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.writing import TEMPERATURE, opening, write
from g2lc.searchers.editing.pool import Pool
from g2lc.searchers.editing.repairs import is_balanced
from g2lc.text.english.inflection import FUNCTION_WORDS, uncapitalised
from g2lc.text.english.spelling import is_foreign
from g2lc.text.sentence import Sentence, count_words
from g2lc.text.splitting import split_sentences

_QUOTATION = re.compile(r'["“][^"“”]*["”]')
_LONGEST = 0.75  # of the source's words. A longer extract is no summary


async def summarise_an_extract(pool: Pool) -> list[Sentence]:
    """Return the writer's summaries of just the sentences that are needed. With fewer facts, it joins fewer wrongly."""
    problem, request = pool.problem, pool.problem.request
    if not request.summarises:
        return []
    told = replace(request, source=" ".join(_needed_sentences(problem)))
    return await write(problem, [opening(problem, request.prefix)] * 2, TEMPERATURE, told)


async def extract_sentences(pool: Pool) -> list[Sentence]:
    """Return the sentences that are needed as they stand, if they make sense alone and are short enough."""
    request = pool.problem.request
    writes_another_language = any(is_foreign(draft.text) for draft in pool.drafts)
    if not request.summarises or writes_another_language:  # English sentences are no summary "in French"
        return []
    sentences = _needed_sentences(pool.problem)
    text = _joined(sentences)
    stands_alone = all(map(is_balanced, sentences)) and not _QUOTATION.fullmatch(text)
    return [Sentence(text)] if stands_alone and count_words(text) <= _LONGEST * count_words(request.source) else []


def _needed_sentences(problem: Problem) -> list[str]:
    """Return the fewest sentences of the source that hold its keywords, or its first if there are none."""
    keywords = problem.rules.matcher.keywords
    sentences = [" ".join(sentence.split()) for sentence in split_sentences(problem.request.source)[0]]
    held = [{index for index, span in enumerate(keywords.find(sentence)) if span} for sentence in sentences]
    chosen: list[int] = []
    missing = set[int]().union(*held)
    while missing:
        best = max(range(len(sentences)), key=lambda at: len(held[at] & missing))
        chosen.append(best)
        missing -= held[best]
    return [sentences[at] for at in sorted(chosen or [0])]


def _joined(sentences: list[str]) -> str:
    """Join sentences with semicolons, where they end in a plain full stop."""
    text = sentences[0]
    for sentence in sentences[1:]:
        if Sentence(text).bare[-1] == ".":
            text = f"{text[:-1]}; {_continuing(Sentence(sentence)).text}"
        else:
            text = f"{text} {sentence}"
    return text


def _continuing(sentence: Sentence) -> Sentence:
    """Return the sentence as it reads after a semicolon. Any first word but a function word may be a name."""
    return uncapitalised(sentence) if sentence.bare[0].lower() in FUNCTION_WORDS else sentence
