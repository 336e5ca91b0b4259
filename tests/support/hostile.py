"""Small inputs that keep a parser busy for minutes, or make it take gigabytes."""

import zlib

PROSE = "<p>Sourdough needs a lively starter, a long cool rise and a very hot oven.</p>" * 30


def many_attributes() -> str:
    attributes = " ".join(f"a{number}=1" for number in range(200_000))
    return f"<title>Attributes</title><article>{PROSE}<p {attributes}>Text</p></article>"


def line_drawing() -> bytes:
    """A PDF whose one page draws a figure of 200,000 steps 20,000 times."""
    page = zlib.compress(b"BT /F1 9 Tf (Plan) Tj ET\n" + b"/Figure Do\n" * 20_000)
    figure = zlib.compress(b"0 0 m 9 9 l n\n" * 200_000)
    stream = b"/Length %d/Filter/FlateDecode>>stream\n%s\nendstream"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources"
        b"<</XObject<</Figure 5 0 R>>"
        b"/Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<<" + stream % (len(page), page),
        b"<</Subtype/Form/BBox[0 0 9 9]" + stream % (len(figure), figure),
    ]
    data, table = b"%PDF-1.4\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % len(data)
