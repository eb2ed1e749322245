"""A request's rules in words, as a prompted writer is told them."""

from collections.abc import Iterator

from g2lc.constraints.length import LengthBounds
from g2lc.constraints.matcher import Matcher
from g2lc.models.prompt import Prompt
from g2lc.request import Request
from g2lc.text.english.inflection import is_function_word
from g2lc.text.english.negation import NEGATIONS
from g2lc.text.english.quantities import unstated_bounds
from g2lc.text.sentence import Sentence, count_words

_CHARACTERS_IN_A_WORD = 6.2  # with its space
_ROOM = 0.85  # of a limit, that is asked for: a model counts badly, and mostly overshoots
_BANS_TOLD = 8
_NOVELTY = (  # the wish, up to each novelty
    (0.35, "Change only a word or two."),
    (0.65, ""),
    (1.0, "Build the sentence in a wholly different way, and start it differently."),
)


def _quoted(phrases: list[str], joiner: str) -> str:
    return joiner.join(f'"{phrase}"' for phrase in phrases)


def _words(matcher: Matcher, keywords_told: bool) -> Iterator[str]:
    """The keywords, and the bans that the source breaks or else the first few."""
    request = matcher.request
    asked = matcher.keywords.items if request.writes_freely else matcher.keywords.items[: len(request.keywords)]
    if asked and not keywords_told:
        forms = list(dict.fromkeys(keyword.forms[0] for keyword in asked))
        yield f"Use the word{'s' * (len(forms) > 1)} {_quoted(forms, ', ')}."
    if request.ordered and len(request.keywords) > 1:
        yield "Keep those words in their order."
    broken = [request.source[start:stop] for start, stop, _ in matcher.avoid.spans(request.source)]
    rewrites = request.source and not request.writes_freely
    unsaid = {*NEGATIONS, *unstated_bounds(request.source)} if rewrites else set()  # a paraphrase bans these by itself
    banned = list(dict.fromkeys(broken or (ban for ban in request.avoid if ban not in unsaid)))[:_BANS_TOLD]
    needed = list(filter(_has_content, banned)) if broken and request.revises else []
    if needed:  # told only to do without such a word, a writer mostly deletes it
        yield f"Replace {_quoted(needed, ' and ')} with other words of the same meaning."
    if others := [phrase for phrase in banned if phrase not in needed]:
        yield f"Say it without {_quoted(others, ' or ')}."


def _has_content(phrase: str) -> bool:
    """Unlike a mark, a function word or an adverb such as "simply", which can just go."""
    return any(
        word.isalpha() and not (is_function_word(word) or word.endswith("ly")) for word in Sentence(phrase).wording
    )


def _length(bounds: LengthBounds, request: Request) -> Iterator[str]:
    """A model cannot count characters, so it is told words."""
    if bounds.unit == "sentences":
        yield "Write one sentence." if bounds.most == 1 else f"Write at most {bounds.most} sentences."
        return
    size = bounds.count(request.source)
    rewrites = size and not request.writes_freely
    in_a_word = size / max(1, count_words(request.source)) if rewrites else _CHARACTERS_IN_A_WORD
    least, most = (bound / (in_a_word if bounds.unit == "chars" else 1) for bound in (bounds.least, bounds.most or 0))
    if bounds.least > (size if rewrites else 0):
        yield f"Write about {round(min(least + 2, (least + most) / 2 if most else least + 2))} words."
    elif rewrites and bounds.most and size > bounds.most:
        yield f"Shorten it to {max(1, int(_ROOM * most))} words."
    elif bounds.most:
        yield f"Use at most {max(1, int(most))} words."


def orders(request: Request, keywords_told: bool = False) -> str:
    """The rules as sentences. What a task keeps of a source by itself, such as its names, goes without saying."""
    matcher = Matcher(request)
    told = list(_words(matcher, keywords_told))
    for bounds in matcher.lengths:
        told += _length(bounds, request)
    if request.suffix:
        told.append(f'End with "{request.suffix}"')
    if request.toward:
        told.append(f"Make it {request.toward}.")
    if request.wish and not (request.instruction and request.revises):
        told.append(request.wish)
    if request.revises and not (request.toward or request.wish or matcher.too_long(request.source)):
        told.append("Keep every detail.")
    if request.summarises:
        told.append("Keep the wording and the hedges of the facts that you pick.")
    if request.novelty is not None:
        told.append(next(wish for most, wish in _NOVELTY if request.novelty <= most))
    return " ".join(filter(None, told))


def keywords_of(request: Request) -> str:
    """The keywords as a list in words, with those kept from the source that they do not hold already."""
    forms, stated = [keyword.forms[0] for keyword in Matcher(request).keywords.items], len(request.keywords)
    kept = (form for form in forms[stated:] if not any(form in one for one in forms[:stated]))
    return ", ".join([*forms[:stated], *kept])


def question_for(request: Request, prompt: Prompt) -> str:
    """A chat model's turn to answer: the prompt's `ask` filled in, with the instruction and the rules."""
    rules = orders(request, keywords_told="{keywords}" in prompt.ask)
    return prompt.format_prompt(keywords_of(request), request.source.strip(), request.instruction.strip(), rules)
