"""A chat model that is asked yes-or-no questions about a text, and is never let to write an answer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from g2lc.errors import ModelError
from g2lc.models.huggingface.causal import CausalModel
from g2lc.models.huggingface.pretrained import Pretrained
from g2lc.models.prompt import Prompt
from g2lc.models.tree_decoder import Trie
from g2lc.support.pausing import pause_point
from g2lc.text.sentence import Sentence


class Inquiry(NamedTuple):
    """What the model is told before it reads a text, and the questions that follow the text."""

    prompt: str
    questions: tuple[str, ...]


def answered(questions: Sequence[str], answers: Sequence[bool]) -> str:
    """The model's turn: each question with its answer, on a line of its own."""
    return "\n".join(f"{ask} {'Yes' if yes else 'No'}" for ask, yes in zip(questions, answers, strict=True))


class QuestionedModel(CausalModel):
    """Gives the log-odds of "Yes" over "No" for each question, in one pass in which each earlier answer was "Yes"."""

    _chunk = 256

    def __init__(self, pretrained: Pretrained, prompt: Prompt) -> None:
        super().__init__(pretrained, prompt, judged=True)
        spellings = zip(*(self.tokenize_word(word, False)[0] for word in (" Yes", " No")), strict=False)
        self._shared: list[int] = []  # with which both answers start
        for self._yes, self._no in spellings:
            if self._yes != self._no:
                return
            self._shared.append(self._yes)
        raise ModelError(f"{self.name} cannot serve as the critic: its tokenizer does not tell Yes from No")

    def _questioning(self, questions: Sequence[str]) -> tuple[list[int], list[int]]:
        """The tokens after a text, and the places among them that an answer follows."""
        tokens, places = list(self.hand_over), list[int]()
        for question in questions:
            if places:
                tokens += [*self.tokenize_word(" Yes", False)[0][len(self._shared) :], *self.subwords.text("\n")]
            tokens += [*self.subwords.text(question), *self._shared]
            places.append(len(tokens) - 1)
        return tokens, places

    def _odds(
        self, prompts: Iterable[str], rows: list[int], parents: list[int], vectors: Tensor, nodes: list[int]
    ) -> Tensor:
        logits = self.decoder(list(prompts)).features_at(rows, parents, vectors, nodes, (self._yes, self._no)).float()
        return logits[:, 0] - logits[:, 1]

    @torch.no_grad()
    def log_odds(self, inquiries: Sequence[Inquiry], sentences: Sequence[Sentence]) -> list[Tensor]:
        """[questions] for each sentence, on the CPU. What several sentences start with is read once."""
        found, waiting = list[Tensor](), list(zip(inquiries, sentences, strict=True))
        while waiting:
            pause_point()
            trie, rows, wanted = Trie(), dict[str, int](), list[list[int]]()
            while waiting and len(trie.tokens) < self.chunk:
                (prompt, questions), sentence = waiting.pop(0)
                ids, (after, places) = self.encode(sentence).ids, self._questioning(questions)
                self.check_length(prompt, len(ids) + len(after))
                path = trie.add(rows.setdefault(prompt, len(rows)), (self.start(prompt), *ids, *after))
                wanted.append([path[1 + len(ids) + place] for place in places])
            vectors, nodes = self.embedding(self.tensor(trie.tokens)), [node for own in wanted for node in own]
            found += self._odds(rows, trie.rows, trie.parents, vectors, nodes).cpu().split(list(map(len, wanted)))
        return found
