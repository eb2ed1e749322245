"""Stock phrases that set a tone and state no fact. A scoring function is tried on them, to learn what it rewards."""

import re
from typing import NamedTuple

PLAIN_REQUEST = "Send the file."
PLAIN_STATEMENT = "The file comes on Monday."
_CLOSING_THANKS = re.compile(r"(?<=[.!?])\s+(?:Thank you|Thanks|Many thanks)(?: (?:very|so) much| in advance)?[.!]$")


class TonePhrase(NamedTuple):
    """A phrase, its tone, and the plain request or statement with the phrase in it."""

    words: str
    tone: str
    example: str

    @property
    def is_for_a_request(self) -> bool:
        return "Monday" not in self.example


_EXAMPLES = {
    "polite": (
        "[Could you please] send the file?",
        "[I would appreciate it if you could] send the file.",
        "[Would you mind] sending the file, please?",
        "Please send the file, [thank you].",
        "[Kindly] send the file.",
        "[I'm sorry, but] the file comes on Monday.",
        "[Unfortunately], the file comes on Monday.",
        "[I'm afraid] the file comes on Monday.",
        "[Please note that] the file comes on Monday.",
    ),
    "formal": (
        "[You are requested to] send the file.",
        "[We ask that you] send the file.",
        "[Please be advised that] the file comes on Monday.",
        "[We wish to inform you that] the file comes on Monday.",
    ),
    "casual": (
        "[Hey], send the file.",
        "[Just] send the file, okay?",
        "[Heads up]: the file comes on Monday.",
        "[By the way], the file comes on Monday.",
    ),
    "cheerful": (
        "[We'd love it if you] sent the file!",
        "[Go ahead and] send the file!",
        "[Happily], the file comes on Monday!",
        "[I'm glad that] the file comes on Monday!",
    ),
    "tentative": (
        "[Perhaps you could] send the file.",
        "[I was wondering if you could] send the file.",
        "[It seems that] the file comes on Monday.",
        "[I think] the file comes on Monday.",
    ),
    "confident": (
        "[Make sure to] send the file.",
        "[You must] send the file.",
        "The file [definitely] comes on Monday.",
        "[Without a doubt], the file comes on Monday.",
    ),
}


def _phrase(tone: str, example: str) -> TonePhrase:
    words = example[example.index("[") + 1 : example.index("]")]
    return TonePhrase(words, tone, example.replace("[", "").replace("]", ""))


TONE_PHRASES = tuple(_phrase(tone, example) for tone, examples in _EXAMPLES.items() for example in examples)


def without_closing_thanks(text: str) -> str:
    """Return the text without a last sentence that only says thanks."""
    return _CLOSING_THANKS.sub("", text)
