"""A batch of edited drafts, as a matrix of word ids and as each model's tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import torch
from torch import Tensor
from torch.nn.functional import pad

from g2lc.models.language_model import LanguageModel
from g2lc.models.tokens import FUZZY, Encoding, with_slot
from g2lc.models.trained.language_models import LstmModel
from g2lc.request import Request
from g2lc.searchers.chains.tensors import integers, lengths_of, padded_ids
from g2lc.searchers.chains.walk import Site
from g2lc.searchers.chains.word_table import PADDING, PLAIN_MARKS, is_plain, joins_full_stop
from g2lc.support.pausing import pause_point
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class Tokens:
    """Drafts as a model's tokens. Each sequence begins with the model's start token."""

    ids: Tensor  # [drafts, time], padded
    lengths: Tensor  # [drafts]
    words: Tensor  # [drafts, time]: the position of each token's word
    unknown_costs: Tensor  # [drafts]: in nats, for the characters of unknown words


class Drafts:
    """Drafts that each differ from a walk's sentence by one edit.

    Draft `i` has the word `new_words[i]` at the site `sites[owners[i]]`, or no word if that is `PADDING`. The drafts
    of one site follow each other, and there is at least one. Either all of them have a word there, or none has.
    """

    def __init__(self, sites: Sequence[Site], owners: Tensor, new_words: Tensor) -> None:
        self.sites = sites
        self.owners = owners
        self.new_words = new_words
        self.table = sites[0].walk.table
        self._sentences: dict[int, Sentence] = {}

    @classmethod
    def of(cls, sites: Sequence[Site], words: Sequence[str]) -> "Drafts":
        """Return one draft for each site, with the word beside it. "" deletes."""
        return cls(sites, torch.arange(len(sites)), integers(sites[0].walk.table.ids(words)))

    @classmethod
    def of_each(cls, sites: Sequence[Site], words: Sequence[Sequence[str]]) -> "Drafts":
        """Return a draft for each of each site's words."""
        owners = torch.arange(len(sites)).repeat_interleave(lengths_of(words))
        return cls(sites, owners, integers(sites[0].walk.table.ids(chain.from_iterable(words))))

    def __len__(self) -> int:
        return len(self.owners)

    def parts(self, most_words: int) -> Iterator[tuple[slice, "Drafts"]]:
        """Yield runs of drafts that have about this many words in all, each with its place in the batch."""
        sizes = integers([len(site.state.ids) + 1 for site in self.sites])[self.owners]
        part_numbers = (sizes.cumsum(0) - 1) // most_words
        start = 0
        for count in part_numbers.unique_consecutive(return_counts=True)[1].tolist():
            pause_point()
            rows = slice(start, start + count)
            yield rows, self if count == len(self) else self._part(rows)
            start += count

    def _part(self, rows: slice) -> "Drafts":
        owners = self.owners[rows]
        first = int(owners[0])
        return Drafts(self.sites[first : int(owners[-1]) + 1], owners - first, self.new_words[rows])

    @cached_property
    def starts(self) -> Tensor:
        """Return the position of each draft's edit, with shape [drafts]."""
        return integers([site.start for site in self.sites])[self.owners]

    @cached_property
    def groups(self) -> Tensor:
        """Return each draft's group number, with shape [drafts].

        Groups count from 0. Neighbouring drafts share a group if they are edits of one sentence.
        """
        changes = [index > 0 and site.state is not self.sites[index - 1].state for index, site in enumerate(self.sites)]
        return integers(changes).cumsum(0)[self.owners]

    @cached_property
    def words(self) -> Tensor:
        """Return the padded word ids of each draft, with shape [drafts, longest]."""
        has_word = torch.zeros(len(self.sites), dtype=torch.bool).index_put_((self.owners,), self.new_words != PADDING)
        frames = []
        for (state, start, stop), is_filled in zip(self.sites, has_word.tolist(), strict=True):
            frames.append([*state.ids[:start], *[PADDING] * is_filled, *state.ids[stop:]])
        words = pad(padded_ids(frames, PADDING), (0, 1), value=PADDING).index_select(0, self.owners)
        return words.scatter_add_(1, self.starts[:, None], self.new_words[:, None])

    @cached_property
    def irregular(self) -> list[int]:
        """The drafts whose word ids do not tell how their text is read. They are scored from their text."""
        table = self.table
        odd = integers([not site.state.is_plain for site in self.sites])[self.owners].bool()
        odd |= ~table.column("plain", is_plain, True)[self.new_words]
        odd |= table.column("mark", PLAIN_MARKS.__contains__, True)[self.words[:, 0]]
        rows, before_stops = (self.words[:, 1:] == table["."]).nonzero().unbind(1)
        joins = table.column("joins a full stop", joins_full_stop, False)[self.words[rows, before_stops]]
        odd[rows[joins]] = True
        return odd.nonzero()[:, 0].tolist()

    @cached_property
    def edits(self) -> list[tuple[Site, str]]:
        """Each draft's site and new word."""
        pairs = zip(self.owners.tolist(), self.new_words.tolist(), strict=True)
        return [(self.sites[owner], self.table.words[word]) for owner, word in pairs]

    @cached_property
    def requests(self) -> list[Request]:
        """Each draft's request."""
        of_sites = [site.walk.problem.request for site in self.sites]
        return [of_sites[owner] for owner in self.owners.tolist()]

    def sentence(self, index: int) -> Sentence:
        """Return a draft as the finished text that the models read."""
        if index not in self._sentences:
            site = self.sites[int(self.owners[index])]
            draft = site.edited(self.table.words[int(self.new_words[index])])
            self._sentences[index] = site.walk.problem.rules.finish(draft)
        return self._sentences[index]

    @cached_property
    def sentences(self) -> list[Sentence]:
        """All drafts as finished texts."""
        return [site.walk.problem.rules.finish(site.edited(word)) for site, word in self.edits]

    def tokens(self, model: LanguageModel, prompts: Sequence[str], fuzzy: bool = False) -> Tokens:
        """Return the drafts as a model's tokens. If `fuzzy`, each new word is the one token `FUZZY`."""
        has_slot = (self.new_words != PADDING) & fuzzy
        if not isinstance(model, LstmModel):
            encodings = self._encode(model, range(len(self)), self.sentences, has_slot)
            return _as_tokens(encodings, [model.start(prompt) for prompt in prompts])
        tokens = self._look_up(model, has_slot)
        if not self.irregular:
            return tokens
        encodings = self._encode(model, self.irregular, list(map(self.sentence, self.irregular)), has_slot)
        return _with_rows(tokens, integers(self.irregular), _as_tokens(encodings, [model.start("")] * len(encodings)))

    def _encode(
        self, model: LanguageModel, rows: Sequence[int], sentences: Sequence[Sentence], has_slot: Tensor
    ) -> list[Encoding]:
        slots = self.starts.masked_fill(~has_slot, -1)[integers(rows)].tolist()
        encodings = map(model.encode, sentences)
        return [with_slot(one, slot) if slot >= 0 else one for one, slot in zip(encodings, slots, strict=True)]

    def _look_up(self, model: LstmModel, has_slot: Tensor) -> Tokens:
        """Return the tokens of plain drafts, in which each word is one token."""
        table = self.table
        inner = table.column((model.name, "token"), lambda word: model.tokenize_word(word, False)[0][0], 0)
        first = table.column((model.name, "first token"), lambda word: model.tokenize_word(word, True)[0][0], 0)
        costs = table.column((model.name, "unknown"), lambda word: model.tokenize_word(word, False)[1], 0.0)
        ids = inner.take(self.words)
        ids[:, 0] = first[self.words[:, 0]]
        ids[has_slot, self.starts[has_slot]] = FUZZY
        ids = pad(ids, (1, 0), value=model.start(""))
        positions = torch.arange(-1, ids.shape[1] - 1).expand_as(ids)
        return Tokens(ids, (self.words != PADDING).sum(1) + 1, positions, costs.take(self.words).sum(1))


def _as_tokens(encodings: Sequence[Encoding], starts: Sequence[int]) -> Tokens:
    sequences = [(start, *encoding.ids) for start, encoding in zip(starts, encodings, strict=True)]
    words = padded_ids([(-1, *encoding.word_ids) for encoding in encodings], 0)
    costs = torch.tensor([encoding.oov_penalty for encoding in encodings])
    return Tokens(padded_ids(sequences, 0), lengths_of(sequences), words, costs)


def _with_rows(tokens: Tokens, rows: Tensor, others: Tokens) -> Tokens:
    """Return the tokens with these rows taken from the others."""
    width = max(tokens.ids.shape[1], others.ids.shape[1])

    def merged(ours: Tensor, theirs: Tensor) -> Tensor:
        if ours.dim() == 2:
            ours = pad(ours, (0, width - ours.shape[1]))
            theirs = pad(theirs, (0, width - theirs.shape[1]))
        return ours.index_copy(0, rows, theirs)

    return Tokens(*map(merged, vars(tokens).values(), vars(others).values()))
