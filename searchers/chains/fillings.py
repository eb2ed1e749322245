"""The random edits that CGMH and UPSA propose, and the loss of every word that could fill their gap."""

import math
from collections.abc import Hashable, Sequence
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.scoring import exact_losses
from g2lc.searchers.chains.shortlists import shortlists
from g2lc.searchers.chains.tensors import lengths_of, padded
from g2lc.searchers.chains.walk import ACTIONS, Site, Walk, remembered, site_of


class Fillings(NamedTuple):
    """The words that may fill a gap, and the loss of the draft with each."""

    words: list[str]
    losses: np.ndarray


NO_FILLINGS = Fillings([], np.zeros(0))


def random_edit(walk: Walk) -> tuple[str, Site | None]:
    """Return an action and its site, all equally likely, by the walk's first two draws.

    There is no site if the action needs a word, and none may be edited.
    """
    action = ACTIONS[int(walk.draws[0] * len(ACTIONS))]
    span = walk.current.span
    places = len(span) + 1 if action == "insert" else len(span)
    if not places:
        return action, None
    return action, site_of(walk.current, action, span.start + int(walk.draws[1] * places))


def allows_deletion(site: Site) -> bool:
    """Return whether the rules let the site's word go."""
    return site.walk.screen.allows_deletion(site.state.draft, site.state.span, site.start)


def _gap(site: Site) -> Hashable:
    """Return what surrounds a site. The fillings depend on nothing else, as Metropolis-Hastings needs."""
    words = site.state.draft.words
    return words[: site.start], words[site.stop :]


@remembered(_gap)
def fillings(sites: Sequence[Site], shortlist: int) -> list[Fillings]:
    """Return each site's shortlist, with the exact loss of each of its words there."""
    offers = zip(sites, shortlists(sites, shortlist), strict=True)
    return scored_fillings(sites, [_whole_words(site, words) for site, words in offers])


def _whole_words(site: Site, words: list[str]) -> list[str]:
    """Return the words that stay one word of their own at a site. A full stop next to another would merge with it."""
    doubtful = [word for word in filterfalse(str.isalnum, words) if word != ","]
    length = len(site.state.draft) - (site.stop - site.start) + 1
    merging = {word for word in doubtful if len(site.edited(word)) != length}
    return [word for word in words if word not in merging] if merging else words


def scored_fillings(sites: Sequence[Site], words: Sequence[list[str]]) -> list[Fillings]:
    """Return each site's words, with the exact loss of each there."""
    fillable = [index for index, own in enumerate(words) if own]
    found = [NO_FILLINGS] * len(sites)
    if fillable:
        drafts = Drafts.of_each([sites[index] for index in fillable], [words[index] for index in fillable])
        losses = exact_losses(drafts).numpy()
        start = 0
        for index in fillable:
            stop = start + len(words[index])
            found[index] = Fillings(words[index], losses[start:stop].copy())
            start = stop
    return found


def fillings_where(wanted: Sequence[Site | None], shortlist: int) -> list[Fillings]:
    """Return the fillings of each site, and none where there is no site."""
    found = iter(fillings([site for site in wanted if site is not None], shortlist))
    return [NO_FILLINGS if site is None else next(found) for site in wanted]


def without_word(options: Fillings, word: str) -> Fillings:
    """Return the fillings less one word, if it is among them."""
    if word not in options.words:
        return options
    column = options.words.index(word)
    return Fillings(options.words[:column] + options.words[column + 1 :], np.delete(options.losses, column))


def loss_matrix(rows: Sequence[Fillings]) -> Tensor:
    """Return the losses as [rows, words], padded with infinity."""
    losses = [row.losses for row in rows]
    return padded(torch.from_numpy(np.concatenate(losses)), lengths_of(losses), math.inf)
