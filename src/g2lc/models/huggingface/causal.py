"""Any Hugging Face causal model, for fluency or, with a prompt, as the plug-in generator."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.errors import ModelError
from g2lc.models.huggingface.pretrained import Pretrained
from g2lc.models.huggingface.prompt_layout import PromptLayout
from g2lc.models.language_model import Habits, LanguageModel
from g2lc.models.packed_decoder import KVCache, PackedDecoder, agree, try_packing, warn_of_slow_path
from g2lc.models.prompt import Prompt
from g2lc.models.token_masks import TokenMasks
from g2lc.models.tokens import WordTokens
from g2lc.models.tree_attention import Prefix
from g2lc.models.tree_decoder import ROOT, RecomputingDecoder, TreeDecoder

_SHORTEST_KEPT = 16  # tokens of a head that is worth keeping on disk


class _PaddedDecoder(RecomputingDecoder):
    def __init__(self, model: "CausalModel", prompts: Sequence[str]) -> None:
        super().__init__()
        self.network = model.network
        self.prompts = [model.embedding(model.tensor([*model.head, *model.tail(p)[:-1]])) for p in prompts]

    def read(self, rows: list[int], paths: Tensor) -> Tensor:
        inputs = [torch.cat([self.prompts[row], path]) for row, path in zip(rows, paths, strict=True)]
        logits = self.network(inputs_embeds=pad_sequence(inputs, batch_first=True), use_cache=False).logits
        starts = [len(self.prompts[row]) for row in rows]
        return torch.stack([one[start : start + paths.shape[1]] for one, start in zip(logits, starts, strict=True)])


class CausalModel(LanguageModel):
    """A causal transformer as a language model, with or without a prompt.

    The prompt's `head` is the same for every row, and is read once; each row has its own `tail`.
    """

    _chunk = 160
    _softmax_rows = 8
    joins_marks = True

    def __init__(self, pretrained: Pretrained, prompt: Prompt | None = None, judged: bool = False) -> None:
        super().__init__(pretrained.name, pretrained.network.get_input_embeddings())
        self.network, self.prompt, self._kept = pretrained.network, prompt, pretrained.cache
        self.packed, self.exact = try_packing(self.network), pretrained.cache is not None
        self.takes_orders = prompt is not None
        self.chats = bool(prompt and prompt.chat and pretrained.tokenizer.chat_template)
        self.habits = Habits.of(getattr(self.network, "generation_config", None))
        if not self.packed:
            self._check_plain_path()
        layout = PromptLayout(pretrained.tokenizer, prompt, judged)
        self.subwords, self.head, self.end = layout.subwords, layout.head, layout.end
        self.hand_over = layout.hand_over
        self.tail = lru_cache(maxsize=1024)(layout.tail)
        self._pretrained = pretrained

    @torch.no_grad()
    def _check_plain_path(self) -> None:
        ids = self.tensor([[5, 6, 7, 8]])
        expected = self.network(input_ids=ids, use_cache=False).logits
        if not agree(self.network, self.network(inputs_embeds=self.embedding(ids), use_cache=False).logits, expected):
            raise ModelError(f"{self.name} cannot be used: it scores word vectors unlike the words that they stand for")
        warn_of_slow_path(self.name)

    def format_prompt(self, keywords: str, source: str) -> str:
        return self.prompt.format_prompt(keywords, source) if self.prompt else ""

    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        return self.subwords.tokenize_word(word, initial)

    def joined_text(self, prompt: str, tokens: Sequence[int]) -> str:
        return self.subwords.joined_text(tokens)

    def _token_masks(self) -> TokenMasks:
        return self.subwords.token_masks(self.network.get_output_embeddings().out_features, self.device, self._kept)

    def start(self, prompt: str) -> int:
        return self.tail(prompt)[-1]

    @cached_property
    def _longest(self) -> int:
        config = getattr(self.network.config, "text_config", None) or self.network.config
        return getattr(config, "max_position_embeddings", None) or 10**9

    def max_new_tokens(self, prompt: str) -> int:
        return self._longest - len(self.head) - len(self.tail(prompt))

    @torch.no_grad()
    def _prefill(self, before: Prefix | None, sequences: Sequence[Sequence[int]]) -> list[KVCache]:
        decoder = PackedDecoder(self.network, [[]] * len(sequences), before, self.exact)
        nodes = [(row, depth, token) for row, ids in enumerate(sequences) for depth, token in enumerate(ids)]
        if nodes:
            parents = [node - 1 if depth else ROOT for node, (_, depth, _) in enumerate(nodes)]
            vectors = self.embedding(self.tensor([token for *_, token in nodes]))
            decoder.features_at([row for row, *_ in nodes], parents, vectors, ())
        layers = [layer.split(list(map(len, sequences)), 2) for layer in decoder.cache]
        return [[parts[row].contiguous() for parts in layers if ids] for row, ids in enumerate(sequences)]

    @cached_property
    def _head_cache(self) -> Prefix | None:
        def read() -> dict[str, Tensor]:
            return vars(Prefix.of(self._prefill(None, [self.head])[0]))

        if not self.head:
            return None
        kept = self._kept if len(self.head) >= _SHORTEST_KEPT else None
        found = kept.derived("prompt", self.head, read) if kept else read()
        return Prefix(**{name: tensor.to(self.device) for name, tensor in found.items()})

    def _prefill_tails(self, prompts: list[str]) -> list[KVCache]:
        """A chunk at a time, which keeps the activations small."""
        tails = [self.tail(prompt)[:-1] for prompt in prompts]
        size = max(1, self.chunk // max(1, *map(len, tails)))
        return [
            one for at in range(0, len(tails), size) for one in self._prefill(self._head_cache, tails[at : at + size])
        ]

    def decoder(self, prompts: Sequence[str]) -> TreeDecoder:
        if not self.packed:
            return _PaddedDecoder(self, prompts)
        return PackedDecoder(
            self.network, self._pretrained.read_once(self, prompts, self._prefill_tails), self._head_cache, self.exact
        )
