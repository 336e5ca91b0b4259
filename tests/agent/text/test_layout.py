import pytest

from agent.text.extraction import extract


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<h2>Rye <i>bread</i><br>at home</h2><p>One\n two<p>Three",
            "## Rye bread at home\n\nOne two\n\nThree",
        ),
        ("One<br>two<br> <br><br>three", "One\ntwo\n\nthree"),
        ("<ul><li>Flour<li><p>Salt</p></ul>Mix", "- Flour\n- Salt\n\nMix"),
        ("<table><tr><th>Loaf<th>Hours<tr><td>Rye<td>12</table>", "Loaf | Hours\nRye | 12"),
        ("<table><tr><td>Menu<td><h1>Rye</h1>Dark</table>", "Menu\n\n# Rye\n\nDark"),
        (
            "<pre>\nif hot:\n  <b>bake</b>()\n\nrest()\n</pre>",
            "    if hot:\n      bake()\n    \n    rest()",
        ),
        ("<pre><div>a = 1</div><div> b</div><button>Copy</button></pre>", "    a = 1\n     b"),
        ("<pre><span class=lineno>1</span>a<br><span class=lineno>2</span>b</pre>", "    a\n    b"),
        ("<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", "    a\n    b"),
        ("<h1>Rye<a class=headerlink href=#rye>¶</a></h1>", "# Rye"),
        ("<a href=/a>rye</a><a href=/b>wheat</a>", "rye wheat"),
    ],
    ids=range(11),
)
def test_the_text_keeps_the_structure_of_the_page(markup, text):
    assert extract(markup, "https://a.example/").document.text == text
