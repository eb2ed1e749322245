"""The files of the page at `/`."""

from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import PurePath

import jinja2

from g2lc.recipe import VERIFY
from g2lc.service.forms import FORMS
from g2lc.support import limits

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript"}


def page_files(labels: Mapping[str, Sequence[str]], needs_token: bool) -> dict[str, tuple[str, str]]:
    """Return the text and the media type at each of the page's paths.

    Args:
        labels: For each task that is served, the labels of its classifier.
        needs_token: Whether the page must ask for the token.
    """
    package = resources.files("g2lc.service")
    source = (package / "page.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    served = {**labels, VERIFY: ()}
    forms = [form.with_labels(served[form.task]) for form in FORMS if form.task in served]
    page = template.render(forms=forms, needs_token=needs_token, max_bytes=limits.REQUEST_BYTES)

    files = {"/": (page, "text/html")}
    for file in (package / "static").iterdir():
        media_type = _MEDIA_TYPES.get(PurePath(file.name).suffix)
        if media_type:
            files[f"/static/{file.name}"] = (file.read_text(encoding="utf-8"), media_type)
    return files
