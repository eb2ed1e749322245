"""What a task is."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from g2lc.constraints.draft_rules import Style
from g2lc.request import Request
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.plan import Flaws, Plan


@dataclass(frozen=True, kw_only=True)
class Task:
    """All that sets one task apart. Its command, file reading, scores and comparisons follow from this.

    Its default recipe is the shipped one of its name.
    """

    name: str
    summary: str  # for `--help`
    main_field: str  # the request field that a bare text or list fills
    metrics: tuple[str, ...]  # the scores that it is judged by, the chief one first
    needs: tuple[str, ...] = ("source",)  # a request must state one of these fields
    own_fields: tuple[str, ...] = ()  # the request fields that only it has
    planner: Callable[["Task", Keeping, Request], Plan] | None = None  # its own way to plan a request
    rewrites: bool = True  # whether it edits the source, sentence by sentence, or writes a new text
    casual: bool = False  # whether a source's lower case and missing stop are a style to keep, and no mistake
    reports_changes: bool = False  # whether it aims at the fewest edits, and lists them
    revises: bool = False  # whether what obeys already is to stay as it is
    # These two take one sentence's request and the recipe's `keep`.
    style: Callable[[Request, Collection[str]], Style] = lambda request, keep: Style()  # how a text begins and ends
    keeping: Callable[[Request, Collection[str]], Request] = lambda request, keep: request  # adds what must be kept
    flaws: Flaws = lambda request, text: ()  # what is plainly wrong with a text, which a critic might overlook
    draft_flaws: Flaws = lambda request, text: ()  # what else bars a row's own draft, and a search never writes
    variants: Callable[[str], Sequence[str]] = lambda word: ()  # its own candidates to replace a word with
