"""MyST, containers, templates and Sphinx: only English prose changes, and no reference breaks."""

from pathlib import Path

import pytest
from styled import fixed, mended

from g2lc.cli.main import main
from g2lc.documents.formats import format_of
from g2lc.errors import ParseError
from g2lc.support import limits

# In each source, "@host" is prose and "host" is not.
MYST = [
    "```{warning}\nOne @host.\n```\n\n```{code-block} host\nhost\n```\n\n```{host}\nhost\n```\n",
    "~~~{note} One @host\n:class: host\n:name: a\n  host\n\nOne @host.\n~~~\n",
    "```{admonition} One @host\n---\nclass: host\n---\nOne @host, [and @host][host].\n```\n\n[host]: /a\n",
    "`````{tab-set}\n````{tab-item} One @host\n```\nhost\n```\nOne @host\n````\n`````\n\n```\nhost\n```\n",
    "````md\n```{note}\nhost\n```\n:::note\nhost\n````\n\nOne @host\n",
    "::::{note}\n:::{code-block} py\nhost\n\nhost\n:::\nOne @host\n:::{toctree}\nhost\n:::\n::::\n\nOne @host\n",
    "- ```{tip}\n  One @host\n  ```\n- :::{math}\n  host\n  :::\n\n> ```{tip}\n> One @host\n> ```\n",
    "> ```\n> host\n\n:::{raw} html\nhost\n:::\n\nOne @host\n",
    "```{versionadded} host One @host\nOne @host\n```\n\n```{figure} host\n:alt: host\n\nOne @host\n```\n",
    "```{glossary}\n:sorted:\nhost\nsmall host\n  One @host.\n\n    One @host.\n\nbig host\n: One @host.\n```\n",
    "(host)=\n# One @host\n\n% host\nOne @host, {term}`host`, {{ host }} and [one @host]{.host}.\n\n{#host}\nOne @host",
    "{.host a=host}\nOne @host\n\n:param host: one @host\n:type host: host\n",
    "$$\nhost\n\nhost\n$$ (host)\n\nOne @host $$\na\n$$\n\nOne @host\n\n\\begin{align}\nhost\n\\end{align}\n\n$$a$$\n",
    "% g2lc: ignore\n(a)=\n```{note}\nhost\n\nhost\n```\n\nOne @host\n\n% g2lc: off\n\nhost\n",
]
CONTAINERS = [
    "--8<--\nhost\nhost\n--8<--\n\nOne @host\n\n> [!host]- One @host\n\n[!INCLUDE [host](a.md)]\n\n[![@host](a)](b)\n",
    ":::note[One @host]\nOne @host\n:::\n\n::: warning One @host\nOne @host\n:::\n\n:::tip{.host}\nOne @host\n:::\n",
    "::: mermaid\nhost\n:::note\nhost\n:::\nhost\n:::\n\nOne @host\n",
    "::: a.host\n  options:\n    host: 1\n\nOne @host\n\n::: host\n\nOne @host\n\n:::note\nOne @host\n:::\n",
    "::: {.note #host}\nOne @host\n:::\n\n::: {lang=es}\nhost\n:::\n\n/// note | One @host\nOne @host\n///\n",
    "<!-- g2lc: ignore -->\n:::note\nhost\n\nhost\n:::\nOne @host\n",
]
TEMPLATES = [
    "{::comment}\nhost\n\nhost\n{:/comment}\n\nOne @host\n\n{::nomarkdown}\nhost\n{:/}\n",
    "\\[\nhost = 1\n\\]\n\nOne @host \\(host + 1\\), \\(\\sin host\\) and \\(one @host\\) = a\n",
    "{% highlight py %}\nhost\n\n~~~~\n{% endhighlight %}\n\nOne @host {% include a.html\n\n  a=host %}\n",
    "{% if host %}\nOne @host\n{% else %}\n- One @host\n{% endif %}\n\n{% comment %}\nhost\n{% endcomment %}\n",
    '{{% note %}}\nOne @host\n{{% /note %}}\n\n{{< chart\n  a="host"\n>}}\n\nhost\n\n{{< /chart >}}\n',
    "Write `{% raw %}` before one @host, and `{% endraw %}`.\n\n```\n{{\n```\n\nOne @host }}\n",
    "```{note}\n{{< code >}}\nhost\n{{< /code >}}\nOne @host\n```\n",
    "{# g2lc: ignore #}\nhost\n\n{% comment %}g2lc: ignore{% endcomment %}\n\nhost\n\n# One @host {#host}\n",
]
LANGUAGES = [
    "\n---\ntitle: host\n---\nOne @host\n",
    "---js\n{ a: 1, b: host }\n---\nOne @host\n",
    "Title: A host\nSlug: host\n\nOne @host\n",
    "Title: A host\nLang: es\n\nhost\n",
    "Note: one @host\nTip: one @host\n\nOne @host\n",
    'One <span lang="es">host</span> @host, <b translate="no">a *host*</b> and <i lang="en">one @host</i>.\n',
    '<div lang="es">\n\n# host\n\n- host\n\n</div>\n\nOne @host\n',
    "---\nlang: es\n---\nhost\n",
    '+++\nlocale = "pt_BR"\n+++\nhost\n',
    "---\ntitle: a\nlanguage: Deutsch\n---\nhost\n",
    '{\n  "title": "a host",\n  "lang": "en"\n}\n\nOne @host\n',
    "---\nlang: en-GB\nlanguage: python\nlocale:\n  lang: es\n---\nOne @host\n",
]
RST = [
    ".. note::\n   .. code-block:: py\n      :name: host\n\n      host\n\n   One @host\n",
    ".. tabs::\n   .. code-tab:: py\n\n      host\n\n   .. tab:: One @host\n\n      One @host\n",
    ".. note:: One @host\n   and one @host::\n\n      host\n\n   One @host\n",
    ".. note:: One @host::\n   :class: host\n\n      host\n\n   One @host\n",
    ".. function:: f(a)\n              host b\n   :module: host\n\n   One @host\n",
    ".. code-block:: c\n\n      host\n\n   host\n host\n\nOne @host\n\n.. a\n      host\n\n   host\n",
    "- One @host\n\n  .. unknown:: a\n        b\n\n     host\n\n  One @host\n",
    "* .. code-block:: c\n\n        host\n\n     host\n\n  One @host\n* One @host\n",
    "-c host, --name=host  One @host.\n-d host  One @host.\n",
    "Title\n=====\n\n:slug: host\n\nOne @host\n\n:a: One @host\n",
    "Title\n=====\n\n:lang: es\n\nhost\n",
    ".. glossary::\n   :sorted:\n\n   host\n   a host : host\n      One @host.\n\n      One @host.\n\n"
    "   big host\n      One @host\n\nSee :term:`host` or :term:`one @host <host>`.\n",
    ".. glossary::\n   host\n      One @host.\n",
    ".. unknown:: host\n\n   host\n\n.. versionadded:: host One @host\n\n.. |a| replace:: host\n",
    "================\n One @host\n================\n\nSee `One @host`_.\n",
    ":orphan:\n:language: fr\n\nhost\n",
    ".. class:: language-es\n\nhost\n\n.. note::\n   :class: language-de\n\n   host\n\nOne @host\n",
]


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        *(("a.md", marked) for marked in MYST + CONTAINERS + TEMPLATES + LANGUAGES),
        *(("a.mdx", marked) for marked in CONTAINERS + LANGUAGES),
        *(("a.rst", marked) for marked in RST),
        ("a.mdx", "<CodeBlock>\nhost\n\nhost\n</CodeBlock>\n\n% One @host\n"),
        ("a.md", '<!-- g2lc: ignore -->\n!!! note "host"\n    host\n\n!!! note\n    One @host\n'),
        ("a.txt", "One @host <%= host %>\n\n{% highlight c %}\nhost\n\nhost\n{% endhighlight %}\nOne @host\n"),
        ("a.txt", "% of one @host\n\n(a @host)=\n"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_english_prose_changes(name, marked, line_end):
    marked = marked.replace("\n", line_end)
    assert fixed(name, marked.replace("@", ""), {"host": "server"}) == marked.replace("@host", "server")


@pytest.mark.parametrize(
    "sentence",
    [
        "Por favor, elige un color.",
        "El color de la página no cambia.",
        "Choisissez le color dans la liste.",
        "Wählen Sie die color aus der Liste.",
    ],
)
def test_a_sentence_in_another_language_is_left_though_nothing_declares_it(sentence):
    outcome = mended("a.md", f"Pick a color. {sentence}", {"color": "colour"})
    assert outcome.document.source == f"Pick a colour. {sentence}"
    assert [left.reason for left in outcome.skipped] == ["another language"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Run kubectl rollout, gunicorn, nginx color",
        "The color is de rigueur, et cetera, en route.",
        "Los Angeles, Las Vegas: color maps",
        "Set `de`, `la`, en-GB color",
    ],
)
def test_jargon_and_borrowed_words_are_english(sentence):
    assert fixed("a.md", sentence, {"color": "colour"}) == sentence.replace("color", "colour")


@pytest.fixture
def fix_project(tmp_path, monkeypatch):
    """Write some files, fix them all, and return their new texts."""

    def fix(files):
        monkeypatch.chdir(tmp_path)
        Path("terms.csv").write_text("term,replacement,always\nhost,server,yes\n")
        for name, text in files.items():
            Path(name).write_text(text)
        main(["fix", ".", "--glossary", "terms.csv"])
        return {name: Path(name).read_text() for name in files}

    return fix


RST_PAGE = "The host\n========\n\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.rst": RST_PAGE + ":ref:`the  Host`\n"},
        {"a.rst": RST_PAGE + ":ref:`here <a:The host>`\n"},
        {"a.rst": RST_PAGE + ".. csv-table::\n\n   `The host`_\n"},
        {"a.rst": "Step 1: a host\n==============\n", "b.rst": ":ref:`Step 1: a host`\n"},
        {"a.rst": RST_PAGE, "b.rst": ".. unknown::\n\n   :numref:`a:The host`\n"},
        {"a.rst": RST_PAGE, "b.md": "{ref}`The host`\n"},
        {"a.md": "# The host\n", "b.rst": ":any:`The host`\n"},
        {"a.rst": RST_PAGE, "conf.py": "extensions = ['sphinx.ext.autosectionlabel']", "b.py": '":ref:`The host`"'},
    ],
)
def test_a_heading_stays_if_sphinx_finds_it_by_its_text(fix_project, files):
    assert fix_project(files) == files


@pytest.mark.parametrize(
    "marked",
    [
        {"a.md": "(host)=\n# A @host\n\n{ref}`host` [](#host)\n", "b.rst": ":ref:`host`\n"},
        {"a.rst": "@host\n------------\n", "b.rst": ":ref:`c:host`\n"},
        {"a.md": "# A @host\n\n[](#a-@host) <project:#a-@host>\n", "b.md": "<project:a.md#a-@host> [](a.md#a-@host)\n"},
        {"a.md": "# A @host\n", "b.md": '[a]({{< ref "a.md#a-@host" >}}) [a]({{<relref "c#a-host">}})\n'},
        {"a.md": "# A @host\n", "b.md": "[a]({% link a.md %}#a-@host) [a]({{ site.url }}/a.html#a-@host)\n"},
        {"a.md": "# A @host\n", "b.md": "---\nlang: es\n---\n[host](a.md#a-@host)\n"},
    ],
)
def test_a_heading_changes_if_its_references_still_lead_to_it(fix_project, marked):
    new = fix_project({name: text.replace("@", "") for name, text in marked.items()})
    assert new == {name: text.replace("@host", "server") for name, text in marked.items()}


def staircase(line, step, depth):
    return "".join(f"{' ' * step * level}{line}\n\n" for level in range(depth))


@pytest.mark.parametrize(
    ("name", "nested"),
    [
        ("a.md", lambda depth: ">" * depth + " a\n"),
        ("a.md", lambda depth: staircase("- a", 2, depth)),
        ("a.rst", lambda depth: staircase("a", 1, depth + 1)),
        ("a.rst", lambda depth: staircase("- a", 2, depth)),
        ("a.rst", lambda depth: staircase(".. note:: a", 3, depth)),
        ("a.rst", lambda depth: "- " * depth + "a\n"),
    ],
)
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(name, nested):
    assert format_of(name).parse(nested(limits.TEXT_NESTING)).passages
    with pytest.raises(ParseError, match=rf"line \d+ is nested deeper than the limit of {limits.TEXT_NESTING} levels"):
        format_of(name).parse(nested(limits.TEXT_NESTING + 1))
