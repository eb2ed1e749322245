"""Answers the sense queries of a revision by asking a writer that gives only text."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from g2lc.models.chat.writer import ChatRequest, ChatWriter, Message, Reply
from g2lc.objectives.sense_checker import Sense
from g2lc.objectives.terms import critic
from g2lc.searchers.core.batching import result_of
from g2lc.style.sense_queries import SenseQuery, Verdict
from g2lc.support import settings

_ANSWER_TOKENS = 16
_PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")


@dataclass(frozen=True)
class _YesOrNo:
    """A critic's prompt, set out for a model whose answer must be read from its words."""

    instruction: str
    questions: tuple[critic.Question, ...]
    examples: tuple[critic.Verdict, ...] = ()
    cue: str = "Text:"

    @classmethod
    def of(cls, values: Mapping[str, Any], where: str) -> "_YesOrNo":
        """Return the prompt that a critic's settings describe. Its thresholds mean nothing without logits."""
        names = ("instruction", "questions", "examples", "cue")
        return settings.build(cls, {name: values[name] for name in names if name in values}, where)

    def messages(self, source: str, text: str) -> list[Message]:
        """Return the chat that asks whether a text is a good edit of its source."""
        asked = " ".join(question.ask for question in self.questions if "whole" in question.cases)
        system = f"{self.instruction}\n{asked} Reply Yes if the answer to every question is yes, and otherwise No."
        messages = [{"role": "system", "content": system}]
        for example in self.examples:
            if example.case == "whole" and not example.keywords:
                messages.append(self._turn(example.source, example.text))
                messages.append({"role": "assistant", "content": "Yes" if all(example.answers) else "No"})
        return [*messages, self._turn(source, text)]

    def _turn(self, source: str, text: str) -> Message:
        return {"role": "user", "content": f"Source: {source}\n{self.cue} {text}"}


class AskedSenses:
    """Gives a verdict on each sense query. An option is right only if the writer clearly says so.

    In a recipe with no prompt for a kind of query, the verdicts are those of `SenseChecker` without a critic.
    """

    def __init__(self, writer: ChatWriter, terms: Mapping[str, Any], sense: Mapping[str, Any] | None) -> None:
        self._writer = writer
        self._deletions = _YesOrNo.of(terms["critic"], "terms.critic") if terms.get("critic") else None
        parsed = settings.build(Sense, sense, "sense") if sense else None
        self._replacements = _YesOrNo.of(parsed.critic, "sense.critic") if parsed else None
        self._tagger = parsed.parts_of_speech if parsed else None

    async def verdicts(self, queries: Sequence[SenseQuery]) -> list[Verdict]:
        """Return the indices of the right options of each query. All the questions are sent at once."""
        calls = [[self._submit(messages) for messages in self._questions(query)] for query in queries]
        try:
            verdicts = []
            for query, futures in zip(queries, calls, strict=True):
                replies = [await result_of(future) for future in futures]
                verdicts.append(_verdict(query, replies))
            return verdicts
        finally:
            for futures in calls:
                for future in futures:
                    future.cancel()

    def _submit(self, messages: Sequence[Message]) -> Future[Reply]:
        return self._writer.submit(ChatRequest(messages, temperature=0.0, seed=0, max_tokens=_ANSWER_TOKENS))

    def _questions(self, query: SenseQuery) -> list[list[Message]]:
        """Return a chat for each option of a query, or none if the recipe has no prompt for its kind."""
        if query.kind == "part of speech":
            tagger = self._tagger
            return [tagger.messages(tagger.format_prompt("", query.sentence))] if tagger else []
        prompt = self._deletions if query.kind == "deletion" else self._replacements
        return [prompt.messages(query.sentence, option) for option in query.options] if prompt else []


def _verdict(query: SenseQuery, replies: Sequence[Reply]) -> Verdict:
    """Return the options that the replies confirm. Those of a mere choice are all right, and are only ranked."""
    answers = [re.findall(r"[a-z]+", reply.text.lower()) for reply in replies]
    if query.kind == "part of speech":
        named = {word for words in answers for word in words if word in _PARTS_OF_SPEECH}
        return (0,) if named == {query.options[0]} else ()
    confirmed = tuple(index for index, words in enumerate(answers) if words[:1] == ["yes"])
    if query.kind == "choice" or (query.kind == "sense" and not replies):
        others = tuple(index for index in range(len(query.options)) if index not in confirmed)
        return confirmed + others
    return confirmed
