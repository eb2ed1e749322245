"""The page's form for each task: its controls, and their wording for someone who writes no code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from g2lc.recipe import VERIFY
from g2lc.support import limits
from g2lc.tasks.registry import TASKS


@dataclass(frozen=True)
class Control:
    """The control for one request field. The page refuses a text that is past its limits before it sends it."""

    name: str
    label: str
    kind: Literal["prose", "list", "line", "number", "choice", "switch"]
    hint: str = ""
    rows: int = 1  # of an empty box
    choices: Sequence[tuple[str, str]] = ()  # each value with its label
    max_characters: int | None = None
    max_words: int | None = None


@dataclass(frozen=True, kw_only=True)
class Form:
    """A task's form. The `common` controls are in view, and the `rare` ones are folded away."""

    task: str
    title: str
    purpose: str
    button: str
    common: Sequence[Control]
    rare: Sequence[Control] = ()
    example: Mapping[str, str | bool]

    @property
    def required(self) -> list[list[str]]:
        """The groups of controls in which at least one must be filled."""
        if self.task == VERIFY:
            return [["source"], ["output"]]
        return [list(TASKS[self.task].needs)]

    def with_labels(self, labels: Sequence[str]) -> "Form":
        """Return the form with a classifier's labels as its tones. Without labels, it has no such control."""
        return replace(self, common=_with_tones(self.common, labels), rare=_with_tones(self.rare, labels))


def _with_tones(controls: Sequence[Control], labels: Sequence[str]) -> list[Control]:
    tones = [("", "Any"), *((label, label.capitalize()) for label in labels)]
    offered = []
    for control in controls:
        if control is not _TONE:
            offered.append(control)
        elif labels:
            offered.append(replace(control, choices=tones))
    return offered


_COMMAS = "Put commas between them."
_TEXT = Control(
    "source", "Your text", "prose", rows=4, max_characters=limits.TEXT_CHARACTERS, max_words=limits.SOURCE_WORDS
)
_DOCUMENT = replace(_TEXT, max_characters=limits.DOCUMENT_CHARACTERS, max_words=None)
_FACTS = replace(_TEXT, label="Facts or a text to work from", rows=2)
_DRAFT = replace(_TEXT, name="drafts", label="Your own draft", hint="It is used if it passes the checks.", rows=1)
_BRIEF = Control("instruction", "Brief", "prose", rows=2, max_characters=limits.TEXT_CHARACTERS)
_WISH = replace(_BRIEF, label="A wish", hint="Such as “Be polite”. Unlike a rule, it may not be met.", rows=1)
_KEYWORDS = Control("keywords", "Words to use", "list", _COMMAS, max_characters=limits.LINE_CHARACTERS)
_AVOID = Control("avoid", "Words or marks to avoid", "list", _COMMAS, max_characters=limits.LINE_CHARACTERS)
_GLOSSARY = Control("glossary", "Glossary", "list", "Lines such as “purchase = buy”, or two pasted columns.", rows=2)
_PREFIX = Control(
    "prefix", "Starts with", "line", max_characters=limits.TEXT_CHARACTERS, max_words=limits.SENTENCE_WORDS
)
_SUFFIX = replace(_PREFIX, name="suffix", label="Ends with")
_TONE = Control("toward", "Tone", "choice")
_NOVELTY = Control(
    "novelty",
    "Rewording",
    "choice",
    choices=(("", "Any amount"), ("0.2", "A little"), ("0.5", "About half"), ("0.8", "Nearly all")),
)
_OPTIONS = Control("n_best", "Options wanted", "number")
_MAX_CHARACTERS = Control("max_chars", "Most characters", "number")
_MIN_CHARACTERS = Control("min_chars", "Fewest characters", "number")
_MAX_WORDS = Control("max_words", "Most words", "number")
_MIN_WORDS = Control("min_words", "Fewest words", "number")
_MAX_SENTENCES = Control("max_sentences", "Most sentences", "number")
_INFLECT = Control("inflect", "Any form of a listed word counts (buy, buys, bought)", "switch")
_ORDERED = Control("ordered", "The words to use keep their order", "switch")

FORMS = (
    Form(
        task="revise",
        title="Revise",
        purpose="Make your text obey your rules, with as few edits as possible.",
        button="Revise",
        common=(_DOCUMENT, _GLOSSARY, _AVOID, _MAX_CHARACTERS, _TONE),
        rare=(_KEYWORDS, _INFLECT, _PREFIX, _SUFFIX, _MAX_WORDS, _OPTIONS, _WISH, _DRAFT),
        example={
            "source": "An employee purchased two tickets on Purchase Street. It was very easy!",
            "glossary": "employee = team member\npurchase = buy",
            "avoid": "very, !",
        },
    ),
    Form(
        task="correct",
        title="Correct",
        purpose="Fix spelling and grammar, and leave the rest as it is.",
        button="Correct",
        common=(_TEXT,),
        rare=(replace(_KEYWORDS, label="Words to keep as they are"),),
        example={"source": "I recieved you're letter, and I has read it twice."},
    ),
    Form(
        task="paraphrase",
        title="Paraphrase",
        purpose="Say the same thing in other words.",
        button="Paraphrase",
        common=(_TEXT, _NOVELTY, _OPTIONS),
        rare=(_KEYWORDS, _AVOID, _INFLECT, _PREFIX, _SUFFIX, _MAX_WORDS, _MAX_CHARACTERS, _TONE, _WISH, _DRAFT),
        example={"source": "The meeting was moved to Friday because the manager is ill.", "n_best": "2"},
    ),
    Form(
        task="generate",
        title="Write to a brief",
        purpose="Write a headline, a description or a summary.",
        button="Write",
        common=(_BRIEF, _FACTS, _KEYWORDS, _MAX_CHARACTERS, _OPTIONS),
        rare=(
            *(_AVOID, _GLOSSARY, _INFLECT, _ORDERED, _PREFIX, _SUFFIX),
            *(_MIN_WORDS, _MAX_WORDS, _MIN_CHARACTERS, _MAX_SENTENCES, _TONE, _DRAFT),
        ),
        example={
            "instruction": "Write a headline for a dog food.",
            "keywords": "Velmo",
            "max_chars": "30",
            "n_best": "3",
        },
    ),
    Form(
        task="keywords",
        title="Write from words",
        purpose="Write a sentence that has all of your words in it.",
        button="Write",
        common=(_KEYWORDS, _MAX_WORDS, _OPTIONS),
        rare=(_AVOID, _INFLECT, _ORDERED, _PREFIX, _SUFFIX, _MIN_WORDS, _MAX_CHARACTERS, _TONE, _WISH),
        example={"keywords": "coffee, train station, morning", "n_best": "2"},
    ),
    Form(
        task=VERIFY,
        title="Check a rewrite",
        purpose="Find out whether any rewrite keeps the original’s meaning.",
        button="Check",
        common=(
            replace(_TEXT, label="Original"),
            replace(_TEXT, name="output", label="Rewrite"),
            Control("allow_omissions", "It may leave details out, as a summary does", "switch"),
        ),
        example={"source": "Most loan limits vary by state.", "output": "Loan limits differ from state to state."},
    ),
)
