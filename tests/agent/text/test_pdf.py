import pytest

from agent.base.errors import Failure
from agent.text import pdf
from agent.text.extraction import extract_pdf
from tests.support.pdf import pdf_of

BODY = ["Tide mills stored the flood behind a dam and", "ground corn for some hours on the ebb."]
HEADING = [(20, "Tide Mills of the"), (20, "Southern Coast")]


def read(*pages, title=""):
    return extract_pdf(pdf_of(*pages, title=title), "https://a.example/a.pdf").document


def test_lines_become_headings_paragraphs_and_lists():
    text = read([*HEADING, *BODY, "", "", *BODY, "• Eling", "• Woodbridge"]).text
    paragraph = " ".join(BODY)
    assert text.split("\n\n") == [
        "## Tide Mills of the Southern Coast", paragraph, paragraph, "- Eling\n- Woodbridge",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "title",
    ["", "Microsoft Word - mills3.doc", "untitled", "Untitled-1", "paper.dvi", "ms_final_v2",
     "PowerPoint Presentation", "Slide 1", r"C:\work\mills", "PII: S0140-6736(05)", "0412",
     "Journal article template", "Präsentation1"],
)  # fmt: skip
def test_a_title_that_is_none_gives_way_to_the_largest_type(title):
    document = read(["Preprint, not reviewed", *HEADING, *BODY], title=title)
    assert document.title == "Tide Mills of the Southern Coast"


def test_a_real_title_stands():
    assert read([*HEADING, *BODY], title="Tide mills: a survey").title == "Tide mills: a survey"
    assert read([], title="A scanned survey").title == "A scanned survey"
    assert read(BODY).title == BODY[0]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["They stand in Carmar-", "thenshire now."], "in Carmarthenshire now"),
        (["It is a state-of-", "the-art wheel."], "a state-of-the-art wheel"),
        (["An oak-framed mill, and an oak-", "framed barn."], "an oak-framed barn"),
        (["It has an Anglo-", "Saxon wheel."], "an Anglo-Saxon wheel"),
        (["It ran in 1790-", "1820 only."], "in 1790-1820 only"),
        (["It is a well-", "known wheel."], "a well-known wheel"),
        (["The wheel drove a pair of mill", "stones all day."], "of mill stones all"),
    ],
)
def test_line_ends_break_neither_words_nor_phrases(lines, text):
    assert text in read(lines).text


def test_a_word_is_mended_across_pages_and_their_margins():
    pages = [["Mill Review", f"shire had {n} of them, as did Hamp-", str(n)] for n in range(1, 5)]
    assert "as did Hampshire had 3 of them" in read(*pages, ["shire."]).text


def test_a_book_is_read_to_the_limit_of_pages(monkeypatch):
    pages = [[*BODY, f"Here ends leaf {number} of the book."] for number in range(400)]
    assert "leaf 399 " in read(*pages).text
    monkeypatch.setattr(pdf, "MAX_PAGES", 3)
    assert read(*pages).text.count("leaf") == 3


def test_a_slow_file_keeps_the_pages_that_were_read_in_time(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_SECONDS", -1)
    assert read(BODY, ["Never reached."]).text == " ".join(BODY)


def test_a_damaged_file_is_refused():
    with pytest.raises(Failure, match="damaged"):
        extract_pdf(pdf_of(BODY)[:100], "https://a.example/a.pdf")
