"""Between a draft, whose first word has no capital of its own, and the text that the models read."""

from collections.abc import Callable
from dataclasses import replace

from g2lc.constraints.draft_rules import DraftRules
from g2lc.models.language_model import Gap
from g2lc.objectives.objective import Slot
from g2lc.text.sentence import Sentence


def slot_as_read(slot: Slot, rules: DraftRules) -> Slot:
    """Return a slot in a draft as the models read it, with a capital at the start."""
    words = slot.words if slot.position else [rules.surface_form(word) for word in slot.words]
    return replace(slot, sentence=Sentence(rules.surface_form(slot.sentence.text)), words=words)


def words_as_drafted(words: dict[str, float], gap: Gap, first_word: Callable[[str], str]) -> dict[str, float]:
    """Return a model's words for a gap as a draft holds them. Of two that become one, the likelier's score stays."""
    if gap.position:
        return words
    return {word if word in gap.extra else first_word(word): score for word, score in reversed(words.items())}
