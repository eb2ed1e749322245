"""What a shortened text leaves out of its source."""

from difflib import SequenceMatcher

from g2lc.meaning.rewrite import is_content_word, unshared_words
from g2lc.meaning.spans import word_span
from g2lc.result import MeaningChange
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.sentence import STOPS, Sentence, folded


def omissions(source: str, text: str) -> list[MeaningChange]:
    """Return the spans of the source that the text leaves out, the most informative first.

    Words for which the text has as many new ones in the same place are taken to be reworded.
    """
    old, new = Sentence(source), Sentence(text)
    is_gone, is_new = unshared_words(old, new), unshared_words(new, old)
    matcher = SequenceMatcher(None, list(map(folded, old.bare)), list(map(folded, new.bare)))
    gone: list[int] = []
    for _, start, stop, first, last in matcher.get_opcodes():
        lost = [at for at in range(start, stop) if is_gone[at] and is_content_word(old.bare[at])]
        gained = [at for at in range(first, last) if is_new[at] and is_content_word(new.bare[at])]
        if len(lost) > len(gained):
            gone += lost
    runs = _runs(old, gone)
    runs.sort(key=lambda run: -sum(unigram_surprisal(old.bare[at]) for at in run))
    spans = [word_span(old, run[0], run[-1] + 1) for run in runs]
    return [MeaningChange("lost", source[start:stop], start) for start, stop in spans]


def _runs(sentence: Sentence, positions: list[int]) -> list[list[int]]:
    """Group the positions that only function words or commas separate."""
    runs: list[list[int]] = []
    for at in positions:
        between = sentence.bare[runs[-1][-1] + 1 : at] if runs else ()
        if runs and not any(is_content_word(word) or word in STOPS for word in between):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs
