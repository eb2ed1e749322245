"""An edit with the small changes that it brings about."""

from collections.abc import Sequence

from g2lc.text.english.articles import article_before
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import STOPS, Sentence, capitalised, is_mark


def tidied(draft: Sentence, start: int, stop: int, words: Sequence[str]) -> Sentence:
    """The draft after an edit, with the article before it to match, and no comma left over."""
    bare = draft.bare
    if not words:
        start, stop = _with_commas(bare, start, stop)
    words, stop = _with_capitals(bare, start, stop, words)
    following = (*words, *bare[stop:], "")[0]
    if start and bare[start - 1].lower() in ("a", "an") and following[:1].isalnum():
        before = " ".join(bare[:start]) + " "
        for article in article_before(before + following, len(before), following):
            return draft.splice(start - 1, stop, [article.after, *words])
    return draft.splice(start, stop, words)


def _with_commas(bare: Sequence[str], start: int, stop: int) -> tuple[int, int]:
    """A deletion, widened by the marks that it would leave with nothing to part."""
    before = bare[start - 1] if start else "."
    if tuple(bare[stop : stop + 1]) == (",",) and before in ",.!?":
        return start - (before == ","), stop + 1
    return start - (before in ",;:" and all(map(is_mark, bare[stop : stop + 1]))), stop


def _with_capitals(bare: Sequence[str], start: int, stop: int, words: Sequence[str]) -> tuple[list[str], int]:
    """An edit's words and end, once a later sentence of the text starts with a capital again."""
    opens = start and bare[start - 1] in STOPS
    if stop < len(bare) and (list(words[-1:]) == ["."] or (opens and not words)):
        return [*words, capitalised(bare[stop])], stop + 1
    if opens and words:
        moved = [uncapitalised(Sentence(bare[stop])).text] if start == stop < len(bare) else []
        return [capitalised(words[0]), *words[1:], *moved], stop + len(moved)
    return list(words), stop
