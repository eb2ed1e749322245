"""The exact checks beside the critics: faults of a text that show in its words, whatever a model thinks."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from g2lc.constraints.constraint import Violation
from g2lc.constraints.matcher import Matcher
from g2lc.meaning import facts
from g2lc.meaning.rewrite import Rewrite
from g2lc.meaning.spans import word_span
from g2lc.request import Request
from g2lc.tasks.speaker import lost_command, other_question, other_speaker
from g2lc.text.bleu import sentence_bleu
from g2lc.text.sentence import Sentence

_SAME_WORDING = 0.65  # the BLEU to its source from which a paraphrase has not moved, where no novelty is asked for
_FEWEST_CHANGED = 0.25  # of its words, likewise: two synonyms already halve the BLEU of a short sentence
_LEEWAY = 0.3  # between the novelty that is asked for and that of a text


def _given(request: Request) -> str:
    """Return the text of a request other than its source, from which a result may take facts too."""
    keywords = (form for group in request.keywords for form in group)
    kept = (group[0] for group in request.kept if request.writes_freely)  # a glossary's replacements
    return "\n".join([request.instruction, request.prefix, request.suffix, *keywords, *kept])


def _as_violations(found: Iterable[facts.ChangedFact]) -> Iterator[Violation]:
    for change, description in found:
        span = (change.start, change.end) if change.kind == "added" else None
        yield Violation("source", description, span, change=change)


def new_numbers(request: Request, text: Sentence) -> Iterator[Violation]:
    """Yield each number that the request does not have. A text to a brief may count things in words."""
    if request.source.strip():
        found = facts.added_numbers(f"{request.source}\n{_given(request)}", text.text)
        yield from _as_violations(one for one in found if not (request.writes_freely and one.change.text.isalpha()))


def changed_facts(request: Request, text: Sentence) -> Iterator[Violation]:
    """Yield what no rewrite may do to the numbers, names, hedges and conditions of its source."""
    if request.is_own_text(text.text):
        return
    matcher = Matcher(request)
    rewrite = Rewrite(request.sentence.text, text.text, request.summarises or matcher.too_long(request.source))
    for fact in facts.changed_facts(rewrite, _given(request)):
        is_let_go = fact.change.kind == "lost" and (request.turns_to_a_label or matcher.avoid.find(fact.change.text))
        if not is_let_go:
            yield from _as_violations([fact])


def _novelty(request: Request, text: Sentence) -> Iterator[Violation]:
    """A wish, which gives way if no text meets it. Its place is the longest run that stayed, or the first change."""
    source, asked = request.sentence, request.novelty
    moved = 1 - sentence_bleu(text.wording, [source.wording])
    blocks = SequenceMatcher(None, source.bare, text.bare, autojunk=False).get_matching_blocks()
    lack = (1 - _SAME_WORDING if asked is None else asked - _LEEWAY / 3) - moved
    if asked is None or asked >= 0.5:
        lack = max(lack, _FEWEST_CHANGED - _words_changed(source, text))
    if lack > 0:
        longest = max(blocks, key=lambda block: block.size)
        at = min(longest.b + longest.size // 3, len(text) - 1)
        yield Violation("novelty", "it stays too close to its source", word_span(text, at, at + 1), lack)
    elif asked is not None and asked < 0.5 and (excess := _words_changed(source, text) - asked - _LEEWAY / 3) > 0:
        at = min(0 if blocks[0].b else blocks[0].size, len(text) - 1)
        yield Violation("novelty", "it moves too far from its source", word_span(text, at, at + 1), excess)


def _words_changed(source: Sentence, text: Sentence) -> float:
    """The share of the words that differ, beyond the first that does."""
    kept = sum(block.size for block in SequenceMatcher(None, source.wording, text.wording).get_matching_blocks())
    longer = max(len(source.wording), len(text.wording), 1)
    return (longer - kept - 1) / longer


def rewording_flaws(request: Request, text: Sentence) -> Iterator[Violation]:
    """What bars a paraphrase: a changed fact or speaker, a mere copy, or a wording that misses the `novelty`."""
    yield from changed_facts(request, text)
    yield from other_speaker(request, text)
    yield from other_question(request, text)
    yield from lost_command(request, text)
    if text.gist == request.sentence.gist and request.novelty != 0:
        yield Violation("source", "it is a copy of its source", word_span(text, 0, 1))
    else:
        yield from _novelty(request, text)
