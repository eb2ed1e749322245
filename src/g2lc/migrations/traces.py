"""The traces that releases 1 and 2 stored, with the fields that a step has gained since."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any


def upgraded(trace: Sequence[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
    """Then a search began at each step 0 but a draft after a start, and a cut was made in its best sentence so far."""
    segment, held = -1, list[Mapping[str, Any]]()
    for step in trace:
        if "segment" in step:
            yield step
            continue
        if not held or (not step["step"] and (held[-1]["step"] or step["action"] in ("start", held[0]["action"]))):
            segment, held = segment + 1, []
        known = {"segment": segment, "proposal_loss": step["loss"] if step["accepted"] else step.get("proposal_loss")}
        if step["action"] == "cut":
            best = min(held, key=lambda one: one["loss"])
            known |= {"origin": best["sentence"], "gradient": None, "surprisal": None}
        if step["action"] == "repair":  # it did not then mean a repair of the meaning
            known["action"] = "mend"
        held.append(step)
        yield {**step, **known}
