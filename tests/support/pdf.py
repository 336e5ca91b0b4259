"""Small PDFs, written without a library. A line is its text, or a size of type and its text."""


def pdf_of(*pages, title=""):
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding>>",
        f"<</Title<FEFF{title.encode('utf-16-be').hex()}>>>",
    ]
    for lines in pages:
        sized = [line if isinstance(line, tuple) else (10, line) for line in lines]
        shown = "".join(
            f"/T {size} Tf 0 -{size * 1.3} Td <{text.encode('cp1252').hex()}> Tj "
            for size, text in sized
        )
        stream = f"BT 50 800 Td {shown}ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</T 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    parts = ["%PDF-1.7\n", *(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))]
    table, offset = f"xref\n0 {len(parts)}\n0000000000 65535 f \n", len(parts[0])
    for part in parts[1:]:
        table += f"{offset:010} 00000 n \n"
        offset += len(part)
    trailer = f"trailer\n<</Size {len(parts)}/Root 1 0 R/Info 4 0 R>>\nstartxref\n{offset}\n%%EOF"
    return "".join([*parts, table, trailer]).encode()
