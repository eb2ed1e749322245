"""Any Hugging Face classifier of a text or of a pair, frozen and open to word vectors."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.errors import RequestError
from g2lc.models.classifier import Classifier, Reading, Texts, places_of
from g2lc.models.huggingface.pretrained import Pretrained
from g2lc.models.huggingface.tokenizer import Subwords
from g2lc.models.tokens import WordTokens


class HubClassifier(Classifier):
    """A Hugging Face sequence classifier."""

    joins_marks = True
    _gradient_words = 256

    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__(pretrained.name, pretrained.network.get_input_embeddings())
        self.network, self.tokenizer = pretrained.network, pretrained.tokenizer
        self.subwords = Subwords(self.tokenizer)
        self._templates = {1: self._template("a"), 2: self._template("a", "a")}
        self._typed = any(kind for *_, kind in self._templates[2])
        config = self.network.config
        self.labels = {str(label).lower(): int(index) for index, label in config.id2label.items()}
        self._longest = min(self.tokenizer.model_max_length, getattr(config, "max_position_embeddings", 10**9))

    def _template(self, *texts: str) -> list[tuple[int | None, int, int]]:
        """How the tokenizer frames texts: (which text, or None for a special token; id; token type)."""
        framed = self.tokenizer(*texts)
        types = framed.get("token_type_ids") or [0] * len(framed["input_ids"])
        parts = list(zip(framed.sequence_ids(), framed["input_ids"], types, strict=True))
        return [part for i, part in enumerate(parts) if part[0] is None or i == 0 or parts[i - 1][0] != part[0]]

    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        return self.subwords.tokenize_word(word, initial)

    def _classify(self, texts: Texts) -> Tensor:
        framed = [self._framed(parts) for parts in texts]
        if hasattr(self.network, "read_texts"):
            logits, _ = self.network.read_texts([vectors for vectors, _ in framed])
        elif self._is_a_decoder:
            logits = torch.cat([self._logits_at_last_token(vectors) for vectors, _ in framed])
        else:
            logits = self._run_padded(framed).logits
        return self._log_probs(logits)

    def read(self, texts: Texts) -> list[Reading]:
        framed = [self._framed(parts) for parts in texts]
        if hasattr(self.network, "read_texts"):
            logits, layers = self.network.read_texts([vectors for vectors, _ in framed])
            starts = [place.start for place in places_of([len(vectors) for vectors, _ in framed])]
        elif self._is_a_decoder:
            return super().read(texts)
        else:
            output = self._run_padded(framed, output_hidden_states=True)
            logits, layers = output.logits, output.hidden_states[1:]
            starts = [row * layers[0].shape[1] for row in range(len(texts))]
        found = zip(self._log_probs(logits), texts, starts, strict=True)
        return [Reading(log_probs, layers, self._places(parts, start)) for log_probs, parts, start in found]

    @property
    def _is_a_decoder(self) -> bool:
        return self.network.config.is_encoder_decoder or "score" in dict(self.network.named_children())

    def _log_probs(self, logits: Tensor) -> Tensor:
        if logits.shape[1] == 1 or self.network.config.problem_type == "multi_label_classification":
            return torch.nn.functional.logsigmoid(logits)
        return logits.log_softmax(-1)

    def _places(self, parts: Sequence[Tensor], start: int) -> list[slice]:
        """Return where each part lies among the special tokens of a framed text that begins at `start`."""
        owners = [which for which, *_ in self._templates[len(parts)]]
        places = places_of([1 if which is None else len(parts[which]) for which in owners], start)
        return [places[owners.index(which)] for which in range(len(parts))]

    def _framed(self, parts: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        template = self._templates[len(parts)]
        special = self.embedding(self.tensor([token for _, token, _ in template])).split(1)
        blocks = [own if which is None else parts[which] for (which, *_), own in zip(template, special, strict=True)]
        types = [kind for block, (*_, kind) in zip(blocks, template, strict=True) for _ in range(len(block))]
        if len(types) > self._longest:
            raise RequestError(f"the text is {len(types) - self._longest} tokens too long for {self.name}")
        return torch.cat(blocks), self.tensor(types)

    def _run_padded(self, framed: list[tuple[Tensor, Tensor]], **options: bool) -> Any:
        vectors, types = (pad_sequence(list(side), batch_first=True) for side in zip(*framed, strict=True))
        mask = pad_sequence([torch.ones_like(kinds) for _, kinds in framed], batch_first=True)
        typed = {"token_type_ids": types} if self._typed else {}
        return self.network(inputs_embeds=vectors, attention_mask=mask, **typed, **options)

    def _logits_at_last_token(self, vectors: Tensor) -> Tensor:
        """Decoders find their last token by its id, which vectors lack, so each text is read alone."""
        network = self.network
        if not network.config.is_encoder_decoder:
            return network(inputs_embeds=vectors[None]).logits
        shifted = torch.cat([self.embedding_matrix[network.config.decoder_start_token_id, None], vectors[:-1]])
        states = network.base_model(inputs_embeds=vectors[None], decoder_inputs_embeds=shifted[None], use_cache=False)
        return network.classification_head(states[0][:, -1])
