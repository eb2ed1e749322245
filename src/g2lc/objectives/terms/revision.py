"""The term of `revise`: a text's likelihood under a generator that sees the source and is told its faults."""

from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.objectives.terms.likelihood import Generator
from g2lc.text.sentence import count_words


class Revision(Generator):
    """The prompt's `{keywords}` are the orders, in words."""

    def _ask(self, request: Request) -> str:
        matcher, source = Matcher(request), request.source.strip()
        banned = dict.fromkeys(source[start:stop] for start, stop, _ in matcher.avoid.spans(source))
        orders = [f'Do not use "{phrase}".' for phrase in banned]
        wanted = zip(matcher.keywords.items[: len(request.keywords)], matcher.keywords.find(source), strict=False)
        orders += [f'Use the word "{keyword.forms[0]}".' for keyword, span in wanted if span is None]
        for bounds in matcher.lengths:
            size, words = max(1, bounds.count(source)), count_words(source)
            orders += (
                [f"Shorten it to {max(1, words * bounds.most // size - 1)} words."]
                if bounds.most and size > bounds.most
                else []
            )
            orders += ["Make it longer."] if size < bounds.least else []
        orders += [f"Make it {request.toward}."] if request.toward else []
        orders += [request.instruction.strip()] if request.instruction else []
        return self.model.format_prompt(" ".join(orders) or "Keep it correct.", source)
