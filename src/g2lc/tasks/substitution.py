"""A glossary applied to a sentence: each term replaced where it stands, in every way that might be right."""

import re
from collections.abc import Iterator

from g2lc.constraints.glossary import Occurrence
from g2lc.constraints.request import Request
from g2lc.text.english.agreement import cased_like, forms_like, is_plural, renumbered, substituted
from g2lc.text.sentence import ends_sentence, is_mark

_SEEDS = 8  # the most ways for one sentence


def _options(text: str, found: Occurrence) -> Iterator[str]:
    """The text with one term replaced, in each way that might be right."""
    written, term, before = text[found.start : found.stop], found.entry.term, text[: found.start]
    opens = is_mark(before) or ends_sentence(before.rstrip(' "“‘(')) or before.rstrip().endswith(":")
    for replacement in found.entry.replacements:
        forms = [replacement]
        if found.inflected is not None:
            ours, theirs = (re.split(r"[\s-]+", phrase) for phrase in (written, term))
            at = -1 if found.inflected else 0
            forms = forms_like(replacement, "".join(ours) if len(ours) > len(theirs) else ours[at], theirs[at], before)
        for form in forms:
            new = cased_like(form, written, term, opens)
            changed = substituted(text, found.start, found.stop, new)
            if found.inflected is None and is_plural(written) != is_plural(form):
                start = changed.index(new, max(0, found.start - 1))
                yield from renumbered(changed, start, start + len(new))
            else:
                yield changed


def with_replacements(text: str, request: Request) -> list[str]:
    """The text with its terms replaced, the likeliest way first. From the end, so that the earlier places hold."""
    found = list(request.glossary.occurrences(text, request.inflect)) if request.glossary else []
    texts = [text]
    for one in reversed([one for one in found if one.entry.replacements]):
        intact = (old for old in texts if old[: one.stop] == text[: one.stop])
        texts = list(dict.fromkeys(new for old in intact for new in _options(old, one)))[:_SEEDS] or texts
    return texts
