"""Any Hugging Face sequence-to-sequence model, as the plug-in generator."""

import inspect
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.errors import RequestError
from g2lc.models.huggingface.pretrained import Pretrained
from g2lc.models.huggingface.t5_decoder import T5TreeDecoder, cross_attention_caches, output_scale
from g2lc.models.huggingface.tokenizer import Subwords
from g2lc.models.language_model import Habits, LanguageModel
from g2lc.models.packed_decoder import warn_of_slow_path
from g2lc.models.prompt import Prompt
from g2lc.models.token_masks import TokenMasks
from g2lc.models.tokens import WordTokens
from g2lc.models.tree_decoder import ROOT, RecomputingDecoder, TreeDecoder
from g2lc.text.sentence import as_read


class _CachingDecoder(RecomputingDecoder):
    """Replays paths, but for a beam's steps, which carry the decoder's own cache along."""

    def __init__(self, network: Any, encoded: list[Tensor], opening: Tensor) -> None:
        """`opening` [tokens, width] is read before every path."""
        super().__init__()
        self.network, self.opening = network, opening
        self.encoded = pad_sequence(encoded, batch_first=True)
        self.mask = pad_sequence([one.new_ones(len(one), dtype=torch.long) for one in encoded], batch_first=True)
        # transformers renamed this argument within version 5.
        self._name = "cache" if "cache" in inspect.signature(network.forward).parameters else "past_key_values"
        self._cache: Any = None
        self._cached = range(0)  # the nodes whose paths the cache holds

    def _decode(self, rows: Sequence[int], vectors: Tensor, **options: Any) -> Any:
        from transformers.modeling_outputs import BaseModelOutput

        encoded, mask = self.encoded[list(rows)], self.mask[list(rows)]
        return self.network(
            encoder_outputs=BaseModelOutput(encoded), attention_mask=mask, decoder_inputs_embeds=vectors, **options
        )

    def read(self, rows: list[int], paths: Tensor) -> Tensor:
        return self._decode(rows, self._opened(paths), use_cache=False).logits[:, len(self.opening) :]

    def _opened(self, paths: Tensor) -> Tensor:
        return torch.cat([self.opening.expand(len(paths), -1, -1), paths], 1)

    def extend(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        if all(parent == ROOT for parent in parents):
            self._cache = None
        elif all(parent in self._cached for parent in parents):
            self._cache.reorder_cache(torch.tensor(parents, device=vectors.device) - self._cached.start)
        else:
            return super().extend(rows, parents, vectors)
        first = self.record(parents, vectors)
        inputs = self._opened(vectors[:, None]) if self._cache is None else vectors[:, None]
        output = self._decode(rows, inputs, use_cache=True, **{self._name: self._cache})
        self._cache, self._cached = getattr(output, self._name), range(first, first + len(parents))
        return output.logits[:, -1]


class Seq2SeqModel(LanguageModel):
    """An encoder-decoder as a language model. The encoder reads the prompt."""

    _chunk = 192
    joins_marks = takes_orders = True

    def __init__(self, pretrained: Pretrained, prompt: Prompt) -> None:
        self.network, self.tokenizer = pretrained.network, pretrained.tokenizer
        super().__init__(pretrained.name, self.network.get_decoder().get_input_embeddings())
        self.subwords = Subwords(self.tokenizer)
        self.end, self.habits = self.tokenizer.eos_token_id, Habits.of(own := self.network.generation_config)
        first = own.bos_token_id if own.decoder_start_token_id is None else own.decoder_start_token_id
        # BART is made to write <s> first, and mBART and NLLB their language's token.
        *self._opening, self._start = [first] if own.forced_bos_token_id is None else [first, own.forced_bos_token_id]
        self.prompt, self.exact = prompt, pretrained.cache is not None
        self._pretrained = pretrained

    @cached_property
    def t5_scale(self) -> float | None:
        """Found at first use: until then the weights need not leave the disk."""
        with torch.autocast(self.device.type, enabled=False):
            scale = None if self._opening else output_scale(self.network)
        if scale is None:
            warn_of_slow_path(self.name)
        return scale

    def format_prompt(self, keywords: str, source: str) -> str:
        return self.prompt.format_alone(keywords, source)

    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        return self.subwords.tokenize_word(word, initial)

    def joined_text(self, prompt: str, tokens: Sequence[int]) -> str:
        return self.subwords.joined_text(tokens)

    def _token_masks(self) -> TokenMasks:
        return self.subwords.token_masks(self.network.get_output_embeddings().out_features, self.device)

    def start(self, prompt: str) -> int:
        return self._start

    def check_prompt(self, prompt: str) -> None:
        longest = min(self.tokenizer.model_max_length, getattr(self.network.config, "max_position_embeddings", 10**9))
        if (excess := len(self._ids(prompt)) - longest) > 0:
            raise RequestError(f"the text is {excess} tokens too long for {self.name}")

    def max_new_tokens(self, prompt: str) -> int:
        longest = getattr(self.network.config, "max_position_embeddings", None)
        if longest is None:
            return super().max_new_tokens(prompt)
        return min(0, longest - len(self._ids(prompt))) or longest - 1 - len(self._opening)

    def _ids(self, prompt: str) -> list[int]:
        return self.tokenizer.encode(as_read(prompt), split_special_tokens=True, verbose=False)

    @torch.no_grad()
    def _encode_prompts(self, prompts: list[str]) -> Sequence[list[Tensor]]:
        ids = [self.tensor(self._ids(prompt)) for prompt in prompts]
        mask = pad_sequence([torch.ones_like(one) for one in ids], batch_first=True)
        states = self.network.get_encoder()(input_ids=pad_sequence(ids, batch_first=True), attention_mask=mask)[0]
        encoded = [state[: len(one)].clone() for state, one in zip(states, ids, strict=True)]
        return cross_attention_caches(self.network, encoded) if self.t5_scale else [[one] for one in encoded]

    def decoder(self, prompts: Sequence[str]) -> TreeDecoder:
        encoded = self._pretrained.read_once(self, prompts, self._encode_prompts)
        if self.t5_scale:
            return T5TreeDecoder(self.network, encoded, self.t5_scale, self.exact)
        return _CachingDecoder(self.network, [one for (one,) in encoded], self.embedding(self.tensor(self._opening)))
