"""A frozen left-to-right model, prompted or not: it scores words and word vectors, and proposes words."""

import math
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple

import torch
from torch import Tensor

from g2lc.errors import ModelError, RequestError
from g2lc.models.branches import Branches
from g2lc.models.int8.token_cost import token_cost
from g2lc.models.token_masks import Boundary, TokenMasks
from g2lc.models.tokens import FUZZY, Encoding, TokenModel, Vectors, send
from g2lc.models.tree_decoder import ROOT, TreeDecoder, Trie
from g2lc.support.pausing import pause_point
from g2lc.text.sentence import Sentence

# Scores that decide anything are rounded to this many parts of a nat. Exact ties, as between two unknown
# words, then stay ties under the rounding noise that another batch brings, and break the same way.
RESOLUTION = 1024
_BLOCK = 128  # tokens of a vocabulary
UNKNOWN_CHARACTER_NATS = 1.5  # or a misspelling, being one cheap unknown token, would look fluent


@dataclass(frozen=True)
class Gap:
    """A place before word `position`, and how many words to propose for it beside `extra`."""

    sentence: Sentence
    position: int
    count: int
    extra: Sequence[str] = ()


NextTokenQuery = tuple[Boundary, Sequence[int]]  # which tokens may come, and tokens to score whether they may or not


class NextTokens(NamedTuple):
    """What may come next: the likeliest tokens with their log-probabilities, and those of the tokens asked for."""

    tokens: list[int]
    scores: list[float]
    asked: list[float]


@dataclass(frozen=True)
class Habits:
    """How a model's own beam search runs, as its makers set it. The names are those of transformers."""

    num_beams: int = 1
    length_penalty: float = 1.0
    min_length: int = 0
    no_repeat_ngram_size: int = 0
    early_stopping: bool = False

    @classmethod
    def of(cls, config: object) -> "Habits":
        return cls(**{f.name: value for f in fields(cls) if (value := getattr(config, f.name, None)) is not None})


class LanguageModel(TokenModel):
    """The interface of a frozen left-to-right model.

    A `prompt` is the row's own text to condition on. A model for fluency takes "" and ignores it.
    """

    network: Any
    end: int | None  # the token after a finished sentence
    prunes = False  # whether the best tokens that it finds depend on how many are asked for
    takes_orders = chats = False  # whether its prompt may be any text, and whether that is a turn of a chat
    habits = Habits()
    exact = False  # whether a sentence gets the very same scores however it is read
    _softmax_rows = 96  # whose distributions are worked on at once, so that they stay in the processor's cache

    @abstractmethod
    def start(self, prompt: str) -> int:
        """The token that is read just before the sentence."""

    @abstractmethod
    def decoder(self, prompts: Sequence[str]) -> TreeDecoder: ...

    @abstractmethod
    def _token_masks(self) -> TokenMasks: ...

    @cached_property
    def token_masks(self) -> TokenMasks:
        return self._token_masks()

    @cached_property
    def token_cost(self) -> float:
        """What one more token adds to a step's time, as a share of a step for one."""
        return token_cost(self.network)

    def format_prompt(self, keywords: str, source: str) -> str:
        """The prompt for a request."""
        return ""

    def copied(self, prompt: str) -> Mapping[int, str]:
        """The tokens whose text comes from the prompt."""
        return {}

    def text(self, prompt: str, token: int) -> str:
        """With the space that the token brings; "" for one that cannot be written."""
        texts = self.token_masks.texts
        return self.copied(prompt).get(token) or (texts[token] if token < len(texts) else "")

    def joined_text(self, prompt: str, tokens: Sequence[int]) -> str:
        """The text of tokens that may each hold only some bytes of a character."""
        return "".join(self.text(prompt, token) for token in tokens)

    def check_prompt(self, prompt: str) -> None:
        """Refuse a prompt that the model cannot read whole."""
        self.check_length(prompt, 1)

    def log_probs(self, features: Tensor) -> Tensor:
        """[n, ...] -> [n, vocabulary]. The features are logits unless a model says otherwise."""
        return _wide(features).log_softmax(-1)

    def target_nll(self, features: Tensor, nodes: Tensor, targets: Tensor) -> Tensor:
        """-log p of `targets[i]` after node `nodes[i]`."""
        totals = torch.cat([_wide(part).logsumexp(-1) for part in features.split(self._softmax_rows * self.scale)])
        return totals[nodes] - features[nodes, targets]

    def max_new_tokens(self, prompt: str) -> int:
        """How many tokens the model can read after the prompt."""
        return sys.maxsize

    def check_length(self, prompt: str, tokens: int) -> None:
        if tokens > self.max_new_tokens(prompt):
            raise RequestError(f"the text is {tokens - self.max_new_tokens(prompt)} tokens too long for {self.name}")

    def _read(
        self, prompts: Sequence[str], sequences: Sequence[Sequence[int]]
    ) -> Iterator[tuple[range, list[list[int]], Tensor]]:
        """In chunks: which sequences, the nodes of each (its start first), and the nodes' features."""
        done, chunk = 0, self.chunk
        while done < len(sequences):
            pause_point()
            trie, paths = Trie(), list[list[int]]()
            rows: dict[str, int] = {}
            while done + len(paths) < len(sequences) and len(trie.tokens) < chunk:
                prompt, ids = prompts[done + len(paths)], sequences[done + len(paths)]
                self.check_length(prompt, len(ids))
                paths.append(trie.add(rows.setdefault(prompt, len(rows)), (self.start(prompt), *ids)))
            vectors = self.embedding(self.tensor(trie.tokens))
            yield (
                range(done, done + len(paths)),
                paths,
                self.decoder(list(rows)).extend(trie.rows, trie.parents, vectors),
            )
            done += len(paths)

    def _targets(self, ids: Sequence[int]) -> Sequence[int]:
        return ids if self.end is None else (*ids, self.end)

    def nll(self, prompts: Sequence[str], sentences: Sequence[Sentence]) -> list[float]:
        """Equations 4 and 7 at real words: each sentence's negative log-likelihood, in nats."""
        encodings = [self.encode(sentence) for sentence in sentences]
        losses = self.token_nll(prompts, encodings)
        return [sum(own) + encoding.oov_penalty for own, encoding in zip(losses, encodings, strict=True)]

    def word_surprisals(self, prompts: Sequence[str], sentences: Sequence[Sentence]) -> list[list[float]]:
        """Return the surprisal of each word and mark of each sentence, given those before it."""
        encodings = [self.encode(sentence) for sentence in sentences]
        found = [[0.0] * len(sentence) for sentence in sentences]
        for words, encoding, tokens in zip(found, encodings, self.token_nll(prompts, encodings), strict=True):
            for position, surprisal in zip(encoding.word_ids, tokens, strict=False):
                words[position] += surprisal
        return found

    @torch.no_grad()
    def token_nll(self, prompts: Sequence[str], encodings: Sequence[Encoding]) -> list[list[float]]:
        """Return the surprisal of each token of each sentence, and last that of its end, if the model has one."""
        targets = [self._targets(encoding.ids) for encoding in encodings]
        losses = []
        for indices, paths, features in self._read(prompts, [ids[:-1] for ids in targets]):
            edges: dict[tuple[int, int], int] = {}
            routes = [
                [edges.setdefault(edge, len(edges)) for edge in zip(path, targets[index], strict=False)]
                for index, path in zip(indices, paths, strict=True)
            ]
            nodes, tokens = (self.tensor([edge[side] for edge in edges]) for side in (0, 1))
            costs = self.target_nll(features, nodes, tokens).tolist()
            losses += [[costs[edge] for edge in route] for route in routes]
        return losses

    def read_vectors(self, prompts: Sequence[str], sentences: Sequence[Vectors]) -> Tensor:
        """The features before each token of each sentence, and after its last."""
        rows = {prompt: row for row, prompt in enumerate(dict.fromkeys(prompts))}
        starts = self.embedding(self.tensor([self.start(prompt) for prompt in rows])).split(1)
        inputs, row_of, parents = list[Tensor](), list[int](), list[int]()
        for prompt, vectors in zip(prompts, sentences, strict=True):
            self.check_length(prompt, size := len(vectors.values))
            inputs += [starts[rows[prompt]], vectors.values]
            row_of += [rows[prompt]] * (size + 1)
            parents += [ROOT, *range(len(parents), len(parents) + size)]
        return self.decoder(list(rows)).extend(row_of, parents, torch.cat(inputs))

    def branch_reader(self, prompts: Sequence[str], branches: Branches) -> Callable[[Tensor], Tensor]:
        """Return a function from the vectors of the branches' nodes to the features after every node.

        There is a prompt for each sequence. The function is differentiable, and may be called many times.
        """
        for prompt, tokens in zip(prompts, branches.times[branches.last].tolist(), strict=True):
            self.check_length(prompt, tokens)
        # A decoder is quickest where the nodes of one sequence follow each other.
        order = branches.sequences.argsort(stable=True)
        places = order.argsort()
        parents = places[branches.parents].masked_fill(branches.times == 0, ROOT)[order].tolist()
        row_of_prompt = {prompt: row for row, prompt in enumerate(dict.fromkeys(prompts))}
        rows = [row_of_prompt[prompts[sequence]] for sequence in branches.sequences[order].tolist()]
        trunk_vectors = self.embedding(send(branches.tokens[: branches.trunk_size], self.device))

        def read(vectors: Tensor) -> Tensor:
            inputs = torch.cat([trunk_vectors, vectors])[send(order, self.device)]
            features = self.decoder(list(row_of_prompt)).extend(rows, parents, inputs)
            return features[send(places, self.device)]

        return read

    def vector_nll(self, prompts: Sequence[str], sentences: Sequence[Vectors]) -> list[Tensor]:
        """The differentiable loss of each token, and last that of ending (0 for a model with no end).

        A real word is charged as itself. A fuzzy word is charged by its target weights, with no gradient to the words
        before it.
        """
        features, sizes = self.read_vectors(prompts, sentences), [len(vectors.values) + 1 for vectors in sentences]
        firsts = [0, *accumulate(sizes)][:-1]
        ids = self.tensor([t for v in sentences for t in (*v.encoding.ids, FUZZY if self.end is None else self.end)])
        losses = self.target_nll(features, self.tensor(range(len(ids))), ids.clamp(min=0)) * (ids != FUZZY)
        if slots := [(first, v, v.fuzzy) for first, v in zip(firsts, sentences, strict=True) if v.fuzzy]:
            nodes = self.tensor([first + v.encoding.ids.index(FUZZY) for first, v, _ in slots])
            sizes_of_slots = [len(fuzzy.words) for _, _, fuzzy in slots]
            words = self.tensor([self.token_ids_at(z.position, word)[0] for _, _, z in slots for word in z.words])
            owners = self.tensor([slot for slot, size in enumerate(sizes_of_slots) for _ in range(size)])
            target_weights = torch.cat([fuzzy.target_weights for _, _, fuzzy in slots]).to(losses)
            losses = losses.index_add(
                0, nodes[owners], target_weights * self.target_nll(features[nodes].detach(), owners, words)
            )
        return list(losses.split(sizes))

    def context(self, gap: Gap) -> Sequence[int]:
        """The tokens that are read before a word in this gap."""
        encoding = self.encode(gap.sentence)
        return encoding.ids[: sum(owner < gap.position for owner in encoding.word_ids)]

    def top_k(self, features: Tensor, places: Tensor, count: int, asked: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The best tokens that each place allows, their log-probabilities, and those of the `asked` [2, n] edges."""
        log_probs = self.log_probs(features)
        wanted = log_probs[asked[0], asked[1]]
        log_probs += self.token_masks.allowed.index_select(0, places)
        return *_largest(log_probs, min(count, log_probs.shape[1])), wanted

    def next_tokens(self, features: Tensor, queries: Sequence[NextTokenQuery], count: int) -> list[NextTokens]:
        parts, size = list[Tensor](), self._softmax_rows * self.scale
        for start in range(0, len(queries), size):
            part = queries[start : start + size]
            places = self.tensor([place for place, _ in part])
            edges = self.tensor([(row, token) for row, (_, tokens) in enumerate(part) for token in tokens])
            parts += self.top_k(features[start : start + size], places, count, edges.view(-1, 2).T)
        best, scores, answers = (parts := _fetched(parts))[::3], parts[1::3], parts[2::3]
        if any(part.isnan().any() for part in scores):
            raise ModelError(f"the model {self.name} gave the loss nan")
        best_tokens = chain.from_iterable(part.long().tolist() for part in best)
        rows, asked, found = chain.from_iterable(map(rounded, scores)), chain.from_iterable(map(rounded, answers)), []
        for (_, wanted), tokens, row in zip(queries, best_tokens, rows, strict=True):
            possible = len(row) - row.count(-math.inf)
            found.append(NextTokens(tokens[:possible], row[:possible], list(islice(asked, len(wanted)))))
        return found

    @torch.no_grad()
    def next_words(self, prompts: Sequence[str], gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """For each gap, its likeliest whole words and its `extra` ones, with log-probabilities.

        An extra word of several tokens gets that of its first.
        """
        found = []
        if self.prunes and len(counts := {gap.count for gap in gaps}) > 1:  # or a row would depend on its neighbours
            groups = [[at for at, gap in enumerate(gaps) if gap.count == count] for count in counts]
            answers = (self.next_words([prompts[at] for at in own], [gaps[at] for at in own]) for own in groups)
            by_place = dict(zip(chain.from_iterable(groups), chain.from_iterable(answers), strict=True))
            return [by_place[at] for at in range(len(gaps))]
        for indices, paths, features in self._read(prompts, [self.context(gap) for gap in gaps]):
            chunk = [gaps[index] for index in indices]
            queries = [
                (Boundary.gap(g.position), [self.token_ids_at(g.position, word)[0] for word in g.extra]) for g in chunk
            ]
            lasts = features[self.tensor([path[-1] for path in paths])]
            next_tokens = self.next_tokens(lasts, queries, max(gap.count for gap in chunk))
            for index, gap, offered in zip(indices, chunk, next_tokens, strict=True):
                texts = (self.text(prompts[index], token).strip() for token in offered.tokens[: gap.count])
                words = {text: score for text, score in zip(texts, offered.scores, strict=False) if text}
                found.append(words | dict(zip(gap.extra, offered.asked, strict=True)))
        return found


def _largest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Each row's best columns and their values. In a wide row, they lie in the blocks that have the best maxima."""
    size = math.gcd(values.shape[1], _BLOCK)
    if size * count * 8 > values.shape[1] or size < 16:
        return values.topk(count)[::-1]
    blocks = values.unflatten(1, (-1, size)).amax(2).topk(count).indices
    columns = (blocks[:, :, None] * size + torch.arange(size, device=values.device)).flatten(1)
    scores, best = values.gather(1, columns).topk(count)
    return columns.gather(1, best), scores


def _fetched(tensors: list[Tensor]) -> list[Tensor]:
    """On the CPU, after one wait for their device. Float32 holds any token's number."""
    if all(tensor.is_cpu for tensor in tensors):
        return tensors
    flat = torch.cat([tensor.flatten().float() for tensor in tensors]).cpu()
    return [part.view(one.shape) for part, one in zip(flat.split([t.numel() for t in tensors]), tensors, strict=True)]


def _wide(values: Tensor) -> Tensor:
    """Sums over a vocabulary need 32 bits, whatever the network ran in."""
    return values.to(torch.promote_types(values.dtype, torch.float32))


def rounded(scores: Tensor) -> list[Any]:
    """Scores as lists, at the `RESOLUTION` at which they are compared."""
    return ((scores * RESOLUTION).round() / RESOLUTION).tolist()
