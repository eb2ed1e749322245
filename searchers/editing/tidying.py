"""An edit with the small changes that it brings about."""

from collections.abc import Sequence

from g2lc.text.english.agreement import article_for
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import STOPS, Sentence, capitalised, is_mark


def tidied(draft: Sentence, start: int, stop: int, words: Sequence[str]) -> Sentence:
    """The draft after an edit, with the article before it to match, and no comma left over."""
    bare, words = draft.bare, list(words)
    if not words and bare[stop : stop + 1] == (",",) and (start == 0 or bare[start - 1] in ",.!?"):
        start, stop = start - (start > 0 and bare[start - 1] == ","), stop + 1
    elif not words and start and bare[start - 1] in ",;:" and all(map(is_mark, bare[stop : stop + 1])):
        start -= 1
    opens = start and bare[start - 1] in STOPS  # a later sentence of the text
    if stop < len(bare) and (words[-1:] == ["."] or (opens and not words)):
        words, stop = [*words, capitalised(bare[stop])], stop + 1
    elif opens and words:
        moved = [uncapitalised(Sentence(bare[stop])).text] if start == stop < len(bare) else []
        words, stop = [capitalised(words[0]), *words[1:], *moved], stop + len(moved)
    following = (*words, *bare[stop:], "")[0]
    if start and bare[start - 1] in ("a", "an", "A", "An") and following[:1].isalnum():
        article = article_for(following)
        start, words = start - 1, [article.capitalize() if bare[start - 1][0] == "A" else article, *words]
    return draft.splice(start, stop, words)
