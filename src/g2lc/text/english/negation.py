"""The words that negate a sentence."""

from g2lc.text.sentence import Sentence, straightened

_NEGATED = "do does did is are was were has have had ca could wo would should must need ai".split()
NEGATIONS = ("not", "no", "never", "cannot", "nobody", "nothing", "none", "neither", *(f"{v}n't" for v in _NEGATED))


def negations(text: str) -> list[str]:
    """The text's negating words."""
    return [word for word in Sentence(text).bare if straightened(word).lower() in (*NEGATIONS, "n't", "'t")]


def is_negative(text: str) -> bool:
    """Whether the text holds a negation."""
    return bool(negations(text))
