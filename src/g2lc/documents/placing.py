"""Maps a change of a reader's text back to the source, so that markup and line breaks stay where they are."""

import re
from bisect import bisect_left

from g2lc.documents.excerpt import Excerpt, Replacement
from g2lc.text.changes import Change, shared_start

_NESTING = {"open": 1, "close": -1}

Range = tuple[int, int]


def source_changes(source: str, prose: Excerpt, change: Change) -> list[Change] | None:
    """Return a change of an excerpt's text as changes of its source. Their new texts are not yet escaped.

    The result is None if the change would leave a wrapper with nothing inside.
    """
    if not change.before:
        return [Change(_insertion_place(prose, change.start), "", change.after, change.rule)]
    changes = []
    for start, stop, new in _in_stretches(prose, change.start, change.end, change.after):
        if not new and _fills_wrapper(prose, start, stop):
            return None
        first, last = prose.source_span(start, stop)
        changes.append(Change(first, source[first:last], new, change.rule))
    return changes


def _insertion_place(prose: Excerpt, index: int) -> int:
    """Return the place in the source for an insertion: after the last character, unless a line starts here."""
    starts_line = index == 0 or prose.text[index - 1] == "\n"
    if starts_line and index < len(prose):
        return prose.starts[index]
    return prose.stops[index - 1]


def _in_stretches(prose: Excerpt, start: int, stop: int, new: str) -> list[Replacement]:
    """Return a replacement in parts, none of which has markup or a line break inside it."""
    if _is_one_stretch(prose, start, stop):
        return [(start, stop, new)]
    start, stop, new = _narrowed(prose, start, stop, new)
    if not new:
        return _deleted(prose, start, stop)
    word_for_word = _word_for_word(prose, start, stop, new)
    if word_for_word is not None:
        return word_for_word
    return _all_in_one_stretch(prose, start, stop, new)


def _stretches(prose: Excerpt, start: int, stop: int) -> list[Range]:
    """Return the parts of a range that are each written in one piece in the source. A line break is in none."""
    stretches: list[Range] = []
    for index in range(start, stop):
        if prose.text[index] in "\r\n":
            continue
        is_next = bool(stretches) and stretches[-1][1] == index
        if is_next and prose.starts[index] <= prose.stops[index - 1]:
            stretches[-1] = (stretches[-1][0], index + 1)
        else:
            stretches.append((index, index + 1))
    return stretches


def _is_one_stretch(prose: Excerpt, start: int, stop: int) -> bool:
    return _stretches(prose, start, stop) == [(start, stop)]


def _narrowed(prose: Excerpt, start: int, stop: int, new: str) -> Replacement:
    """Return a replacement without the words that stay at either end. Something of the old text is always left."""
    old_pieces = re.split(r"(\s+)", prose.text[start:stop])
    new_pieces = re.split(r"(\s+)", new)
    old_keys = [" " if piece.isspace() else piece for piece in old_pieces]
    new_keys = [" " if piece.isspace() else piece for piece in new_pieces]

    front = min(shared_start(old_keys, new_keys), len(old_keys) - 1)
    back = min(shared_start(old_keys[front:][::-1], new_keys[front:][::-1]), len(old_keys) - front - 1)
    start += len("".join(old_pieces[:front]))
    stop -= len("".join(old_pieces[len(old_pieces) - back :]))
    return start, stop, "".join(new_pieces[front : len(new_pieces) - back])


def _word_for_word(prose: Excerpt, start: int, stop: int, new: str) -> list[Replacement] | None:
    """Return a replacement for each word that changes, or None if the old and the new words do not pair up."""
    old = prose.text[start:stop]
    words = [(start + word.start(), start + word.end()) for word in re.finditer(r"\S+", old)]
    have_same_edges = old[:1].isspace() == new[:1].isspace() and old[-1:].isspace() == new[-1:].isspace()
    if len(words) != len(new.split()) or not have_same_edges:
        return None
    if not all(_is_one_stretch(prose, *word) for word in words):
        return None
    pairs = zip(words, new.split(), strict=True)
    return [(first, last, word) for (first, last), word in pairs if prose.text[first:last] != word]


def _all_in_one_stretch(prose: Excerpt, start: int, stop: int, new: str) -> list[Replacement]:
    """Put the new text in the most deeply wrapped stretch, on the last line if there are several. Delete the rest."""
    old = prose.text[start:stop]
    stretches = _stretches(prose, start, stop)
    if not stretches:  # a line break is to become a mark and a space
        return [(start - 1, start, prose.text[start - 1] + new.strip())]

    hosts = [(first, last) for first, last in stretches if prose.text[first:last].strip()] or stretches
    has_line_break = "\n" in old
    if has_line_break:
        hosts = hosts[::-1]
        new = new.lstrip()
    host = max(hosts, key=lambda stretch: _nesting(prose, start, stretch[0]))

    # The first line must not end in the space that stood before the old text.
    follows_space = prose.text[start - 1 : start] == " " and not old[0].isspace()
    if has_line_break and host != stretches[0] and follows_space:
        stretches = _stretches(prose, start - 1, stop)
    return [(first, last, new if (first, last) == host else "") for first, last in stretches]


def _deleted(prose: Excerpt, start: int, stop: int) -> list[Replacement]:
    """Delete words with the space on whichever side no markup or line break lies between."""
    if start == stop:
        return []
    text = prose.text
    shift = 0
    if text[stop - 1].isspace() and text[start - 1 : start] == " ":
        shift = -1
    elif text[start].isspace() and text[stop : stop + 1] == " ":
        shift = 1
    stretches = min(_stretches(prose, start + shift, stop + shift), _stretches(prose, start, stop), key=len)
    return [(first, last, "") for first, last in stretches]


def _spans_before(prose: Excerpt, index: int) -> int:
    """Return how many spans of markup start before a character of the text."""
    return bisect_left(prose.markup, prose.starts[index], key=lambda span: span.start)


def _nesting(prose: Excerpt, start: int, index: int) -> int:
    """Return how many more wrappers are round the character at `index` than round that at `start`."""
    between = prose.markup[_spans_before(prose, start) : _spans_before(prose, index)]
    return sum(_NESTING.get(span.kind, 0) for span in between)


def _fills_wrapper(prose: Excerpt, start: int, stop: int) -> bool:
    """Return whether a range of the text is all that some wrapper holds."""
    count = _spans_before(prose, start)
    if not 0 < count < len(prose.markup):
        return False
    opener = prose.markup[count - 1]
    closer = prose.markup[count]
    if opener.kind != "open" or closer.kind != "close":
        return False
    return prose.index_at(opener.stop) == start and prose.index_at(closer.start) == stop
