"""The term of `revise`: a text's likelihood under a generator that sees the source and is told the rules."""

from g2lc.objectives.orders import orders
from g2lc.objectives.terms.likelihood import Generator
from g2lc.request import Request


class Revision(Generator):
    """The rules in words stand in the prompt's `{keywords}`, or else follow it. Any model is told them."""

    def _ask(self, request: Request) -> str:
        rules, source = orders(request), request.source.strip()
        below = "" if "{keywords}" in self._prompt.ask else rules
        return self._prompt.format_prompt(rules, source, request.instruction.strip(), below)
