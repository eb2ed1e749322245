"""A causal model's prompt as tokens: a head that all rows share, and a tail for each."""

import re
from datetime import date
from itertools import takewhile
from typing import Any

from g2lc.models.huggingface.tokenizer import Subwords
from g2lc.models.prompt import Prompt
from g2lc.text.sentence import as_read

_ASK, _ANSWER = "\ue000ask\ue000", "\ue000answer\ue000"
_OPENINGS = ("a", "The", " a", "\na", "1", ".")  # of a question: the head is what no opening changes
_END_OF_TEXT = ("<|endoftext|>", "<|end_of_text|>")
_TODAY = re.compile(r"""strftime_now\((["'])(.*?)\1\)""")
_DAY = date(2025, 7, 1)


def _rendered(tokenizer: Any, messages: list[dict[str, str]]) -> str:
    """A reasoning model is to answer at once. The date is fixed, or a row's text would depend on the day."""
    template = _TODAY.sub(lambda call: repr(_DAY.strftime(call[2])), tokenizer.get_chat_template())
    return tokenizer.apply_chat_template(messages, chat_template=template, tokenize=False, enable_thinking=False)


def _chat(tokenizer: Any, instruction: str, turns: list[tuple[str, str]]) -> str:
    """A template with no system role gets the instruction in the first turn."""
    from jinja2 import TemplateError

    roles = ("user", "assistant")
    messages = [{"role": role, "content": text} for turn in turns for role, text in zip(roles, turn, strict=True)]
    if instruction:
        try:
            text = _rendered(tokenizer, [{"role": "system", "content": instruction}, *messages])
            if instruction.strip() in text:
                return text
        except TemplateError:
            pass
        messages[0]["content"] = f"{instruction}\n\n{messages[0]['content']}"
    return _rendered(tokenizer, messages)


def _text(tokenizer: Any, prompt: Prompt) -> str:
    """The whole prompt, with marks where a row's question and its answer go."""
    turns = [(prompt.format_prompt(e.keywords, e.source, e.instruction, e.rules), e.answer) for e in prompt.examples]
    turns.append((_ASK, _ANSWER))
    if prompt.chat and tokenizer.chat_template:
        return _chat(tokenizer, prompt.instruction, turns)
    blocks = [prompt.instruction, *(f"{ask}\n{prompt.cue} {answer}" for ask, answer in turns)]
    first = _start_of_text(tokenizer) if tokenizer.bos_token else None
    return ("" if first is None else tokenizer.decode([first])) + "\n\n".join(filter(None, blocks)) + "\n"


def _start_of_text(tokenizer: Any) -> int | None:
    """The token that running text follows. A chat model's first token may open a turn instead."""
    if tokenizer.chat_template and tokenizer.bos_token and tokenizer.bos_token in tokenizer.chat_template:
        added = tokenizer.added_tokens_decoder.items()
        return next((index for index, token in added if token.content in _END_OF_TEXT), tokenizer.bos_token_id)
    return tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id


class PromptLayout:
    """The tokens round a row's question. With no prompt there is just the start of a text, and no `end`.

    The sentence is the model's answer. One that is to be `judged` stands at the end of the question instead, and the
    tokens of `hand_over` lead from it to the answer.
    """

    def __init__(self, tokenizer: Any, prompt: Prompt | None, judged: bool = False) -> None:
        self._tokenizer, self._prompted = tokenizer, prompt is not None
        self.head: list[int] = []
        self.hand_over: list[int] = []
        self.end: int | None = None
        if prompt is None:
            self.subwords, first = Subwords(tokenizer), _start_of_text(tokenizer)
            self._start = self.subwords.text("\n") if first is None else [first]
            return
        self._before, rest = _text(tokenizer, prompt).split(_ASK)
        between, closing = rest.split(_ANSWER)
        if judged:
            self.hand_over, between = self._encode(between.rstrip(" ")), " "
        self.subwords = Subwords(tokenizer, lead=" " if between.endswith(" ") else "")
        self._between = between.rstrip(" ")
        columns = zip(*(self._encode(self._before + opening) for opening in _OPENINGS), strict=False)
        self.head = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
        self.end = next((token for token in self._encode(closing) if tokenizer.decode([token]).strip(" ")), None)

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def tail(self, question: str) -> list[int]:
        """The tokens after the head, as in the whole prompt. A special token that is typed in it stays text."""
        if not self._prompted:
            return self._start
        whole, own = self._encode(self._before + as_read(question) + self._between), self.subwords.text(question)
        if whole[: len(self.head)] == self.head and own == self._encode(as_read(question)):
            return whole[len(self.head) :]
        return [*self._encode(self._before)[len(self.head) :], *own, *self._encode(self._between)]
