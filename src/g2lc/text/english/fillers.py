"""Words that only add emphasis, so that a ban on one may be met by deleting it."""

from g2lc.text.english.negation import negations

_FILLERS = frozenset(
    "very, just, please, quite, rather, indeed, so, pretty, somewhat, kind of, sort of, of course, in fact, a bit, "
    "note that, please note that, needless to say, as you know, absolutely, actually, basically, certainly, clearly, "
    "definitely, easily, essentially, extremely, frankly, honestly, incredibly, literally, obviously, really, simply, "
    "surely, totally, truly, utterly".split(", ")
)
_NEGATION_REACH = 2  # words


def may_simply_go(phrase: str, before: str) -> bool:
    """Return True if a phrase only adds emphasis after this text. In "not very safe", "very" does more."""
    if " ".join(phrase.lower().split()) not in _FILLERS:
        return False
    return not negations(" ".join(before.split()[-_NEGATION_REACH:]))
