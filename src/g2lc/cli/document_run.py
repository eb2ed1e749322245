"""A task's command on a document: the whole file is one source, and the result is written as the file was."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from g2lc.cli.display import Display
from g2lc.cli.inputs import input_document, scratch_folder, shown_name
from g2lc.data.io.lines import StoredText
from g2lc.documents.formats import TEXT, format_of, naming
from g2lc.errors import DataError, UnmendedError
from g2lc.result import Result
from g2lc.session import Session
from g2lc.support.files import replacing
from g2lc.tasks.registry import TASKS


def answer_document(given: Namespace, session: Session, arguments: Mapping[str, Any], output: Path | None) -> int:
    """Write the result to `output` or to standard output. Return 1 if a term of the glossary had to stay."""
    format = format_of(given.input) if TASKS[given.command].rewrites else TEXT
    with scratch_folder() as scratch:
        document = input_document(given, scratch)
    if output and output.exists() and not given.overwrite:
        raise DataError(f"{output} exists; pass --overwrite to replace it, or name another output")
    try:
        with naming(shown_name(given.input)):
            result = session.answer(given.command, {**arguments, "source": document.text}, given.trace, format.name)
    except UnmendedError as error:  # as `fix` does, it gives all that it could repair
        result = Result.of_error(error)

    if given.json:
        Display(as_json=True).show(result.to_row())
    else:
        Display(as_json=False, single=True).show(replace(result, rejected=None).to_row(), texts=False)
    content = _encoded(result.output or result.rejected or "", document)
    if output:
        _write(output, content)
    elif not given.json:
        sys.stdout.buffer.write(content)
    return 0 if result.error is None else 1


def _encoded(text: str, document: StoredText) -> bytes:
    """Return a text in the document's encoding, or in UTF-8 if that encoding lacks one of its characters."""
    missing = document.lacks(text)
    if not missing:
        return document.encoded(text)
    print(f"g2lc: the result is in UTF-8, since {document.encoding} has no {missing!r}", file=sys.stderr)
    # The byte order mark overrules what the file itself says of its encoding.
    return StoredText(text, "utf-8", "\ufeff").encoded(text)


def _write(output: Path, content: bytes) -> None:
    try:
        with replacing(output) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise DataError(f"cannot write {output}: {error.strerror}") from None
