"""Language tags, as documents declare them and as files are named after them."""

import re
from functools import cache

_TAG = re.compile(r"(?P<language>[a-z]{2,3})(?:[-_][A-Za-z]{4})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?(?:@[a-z]+)?")
_ENGLISH = re.compile(r"(?:en|eng|english)(?![^\W_])", re.IGNORECASE)
_SCRIPT_LENGTH = 4  # as in "zh_Hans_CN"


def is_english(tag: str) -> bool:
    """Return True if a language tag names English of any kind, as "en", "en-GB" and "en_US.UTF-8" do."""
    return _ENGLISH.match(tag.strip()) is not None


@cache
def _locales() -> frozenset[str]:
    """Return the locales of Unicode's CLDR in lower case, each with and without its script."""
    from babel.localedata import locale_identifiers

    locales = set()
    for identifier in locale_identifiers():
        subtags = identifier.lower().split("_")
        locales.add("_".join(subtags))
        locales.add("_".join(subtag for subtag in subtags if len(subtag) != _SCRIPT_LENGTH))
    return frozenset(locales)


def has_form_of_tag(name: str) -> bool:
    """Return True if a name is spelled like a language, perhaps with a script and a region. No list is loaded."""
    return _TAG.fullmatch(name) is not None


def is_english_tag(name: str) -> bool:
    """Return True if the name of a file, a folder or a key is a tag for English: "en-GB" is, and "en-route" is not."""
    return re.fullmatch(r"en(?:[-_](?:[A-Za-z]{2}|\d{3}))?", name) is not None


def is_foreign_tag(name: str) -> bool:
    """Return True if the name of a file, a folder or a key is the tag of a real language other than English.

    A region must be one where the language is in use, so "pt-BR" is a tag and "to-do" is not.
    """
    tag = _TAG.fullmatch(name)
    if tag is None or tag["language"] == "en":
        return False
    locale = name.partition("@")[0]  # gettext names a script as in "sr@latin"
    return locale.lower().replace("-", "_") in _locales()
