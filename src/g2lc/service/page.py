"""The page at `/`: a form for every task, in words for someone who writes no code."""

from collections.abc import Collection, Mapping
from importlib import resources
from typing import NamedTuple

import jinja2

from g2lc.data.io.field_types import Kind
from g2lc.request import FIELDS
from g2lc.tasks.registry import TASKS, fields_of


class _Wording(NamedTuple):
    """A task's name, what its button says, and the fields of its example."""

    label: str
    verb: str = "Go"
    example: Mapping[str, str | bool] = {}


_TASKS = {
    "revise": _Wording("Revise my text", "Revise", {
        "source": "An employee purchased two tickets on Purchase Street. It was very easy!",
        "glossary": "employee = team member\npurchase = buy", "avoid": "very, !", "inflect": True,
    }),
    "generate": _Wording("Write to a brief", "Write", {
        "instruction": "Write a headline for a dog food.", "keywords": "Velmo", "max_chars": "30", "n_best": "3",
    }),
    "keywords": _Wording("Write from keywords", "Write", {"keywords": "coffee, train station, morning", "n_best": "2"}),
    "paraphrase": _Wording("Paraphrase", "Paraphrase", {
        "source": "The meeting was moved to Friday because the manager is ill.", "n_best": "2",
    }),
    "correct": _Wording("Correct", "Correct", {"source": "I recieved you're letter, and I has read it twice."}),
}  # fmt: skip
# A field's label and hint. Those after `inflect` are folded away.
_LABELS = {
    "instruction": ("Brief", "What to write about, or how"),
    "source": ("Text", ""),
    "keywords": ("Words to use", "With commas between them"),
    "avoid": ("Words or marks to avoid", "With commas between them"),
    "glossary": ("Glossary", "Lines such as “purchase = buy”, or two columns from a spreadsheet"),
    "max_chars": ("Most characters", ""),
    "n_best": ("How many options", ""),
    "inflect": ("Any form of a word counts (buy, buys, bought)", ""),
    "toward": ("Make it", "Such as positive or negative"),
    "drafts": ("Your own draft", "It is used if it passes the checks, and repaired if not"),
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
_CONTROLS = {
    Kind.TEXT: "text",
    Kind.TEXTS: "lines",
    Kind.LABEL: "text",
    Kind.PHRASES: "list",
    Kind.SWITCH: "checkbox",
    Kind.WHOLE_NUMBER: "numeric",
    Kind.SHARE: "decimal",
    Kind.GLOSSARY: "lines",
}
_LONG_TEXTS = ("instruction", "source")


class _Control(NamedTuple):
    name: str
    label: str
    hint: str
    kind: str
    tasks: str  # those that have it


def _control(name: str) -> _Control:
    """Return the form's control for a request field."""
    field = FIELDS[name]
    label, hint = _LABELS.get(name, (name, field.description))
    kind = "lines" if name in _LONG_TEXTS else _CONTROLS[field.kind]
    tasks = [task.name for task in TASKS.values() if name in fields_of(task)]
    return _Control(name, label, hint, kind, " ".join(tasks))


def _read(name: str) -> str:
    return (resources.files("g2lc.service") / name).read_text(encoding="utf-8")


def page_files(tasks: Collection[str], needs_token: bool) -> dict[str, tuple[str, str]]:
    """Return the text and the media type at each of the page's paths."""
    names = list(dict.fromkeys([*_LABELS, *FIELDS]))
    folded = names.index("inflect") + 1
    offered = [name for name in dict.fromkeys([*_TASKS, *tasks]) if name in tasks]
    page = jinja2.Template(_read("page.html"), autoescape=True, undefined=jinja2.StrictUndefined).render(
        tasks=[(TASKS[name], _TASKS.get(name, _Wording(name))) for name in offered],
        controls=list(map(_control, names[:folded])),
        more=list(map(_control, names[folded:])),
        token=_Control("token", "Token", "From whoever runs this service", "password", " ".join(tasks)),
        needs_token=needs_token,
    )
    scripts = {f"/{name}": (_read(name), "text/javascript") for name in ("page.js", "form.js", "results.js")}
    return {"/": (page, "text/html"), "/page.css": (_read("page.css"), "text/css"), **scripts}
