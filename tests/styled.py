"""Documents under a glossary whose terms must go in every sense, so that no model is asked."""

import g2lc
from g2lc.documents.formats import format_of
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.request import Request
from g2lc.style.mending import Mender
from g2lc.text.changes import applied

KEEPING = g2lc.load().session.options.recipe("revise").keeping


def mended(name, source, swaps, inflect=False):
    """Also checks what always holds: the changes are exact splices, and a second fix changes nothing."""
    keeping = KEEPING.of_format(format_of(name).name)
    glossary = Glossary(Entry(term, (new,) if new else (), "here", True) for term, new in swaps.items())
    mender = Mender(Request(glossary=glossary, inflect=inflect), keeping.markup, {})
    outcome = mender.mend(keeping.parse(source))
    assert all(source[one.start : one.end] == one.before for one in outcome.changes), source
    assert applied(source, outcome.changes) == outcome.document.source, source
    assert mender.mend(keeping.parse(outcome.document.source)).changes == [], source
    return outcome


def fixed(name, source, swaps, inflect=False):
    return mended(name, source, swaps, inflect).document.source
