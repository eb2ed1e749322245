"""Template code is found whole, and the prose round it is not."""

import random
import re

import jinja2
import pytest

from g2lc.documents.templates import template_code


def outside(text):
    """The text without its template code."""
    for code in reversed(template_code(text)):
        text = f"{text[: code.start]} {text[code.stop :]}"
    return text


@pytest.mark.parametrize(
    "text",
    [
        "yes {{\n no | f('}} no')\n}} yes {{{ no }}} yes {{ f({'a': {'b': 1}}, no) }} yes",
        "yes {{ it's no }} yes, isn't it",
        "yes {{ yes {% if no %} yes {% else %} yes {%- endif -%}",
        "{% include {{ no }} no %} yes {# no {{ no }} no #} yes {#id} yes {# no #}",
        "{% raw %} {{ no {% endraw %} yes {% capture a %} no {% if a %} no {% endif %}{% endcapture %} yes",
        "{% set a = 1 %} yes {% set b %} no {% endset %} yes {% trans %} no {% endtrans %}",
        "{% block content %} yes {% endblock %}{% block extra_js %} no {% endblock %}",
        "{% fence %} no {% /fence %} {% callout %} yes {% /callout %} {% chart(a=1) %} no {% end %} yes",
        "{{< highlight go >}} no[][]int{{1,\n\n no {{< / highlight >}} yes",
        "{{< figure no >}} yes {{% note %}} yes {{< mermaid >}} no {{< /mermaid >}} yes {{% /note %}}",
        '{{< a "no >}} no" `no\n>}} no` />}} yes {{< a >}} no {{< /a >}}',
        '{{< tab name="no" >}} yes {{< /tab >}}{{< tab codelang="sh" >}} no {{< /tab >}}',
        "{{!-- no }} no --}} yes {{! no }} yes {{- /* no }} no */ -}} yes",
        "<%= no %> yes <% if no\n%> yes <%-- no %> no --%> yes <?= no ?> yes <?php no",
    ],
)
def test_code_is_found_and_prose_is_not(text):
    assert re.findall(r"yes|no\b", outside(text)) == re.findall("yes", text)


def test_what_is_left_is_what_jinja_takes_for_text():
    pieces = ["a ", "b\n", "} ", "it's ", '" ', "{{ x }}", "{{ '}}' ~ x }}", "{{\nx|f({1: {2: x}})\n}}", "{# x {{ #}"]
    pieces += ['{% if x == "%}" %}', "{%- endif %}", "{% for x in x\n%}", "{% endfor %}"]
    rng = random.Random(0)
    for _ in range(200):
        text = "".join(rng.choices(pieces, k=8))
        data = [value for _, kind, value in jinja2.Environment().lex(text) if kind == "data"]
        assert outside(text).split() == " ".join(data).split(), text
