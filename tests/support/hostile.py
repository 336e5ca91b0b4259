"""Small inputs that keep a parser busy for minutes, or make it take gigabytes."""

import zlib

PROSE = "<p>Sourdough needs a lively starter, a long cool rise and a very hot oven.</p>" * 30


def spanning_table() -> str:
    rows = "<tr><td colspan=1000 rowspan=1000>cell</td></tr>" * 3000
    return f"<title>Table</title><article>{PROSE}<table hidden>{rows}</table></article>"


def many_attributes() -> str:
    attributes = " ".join(f"a{number}=1" for number in range(200_000))
    return f"<title>Attributes</title><article>{PROSE}<p {attributes}>Text</p></article>"


def line_drawing() -> bytes:
    """A PDF of thirty pages, each with 200,000 strokes."""
    strokes = zlib.compress(b"BT /F1 9 Tf (Plan) Tj ET\n" + b"0 0 m 9 9 l S\n" * 200_000)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%s]/Count 30>>" % (b"3 0 R " * 30),
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R"
        b"/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(strokes), strokes),
    ]
    data, table = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % len(data)
