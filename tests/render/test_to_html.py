import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.render import to_html

FORMATS = ["text", "markdown", "html"]
HALF = (
    '<math display="inline"><mrow><mfrac><mrow><mn>1</mn></mrow><mrow><mn>2</mn></mrow></mfrac>'
    "</mrow></math>"
)


class Page(HTMLParser):
    """HTML as another parser reads it."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data.replace("\xa0", " ")


@pytest.mark.parametrize(
    ("text", "text_format", "html"),
    [
        ("a<b & *c*\r\n$5 or $6", "text", "<p>a&lt;b &amp; *c*<br>\n$5 or $6</p>"),
        ("*a*\n<b> $5, $6", "markdown", "<p><em>a</em><br>\n&lt;b&gt; $5, $6</p>"),
        ("`$$a$$` and $$ alone", "markdown", "<p><code>$$a$$</code> and $$ alone</p>"),
        ('<P onclick="a()">*a*<pre>$$b$$</pre>', "html", "<p>*a*</p><pre>$$b$$</pre>"),
        ('<i title="> $$a$$">b</i>', "html", '<i title="&gt; $$a$$">b</i>'),
        (f"<code>a</code>{HALF}$$\\frac{{1}}{{2}}$$", "html", f"<code>a</code>{HALF}{HALF}"),
        (" ", "text", ""),
        ("\ud800", "text", "<p>\ufffd</p>"),
    ],
)
def test_each_format(text, text_format, html):
    assert to_html(text, text_format) == html


@pytest.mark.parametrize("text_format", FORMATS)
def test_an_option_is_inline_and_has_its_maths_typeset(text_format):
    assert to_html(r"- $$\frac{1}{2}$$", text_format, inline=True) == f"- {HALF}"


@pytest.mark.parametrize("text_format", FORMATS)
def test_a_formula_on_its_own_lines_is_a_block(text_format):
    page = Page(to_html("So:\n$$\na\n+ b\n$$\nDone.", text_format))
    assert ("display", "block") in page.attributes and "a+b" in page.text


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"a*b*c_1<\pi", "a∗b∗c1<π"),
        ("5% + 1", "5%+1"),
        ("x=___", "x=___"),
        (r"\text{5\% <b>off</b>}", "5% <b>off</b>"),
        (r"\$5", "$5"),
    ],
)
def test_a_formula_shows_all_that_was_written(latex, shown):
    page = Page(to_html(f"$${latex}$$", "markdown", inline=True))
    assert page.tags[0] == "math" and page.text.replace("*", "∗") == shown


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{1}",
        r"\frac{1}{2",
        r"\nosuch<b>",
        r"\left(x",
        "x^",
        r"\def\a{xx}\a",
        "{" * 51 + "x" + "}" * 51,
        r"\sqrt " * 60 + "x",
        "x" * 2001,
    ],
    ids=lambda latex: latex[:20],
)
def test_latex_that_cannot_be_converted_shows_as_its_source(latex):
    page = Page(to_html(f"$${latex}$$", "text", inline=True))
    assert (page.tags, page.attributes, page.text) == (["code"], [("class", "latex")], latex)


@pytest.mark.parametrize(
    ("text_format", "picture"), [("markdown", "![A](<{}>)"), ("html", '<img src="{}" alt="A">')]
)
def test_pictures(text_format, picture):
    urls = {"figures/å b.gif": "/p?a=1&b=2", "bad.gif": "javascript:a()"}

    def shown(path, picture_url=urls.get):
        return to_html(picture.format(path), text_format, inline=True, picture_url=picture_url)

    assert shown("figures/å b.gif") == '<img src="/p?a=1&amp;b=2" alt="A">'
    assert shown("gone.gif") == ""
    assert shown("bad.gif") == '<img alt="A">'
    assert shown("https://example.org/a.gif") == '<img src="https://example.org/a.gif" alt="A">'
    assert shown("a.gif", None) == '<img src="a.gif" alt="A">'
    with pytest.raises(KeyError):
        shown("gone.gif", urls.__getitem__)


UNSAFE = [
    "<script>a()</script>",
    "<img src=x onerror=a()>",
    '<a href=" jav&#x09;ascript:a()" style="color:red" id="b">b</a>',
    "[b](javascript:a())",
    "![b](data:text/html,a)",
    "<svg onload=a()><iframe srcdoc=b></iframe></svg>",
    "<math><mtext><table><mglyph><style><img src=x onerror=a()>",
    '<math href="javascript:a()"><mi>b</mi></math>',
    r"$$\href{javascript:a()}{b}$$",
    r"$$\style{position:fixed}{b}\class{c}{d}$$",
    r"$$\text{</mtext></math><script>a()</script>}$$",
    r"$$\text{&#x3C;script&#x3E;a()}$$",
    r'$$\color{red" onclick="a()}b$$',
]
JOINTS = ["$$", "<", ">", '"', "`", "\n", "<!--", "</math>", r"\text{", "}", "![a](b)"]


def assert_is_safe(html):
    page = Page(html)
    assert not {"script", "style", "svg", "iframe", "mglyph"} & set(page.tags)
    for name, value in page.attributes:
        assert not name.startswith("on") and name not in ("style", "id")
        if name in ("href", "src"):
            assert not "".join(value.split()).startswith(("javascript:", "data:"))


@pytest.mark.parametrize("text_format", FORMATS)
@pytest.mark.parametrize("text", UNSAFE)
def test_nothing_that_runs_survives(text, text_format):
    assert_is_safe(to_html(text, text_format))


@seed(0)
@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(UNSAFE + JOINTS), max_size=6), st.sampled_from(FORMATS))
def test_nor_does_any_mixture(parts, text_format):
    assert_is_safe(to_html("".join(parts), text_format, picture_url=lambda path: path))


@pytest.mark.parametrize(
    ("text", "text_format", "said"),
    [
        ("a" * 50_001, "text", "50,001 characters"),
        ("<div>" * 51, "html", "nested"),
        ("<br>" * 2001, "html", "2,000 tags"),
        ("> " * 200 + "a", "markdown", "nested"),
        ("*" * 200 + "a" + "*" * 200, "markdown", "nested"),
        (f"[a]: /{'b' * 5000}\n\n" + "[a] " * 300, "markdown", "repeats"),
        (f"<p><a href={'b' * 5000}>" + "<p>a" * 300, "html", "repeats"),
        ("a", "latex", "'text', 'markdown' or 'html'"),
        (None, "text", "NoneType"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(text, text_format, said):
    with pytest.raises(gk.InputError, match=said):
        to_html(text, text_format)


def test_text_at_the_limits_is_rendered():
    assert Page(to_html("a" * 50_000, "text")).text == "a" * 50_000
    assert Page(to_html("<div>" * 50 + "<p>a" * 100, "html")).text == "a" * 100


@pytest.mark.slow
def test_the_extra_is_loaded_only_to_render_and_is_named_if_absent():
    program = """
import sys
sys.modules.update(nh3=None, markdown_it=None, latex2mathml=None)
import graspkit as gk
gk.Tutor, gk.present
print("loaded")
import graspkit.render
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "loaded\n" and "graspkit[html]" in done.stderr
