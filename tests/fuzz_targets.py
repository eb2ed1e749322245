"""The readers that are fuzzed, each with the good inputs from which its bad ones are made."""

from collections.abc import Callable
from typing import NamedTuple

from documents.test_formats import FORMATS, SWAPS, Writer
from styled import KEEPING

from g2lc.constraints.entries import Entry
from g2lc.constraints.glossary import Glossary
from g2lc.constraints.request import Request
from g2lc.documents.formats import format_of
from g2lc.style.mending import Mender
from g2lc.text.changes import applied

ALWAYS = Glossary(Entry(term, (new,), "here", True) for term, new in SWAPS.items())


class Target(NamedTuple):
    samples: Callable[[], list[bytes]]
    read: Callable


def document(name):
    def read(content, folder):
        keeping, source = KEEPING.of_format(format_of(name).name), content.decode(errors="replace").replace("\0", "")
        mended = Mender(Request(glossary=ALWAYS), keeping.markup, {}).mend(keeping.parse(source))
        assert applied(source, mended.changes) == mended.document.source

    return Target(lambda: [FORMATS[name][0](Writer(seed, False)).encode() for seed in range(40)], read)


TARGETS = {format_of(name).name: document(name) for name in FORMATS}
