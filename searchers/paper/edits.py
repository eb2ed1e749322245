"""Where Algorithm 1 edits, and what each action would cost there (sections 3.2.1 and 3.2.2), for a batch of rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch

from g2lc.errors import ModelError
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.fillings import allows_deletion
from g2lc.searchers.chains.shortlists import shortlists
from g2lc.searchers.chains.tensors import integers
from g2lc.searchers.chains.walk import Site, State, Walk, remembered
from g2lc.searchers.paper.loss import PaperLoss


class Place(NamedTuple):
    """The word at which a step edits, and the gradient's norm at every word, if that chose it and is to be shown."""

    position: int
    gradient: Sequence[float] = ()


class Edit(NamedTuple):
    """An action at a site."""

    action: str
    site: Site

    @property
    def walk(self) -> Walk:
        return self.site.state.walk


class Option(NamedTuple):
    """An edit with its shortlist, which is empty for a deletion, and its cost, which is infinite if it is forbidden."""

    edit: Edit
    words: list[str]
    cost: float

    @property
    def walk(self) -> Walk:
        return self.edit.site.state.walk


@remembered()
def steepest_places(states: Sequence[State], loss: PaperLoss) -> list[Place]:
    """Return each sentence's editable word with the largest gradient, as in the paper's figure 1."""
    drafts = Drafts.of([Site(state, 0, 0) for state in states], [""] * len(states))
    places = []
    for rows, part in drafts.parts(loss.words_in_a_pass):
        norms = loss.gradient_norms(part)
        starts = integers([state.span.start for state in states[rows]])
        stops = integers([state.span.stop for state in states[rows]])
        columns = torch.arange(norms.shape[1])
        is_editable = (starts[:, None] <= columns) & (columns < stops[:, None])
        positions = norms.masked_fill(~is_editable, -1).argmax(1).maximum(starts)
        for state, position, row in zip(states[rows], positions.tolist(), norms.tolist(), strict=True):
            places.append(Place(position, row[: len(state.ids)] if state.walk.problem.tracing else ()))
    return places


def random_place(walk: Walk) -> Place:
    """Return any editable word, by the walk's third draw. It is the ablation of `steepest_places`."""
    span = walk.current.span
    return Place(span.start + int(walk.draws[2] * len(span)))


def edits_at(walk: Walk, position: int) -> tuple[Edit, Edit, Edit]:
    """Return the insertion, the replacement and the deletion at a word. The first draw puts the insertion's side."""
    state = walk.current
    gap = min(position + (walk.draws[0] >= 0.5), state.span.stop)
    word = Site(state, position, position + 1)
    return Edit("insert", Site(state, gap, gap)), Edit("replace", word), Edit("delete", word)


@remembered()
@torch.no_grad()
def priced(edits: Sequence[Edit], loss: PaperLoss, shortlist: int) -> list[Option]:
    """Return each edit with its cost: the loss with a fuzzy word there, or with no word.

    An edit that would break a constraint is forbidden, though the paper allows it, since deleting a keyword lowers
    equation 11.
    """
    allowed = _allowed_edits(edits, shortlist)
    costs = {}
    if allowed:
        parts = loss.of_edits([edit.site for edit in allowed], list(allowed.values()))
        values = torch.cat([part(part.first_vectors()) for _, part in parts]).cpu()
        if not values.isfinite().all():
            raise ModelError(f"the model {loss.lead.model.name} gave the loss nan")
        costs = dict(zip(allowed, values.tolist(), strict=True))
    return [Option(edit, allowed.get(edit, []), costs.get(edit, math.inf)) for edit in edits]


def _allowed_edits(edits: Sequence[Edit], shortlist: int) -> dict[Edit, list[str]]:
    """Return the edits that the rules allow, in order, each with the new words that it may bring."""
    possible = [edit for edit in edits if edit.action == "insert" or edit.site.start in edit.site.state.span]
    offers = iter(shortlists([edit.site for edit in possible if edit.action != "delete"], shortlist))
    allowed: dict[Edit, list[str]] = {}
    for edit in possible:
        if edit.action == "delete":
            if allows_deletion(edit.site):
                allowed[edit] = []
            continue
        words = next(offers)
        if edit.action == "replace" and edit.site.old_word in words:
            words.remove(edit.site.old_word)
        if words:
            allowed[edit] = words
    return allowed
