"""Phrases that can open any sentence and add no fact to it. One can carry an everyday word that has no other place."""

from collections.abc import Collection

from g2lc.text.sentence import Sentence

STOCK_PHRASES = (
    "Actually,", "All in all,", "As a matter of fact,", "As it happens,", "As you may know,", "At any rate,",
    "Believe it or not,", "By the way,", "For the record,", "For what it is worth,", "For your information,",
    "Good to know:", "Here is a key point:", "Here is the thing:", "In any case,", "In plain words,", "In short,",
    "In simple terms,", "It may help to know this:", "Just so you are aware,", "Keep this in mind:", "Make no mistake,",
    "Of course,", "One important detail:", "Please note:", "Put simply,", "Remember,", "To be clear,", "To be honest,",
    "To be sure,", "To tell the truth,", "You see,",
)  # fmt: skip


def phrases_with(forms: Collection[str]) -> list[str]:
    """Return the stock phrases that hold one of these words."""
    return [phrase for phrase in STOCK_PHRASES if not set(forms).isdisjoint(Sentence(phrase).wording)]


def without_stock_phrase(text: str, forms: Collection[str]) -> str:
    """Return the text without its opening stock phrase, if that holds one of these words."""
    for phrase in phrases_with(forms):
        if text.lower().startswith(f"{phrase.lower()} "):
            return text[len(phrase) + 1 :]
    return text
