"""A row's searches as the frames that a report steps through."""

from collections.abc import Collection, Iterator
from typing import Any

from g2lc.research.evaluation.scores import Output
from g2lc.research.studies.courses import Step, Steps, searches_of
from g2lc.research.studies.edited_words import Edited, edited_words
from g2lc.research.studies.glossary import ACTIONS, DRAFTS
from g2lc.research.studies.reasons import why_refused, why_taken, why_there
from g2lc.text.sentence import Sentence
from g2lc.text.stand_ins import STAND_IN

Frame = dict[str, Any]
_STEPS = 200  # of a row that are shown, at most


def _shown(text: str, known: Step, edited: Collection[int] = ()) -> dict[str, Any]:
    """Describe a sentence: its words, each with whether it was edited, and the scores that are `known` of it."""
    return {
        "words": [[STAND_IN.sub("▢", word), at in edited] for at, word in enumerate(Sentence(text).bare)],
        "loss": None if known.get("violations") else known["proposal_loss"],
        "critic": known.get("critic"),
        "violations": [STAND_IN.sub("▢", fault) for fault in known.get("violations", ())],
    }


def _draft_frame(before: Step | None, step: Step) -> Frame:
    """`before` is the step that took the sentence in hand, if there is one."""
    if before is None:
        return {"outcome": "The search starts here.", "after": _shown(step["sentence"], step)}
    if step["accepted"]:
        return {"outcome": "A new draft, which competes with the others.", "after": _shown(step["sentence"], step)}
    return {"outcome": "The best so far stays.", "after": _shown(before["sentence"], before)}


def _edit_frame(method: str, before: Step, step: Step) -> Frame:
    """`before` is the step that took the sentence which this one edits."""
    proposal = step["sentence"] if step["accepted"] else step.get("proposal")
    edited = Edited((), ())
    after = None
    if proposal and proposal != before["sentence"]:
        edited = edited_words(before["sentence"], proposal, step["action"], step["position"])
        known = step if step["accepted"] else {"proposal_loss": step.get("proposal_loss")}
        after = _shown(proposal, known, edited.added)
    # An insertion's position is a gap, and not the word that follows it.
    gap = step["position"] if step["action"] == "insert" else None
    places = step.get("places") or ()
    if not places and gap is None and step["position"] is not None and step["action"] != "none":
        places = (step["position"],)
    seen = {"gradient": step.get("gradient"), "surprisal": step.get("surprisal"), "places": places, "gap": gap}
    explain = why_taken if step["accepted"] else why_refused
    return {
        "why": why_there(method, before, step),
        "outcome": explain(method, before, step),
        "taken": step["accepted"],
        "before": _shown(before["sentence"], before, edited.removed) | seen,
        "after": after,
    }


def _frames(method: str, steps: Steps) -> Iterator[Frame]:
    taken_by: dict[str, Step] = {}
    held = ""
    for step in steps:
        actions = dict.fromkeys(step["action"].split("+"))
        what = "; ".join(ACTIONS.get(action, action) for action in actions)
        heading = {"title": f"step {step['step']}: {' and '.join(actions)}", "what": f"{what[0].upper()}{what[1:]}."}
        before = taken_by.get(step.get("origin") or held)
        if before is None and step.get("origin"):  # a user's method may edit a draft that it has not recorded
            before = {"sentence": step["origin"], "accepted": False, "proposal_loss": None}
        if before is None or step["action"] in DRAFTS:
            yield heading | _draft_frame(before, step)
        else:
            yield heading | _edit_frame(method, before, step)
        held = step["sentence"]
        if step["accepted"]:
            taken_by[held] = step


def _result_frame(output: Output, steps: int) -> Frame:
    """The result need not be the last sentence that was held, and may be written as its source is."""
    fields = output.fields
    left_out = f" The last {steps - _STEPS:,} steps are not shown." if steps > _STEPS else ""
    if not output.text:
        return {"title": "No result", "what": f"This row failed: {fields.get('error')}.{left_out}"}
    how = "The sentence that the method gave back." if steps else "It needed no search."
    known = {"proposal_loss": fields.get("loss") if steps else None}
    frame = {"title": "The result", "what": how + left_out, "after": _shown(output.text, known)}
    if fields.get("caveat"):
        frame["caveat"] = f"Caveat: {fields['caveat']}"
    return frame


def frames_of(output: Output) -> list[Frame]:
    """Return the frames of the first steps of a row's searches, and then that of its result."""
    searches = searches_of(output)
    frames: list[Frame] = []
    for number, steps in enumerate(searches, 1):
        sentence = f"sentence {number} of {len(searches)}, " if len(searches) > 1 else ""
        for frame in _frames(output.fields["method"], steps[: _STEPS - len(frames)]):
            frames.append(frame | {"title": (sentence + frame["title"]).capitalize()})
    return [*frames, _result_frame(output, sum(map(len, searches)))]
