"""The message of a Vale rule, filled in as Vale does it."""

import re
from collections.abc import Sequence

_VERB = re.compile(r"%(?:\[(?P<number>\d{1,2})\])?(?P<verb>[svq%])")  # of Go's format strings
_QUOTED_VERB = re.compile(r"""(['"])%s\1""")


def filled_message(message: str, values: Sequence[str]) -> str:
    """Return a message with the next value for each `%s`, and the second for `%[2]s`."""
    index = 0

    def filled(match: re.Match[str]) -> str:
        nonlocal index
        if match["verb"] == "%":
            return "%"
        if match["number"]:
            index = int(match["number"]) - 1
        value = values[index] if 0 <= index < len(values) else ""
        index += 1
        return f'"{value}"' if match["verb"] == "q" else value

    return _VERB.sub(filled, message)


def quoted_choice(options: Sequence[str]) -> str:
    """Return options as a phrase, such as "'a', 'b', or 'c'"."""
    quoted = [f"'{option}'" for option in options]
    if len(quoted) < 3:
        return " or ".join(quoted)
    return f"{', '.join(quoted[:-1])}, or {quoted[-1]}"


def without_first_quotes(message: str) -> str:
    """Return a message without quotes round its first `%s`, for a value that brings its own."""
    quoted = _QUOTED_VERB.search(message)
    if quoted is None or "%s" in message[: quoted.start()]:
        return message
    return f"{message[: quoted.start()]}%s{message[quoted.end() :]}"
