"""The files of a test's project."""

from pathlib import Path


def write_files(files):
    """Write each text, or bytes, under its name in the working folder."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
