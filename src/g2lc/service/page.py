"""The page at `/`: a form for every task, in words for someone who writes no code."""

from collections.abc import Collection
from importlib import resources
from typing import NamedTuple

import jinja2

from g2lc.constraints.fields import FIELDS
from g2lc.tasks.registry import TASKS, fields_of

# A task's name, and what its button says.
_TASKS = {
    "revise": ("Revise my text", "Revise"),
    "generate": ("Write to a brief", "Write"),
    "keywords": ("Write from keywords", "Write"),
    "paraphrase": ("Paraphrase", "Paraphrase"),
    "correct": ("Correct", "Correct"),
}
# A field's label and hint. Those after `n_best` are folded away.
_LABELS = {
    "instruction": ("Brief", "What to write about, or how"),
    "source": ("Text", ""),
    "keywords": ("Words to use", "With commas between them"),
    "avoid": ("Words or marks to avoid", "With commas between them"),
    "glossary": ("Glossary", "One on each line, such as: purchase = buy"),
    "max_chars": ("Most characters", ""),
    "inflect": ("Any form of a word counts (buy, buys, bought)", ""),
    "n_best": ("How many options", ""),
    "toward": ("Make it", "Such as positive or negative"),
    "novelty": ("How far the wording moves", "From 0 to 1"),
    "prefix": ("Starts with", ""),
    "suffix": ("Ends with", ""),
    "min_words": ("Fewest words", ""),
    "max_words": ("Most words", ""),
    "min_chars": ("Fewest characters", ""),
    "max_sentences": ("Most sentences", ""),
    "ordered": ("The words to use keep their order", ""),
    "allow_fewer": ("Give fewer options rather than poor ones", ""),
}
_KINDS = {None: "checkbox", "N": "numeric", "0..1": "decimal", "WORD": "list"}


class _Control(NamedTuple):
    name: str
    label: str
    hint: str
    kind: str
    tasks: str  # those that have it


def _control(name: str) -> _Control:
    tasks = [task.name for task in TASKS.values() if name in fields_of(task)]
    kind = "lines" if name in ("instruction", "source", "glossary") else _KINDS.get(FIELDS[name].metavar, "text")
    return _Control(name, *_LABELS.get(name, (name, FIELDS[name].help)), kind, " ".join(tasks))


def page_files(tasks: Collection[str], needs_token: bool) -> dict[str, tuple[str, str]]:
    """The text and the media type at each of the page's paths."""
    html, script, style = (
        (resources.files("g2lc.service") / f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "js", "css")
    )
    names, folded = list(dict.fromkeys([*_LABELS, *FIELDS])), list(_LABELS).index("n_best") + 1
    offered = [name for name in dict.fromkeys([*_TASKS, *tasks]) if name in tasks]
    page = jinja2.Template(html, autoescape=True, undefined=jinja2.StrictUndefined).render(
        tasks=[(TASKS[name], *_TASKS.get(name, (name, "Go"))) for name in offered],
        controls=list(map(_control, names[:folded])),
        more=list(map(_control, names[folded:])),
        token=_Control("token", "Token", "From whoever runs this service", "password", " ".join(tasks)),
        needs_token=needs_token,
    )
    return {"/": (page, "text/html"), "/page.js": (script, "text/javascript"), "/page.css": (style, "text/css")}
