"""Decides whether what an example printed is what its page shows."""

import doctest
import math
import re

from manual_pages import SERVER, TEXT_VARIES, TRAINED

# How far a decimal, such as a confidence, may differ between processors.
_ABSOLUTE_TOLERANCE = 0.021
_RELATIVE_TOLERANCE = 0.01

_DECIMAL = re.compile(r"(?<![\d.])\d+\.\d+(?:e[-+]?\d+)?(?!\d|\.\d)")
_NUMBER = re.compile(r"[-+−]?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?")
_LINE_OF_DOTS = re.compile(r"^\.\.\.\n|\n\.\.\.\Z", re.MULTILINE)
_ESCAPE_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_PROGRESS_BAR = re.compile(r"^.*\[\d\d:\d\d.*?(?:/s|s/\w+)[^\]]*\]")
_RICH_PROGRESS_BAR = re.compile(r"━{10} \d+/")  # Lightning's own, under a user's Trainer
_ONE_OFF_NOTICE = re.compile(
    r"g2lc: .*, once|g2lc: the hub has no commit .*|Matplotlib is building the font cache.*|wandb: WARNING .*"
)


def readable(printed):
    """Return what a terminal would be left showing, without progress bars, one-off notices and trailing spaces."""
    lines = []
    for written in printed.replace("\r\n", "\n").split("\n"):
        line = _ESCAPE_CODE.sub("", written)
        was_redrawn = "\r" in written or "\x1b[A" in written
        if was_redrawn:
            line = _PROGRESS_BAR.sub("", line.rpartition("\r")[2])
        line = line.rstrip()
        if (was_redrawn and not line) or _RICH_PROGRESS_BAR.search(line) or _ONE_OFF_NOTICE.fullmatch(line):
            continue
        lines.append(line)
    return "\n".join(lines).strip("\n")


def matches(shown, printed, marker=""):
    """Return whether the readable output of an example is the one shown, as far as its marker demands."""
    shown = readable(shown)
    if marker in (TEXT_VARIES, SERVER):
        return bool(printed) or not shown
    shown = _LINE_OF_DOTS.sub("...", shown)  # so that it may also stand for no line at all
    if marker == TRAINED:
        return _same_text(_without_numbers(shown), _without_numbers(printed))
    if _same_text(shown, printed):
        return True
    same_but_for_decimals = _same_text(_DECIMAL.sub("#", shown), _DECIMAL.sub("#", printed))
    return same_but_for_decimals and _decimals_agree(shown, printed)


def _same_text(shown, printed):
    """Compare as doctest does, where `...` stands for any text."""
    flags = doctest.ELLIPSIS | doctest.DONT_ACCEPT_TRUE_FOR_1
    return doctest.OutputChecker().check_output(f"{shown}\n", f"{printed}\n", flags)


def _without_numbers(text):
    """Mask the numbers, and the padding of a table, which depends on their width."""
    text = _NUMBER.sub("#", text)
    text = re.sub(r"([-─])\1+", r"\1", text)
    return " ".join(text.split())


def _decimals_agree(shown, printed):
    """Return whether each decimal that is shown was printed, nearly and in order. `...` may hide others."""
    remaining = (float(decimal) for decimal in _DECIMAL.findall(printed))
    for decimal in _DECIMAL.findall(shown):
        close = next((other for other in remaining if _is_close(float(decimal), other)), None)
        if close is None:
            return False
    return True


def _is_close(first, second):
    return math.isclose(first, second, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)
