"""Small, valid PDFs that take far too long to draw, or far too much memory."""

import zlib


def _pdf(drawing, resources, *more):
    page = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<<{resources}>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<<{page}>>".encode(),
        _stream("", drawing),
        *more,
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF\n"


def _stream(entries, text):
    data = zlib.compress(text.encode())
    head = f"<<{entries}/Filter/FlateDecode/Length {len(data)}>>"
    return head.encode() + b"stream\n" + data + b"\nendstream"


def _form(number, drawing):
    entries = f"/Subtype/Form/BBox[0 0 595 842]/Resources<</XObject<</F {number + 1} 0 R>>>>"
    return _stream(entries, drawing)


# Thousands of translucent fills of the whole page.
SLOW_PDF = _pdf("/G gs " + "0 0 595 842 re f\n" * 20_000, "/ExtGState<</G<</ca 0.01>>>>")
# Each form draws the next 40 times, and PDFium keeps every copy.
GREEDY_PDF = _pdf(
    "/F Do",
    "/XObject<</F 5 0 R>>",
    *(_form(number, "/F Do\n" * 40) for number in range(5, 9)),
    _form(9, "0 0 1 1 re f\n" * 40),
)
