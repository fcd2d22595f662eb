import base64
import io
import struct
import zlib

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from PIL.ExifTags import Base as Tag

from inkgate.signature.decoding import decode
from inkgate.signature.gate import assess
from inkgate.signature.scan import Scan, read_scan
from inkgate.vocabulary import MAX_FILE_BYTES, InvalidCapture, Reason
from unit.scans.pages import ink_of, likeness, resized, saved, signed

PAGE = signed()
IMAGE = Image.fromarray(PAGE)
BILEVEL = Image.fromarray(0.75 * np.median(PAGE) < PAGE)
DEEP = PAGE.astype(np.uint16) * 257
PEN = np.where(0.9 * np.median(PAGE) > PAGE, ~PAGE, 0).astype(np.uint8)
TURNS = dict(zip(range(2, 9), (0, 3, 1, 5, 2, 6, 4), strict=True))  # what each tag undoes


def on_nothing(mode):
    return Image.merge("LA", [Image.new("L", IMAGE.size), Image.fromarray(PEN)]).convert(mode)


def keyed_out(mode):
    return Image.fromarray(np.where(PEN, np.maximum(PAGE, 1), 0).astype(np.uint8)).convert(mode)


def by_opencv(suffix, samples, *options):
    return cv2.imencode(suffix, samples, options)[1].tobytes()


def frames(kind, *images, **options):
    return saved(images[0], kind, save_all=True, append_images=images[1:], **options)


def edited_pdf(file, edit):
    document, edited = pdfium.PdfDocument(file), io.BytesIO()
    edit(document[0])
    document.save(edited)
    return edited.getvalue()


def written_pdf(drawing=b"", size=(200, 100), trailer=b"", filters=b""):
    """PDFium rebuilds the missing table of offsets."""
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d %d]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d%b>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R%b>>"
    ) % (*size, len(drawing), filters, drawing, trailer)


def png_claiming(width, height):
    file = saved(IMAGE, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + file[24:29]
    return file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:]


def reason_for(file):
    with pytest.raises(InvalidCapture) as caught:
        read_scan(file)
    return caught.value.reason


FAX = BILEVEL.resize((IMAGE.width, IMAGE.height * 98 // 204))
FORMS = {
    "palette PNG": lambda: saved(IMAGE.convert("RGB").quantize(32), "PNG"),
    "16-bit PNG": lambda: saved(DEEP, "PNG"),
    "48-bit PNG": lambda: by_opencv(".png", np.dstack([DEEP] * 3)),
    "12 bits in 16": lambda: saved(DEEP >> 4, "TIFF"),
    "big-endian 16-bit TIFF": lambda: saved(DEEP.astype(">u2"), "TIFF"),
    "16-bit TIFF, white is zero": lambda: saved(~DEEP, "TIFF", tiffinfo={262: 0}),
    "32-bit TIFF": lambda: saved(DEEP.astype(np.int32), "TIFF"),
    "float TIFF to 1": lambda: saved(PAGE / np.float32(255), "TIFF"),
    "float TIFF to 255": lambda: saved(PAGE.astype(np.float32), "TIFF"),
    "Lab TIFF": lambda: saved(IMAGE.convert("RGB").convert("LAB"), "TIFF"),
    "CMYK TIFF": lambda: saved(IMAGE.convert("CMYK"), "TIFF", compression="tiff_lzw"),
    "TIFF with a thumbnail": lambda: frames("TIFF", IMAGE, IMAGE.reduce(4)),
    "TIFF with a thumbnail first": lambda: frames("TIFF", IMAGE.reduce(4), IMAGE),
    "group 4 TIFF": lambda: saved(BILEVEL, "TIFF", compression="group4"),
    "fax at 204 by 98 dpi": lambda: saved(FAX, "TIFF", compression="group3", dpi=(204, 98)),
    "PNG at 204 by 98 dpi": lambda: saved(FAX, "PNG", dpi=(204, 98)),
    "a wrong dpi tag": lambda: saved(IMAGE, "PNG", dpi=(1, 9600)),
    "a dpi tag of zero": lambda: saved(IMAGE, "TIFF", dpi=(0, 0)),
    "transparent grey PNG": lambda: saved(on_nothing("LA"), "PNG"),
    "transparent colour PNG": lambda: saved(on_nothing("RGBA"), "PNG"),
    "transparent palette PNG": lambda: saved(on_nothing("RGBA").quantize(), "PNG"),
    "transparent TIFF": lambda: saved(on_nothing("RGBA"), "TIFF"),
    "transparent WebP": lambda: saved(on_nothing("RGBA"), "WEBP"),
    "GIF with black keyed out": lambda: saved(keyed_out("P"), "GIF", transparency=0),
    "PNG with black keyed out": lambda: saved(keyed_out("RGB"), "PNG", transparency=(0, 0, 0)),
    "CMYK JPEG": lambda: saved(IMAGE.convert("CMYK"), "JPEG"),
    "progressive JPEG": lambda: saved(IMAGE.convert("RGB"), "JPEG", progressive=True, quality=40),
    "camera JPEG with a preview": lambda: frames("MPO", IMAGE, IMAGE.reduce(2)),
    "GIF": lambda: saved(IMAGE, "GIF"),
    "lossy WebP": lambda: saved(IMAGE, "WEBP"),
    "PBM": lambda: saved(BILEVEL, "PPM"),
    "16-bit PGM": lambda: by_opencv(".pgm", DEEP),
    "48-bit PPM": lambda: by_opencv(".ppm", np.dstack([DEEP] * 3)),
    "text PGM": lambda: by_opencv(".pgm", PAGE, cv2.IMWRITE_PXM_BINARY, 0),
    "PDF at 300 dpi": lambda: saved(IMAGE, "PDF", resolution=300),
    "PDF at 72 dpi": lambda: saved(IMAGE.convert("RGB"), "PDF"),
    "bilevel PDF": lambda: saved(BILEVEL, "PDF", resolution=200),
    "turned PDF": lambda: edited_pdf(
        saved(IMAGE.transpose(Image.Transpose.ROTATE_90), "PDF"), lambda page: page.set_rotation(90)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_scan_gives_the_same_ink(form):
    scan = read_scan(FORMS[form]())
    assert likeness(scan.ink, ink_of(PAGE)) > 0.93
    assert assess(scan).defect is None


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", TURNS)
def test_an_orientation_tag_is_obeyed(kind, orientation):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    page = decode(saved(IMAGE.transpose(TURNS[orientation]), kind, exif=exif))
    assert cv2.absdiff(page, PAGE).mean() < 4


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_pixel_aspect_turns_with_the_page(kind):
    exif = Image.Exif()
    exif[Tag.Orientation] = 6
    sideways = FAX.convert("L").transpose(TURNS[6])
    height, width = decode(saved(sideways, kind, exif=exif, dpi=(98, 204))).shape
    assert width / height == pytest.approx(IMAGE.width / IMAGE.height, rel=0.02)


def test_a_drawn_pdf_is_rendered_at_300_dpi():
    scan = read_scan(written_pdf(b"20 20 m 60 140 90 -40 120 80 c 40 60 160 10 180 50 c S"))
    assert scan.length == pytest.approx(np.hypot(160, 60) * 300 / 72, rel=0.05)


def test_a_pdf_that_needs_a_password_says_so():
    keys = b"/O<%b>/U<%b>" % (b"ab" * 32, b"cd" * 32)
    file = written_pdf(trailer=b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1%b>>" % keys)
    with pytest.raises(InvalidCapture, match="password"):
        decode(file)


@pytest.mark.parametrize("kind", ["TIFF", "PDF", "GIF", "WEBP", "PNG"])
def test_several_pages_or_frames_are_refused(kind):
    assert reason_for(frames(kind, IMAGE, IMAGE.rotate(180))) is Reason.SEVERAL_PAGES


@pytest.mark.parametrize("kind", ["ICO", "PCX", "TGA", "EPS"])
def test_formats_that_are_not_listed_never_reach_a_decoder(kind):
    assert reason_for(saved(IMAGE, kind)) is Reason.UNREADABLE


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "PDF"])
def test_half_a_file_is_unreadable(kind):
    file = saved(IMAGE, kind)
    assert reason_for(file[: len(file) // 2]) is Reason.UNREADABLE


@pytest.mark.parametrize("file", [b"", b"Dear Sir,", b"%PDF-1.7", b"P2 3 3 255 1 2"])
def test_what_is_no_image_is_unreadable(file):
    assert reason_for(file) is Reason.UNREADABLE


@pytest.mark.parametrize("size", [(7100, 7100), (10_000, 10_000), (20_000, 20_000), (1, 40_000)])
def test_too_many_pixels_are_refused_from_the_header_alone(size):
    assert reason_for(png_claiming(*size)) is Reason.TOO_LARGE


def test_a_pdf_with_too_large_an_image_is_refused():
    file = saved(IMAGE, "PDF").replace(b"/Width %d" % IMAGE.width, b"/Width 900000")
    assert reason_for(file) is Reason.TOO_LARGE


def as_text(drawing):
    return base64.a85encode(zlib.compress(drawing)) + b"~>"


PACKINGS = {
    b"": bytes,
    b"/Filter/FlateDecode": zlib.compress,
    b"/F#69lter/FlateDecode": zlib.compress,
    b"/Filter [/ASCII85Decode /FlateDecode]": as_text,
    b"/Filter[/FlateDecode/FlateDecode]": lambda drawing: zlib.compress(zlib.compress(drawing)),
}


@pytest.mark.parametrize("filters", PACKINGS)
def test_a_pdf_of_a_million_shapes_is_refused_however_it_is_packed(filters):
    few, many = (PACKINGS[filters](b"0 0 m 9 9 l S\n" * count) for count in (10, 10**6))
    assert decode(written_pdf(few, filters=filters)).min() < 128
    assert reason_for(written_pdf(many, filters=filters)) is Reason.TOO_LARGE


@pytest.mark.parametrize("name", [b"/LZWDecode", b"/RunLengthDecode", b" 9 0 R"])
def test_a_rare_pdf_filter_is_taken_to_expand_all_it_can(name):
    assert reason_for(written_pdf(bytes(5000), filters=b"/Filter" + name)) is Reason.TOO_LARGE


def test_a_webp_has_a_lower_limit_because_of_its_decoder():
    file = bytearray(saved(IMAGE, "WEBP"))
    file[26:30] = struct.pack("<HH", 6500, 6500)
    assert reason_for(bytes(file)) is Reason.TOO_LARGE


def test_too_many_bytes_are_refused():
    assert reason_for(bytes(MAX_FILE_BYTES + 1)) is Reason.TOO_LARGE


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "PDF"])
def test_a_damaged_file_gives_a_scan_or_an_invalid_capture(kind):
    rng = np.random.default_rng(0)
    whole = np.frombuffer(saved(resized(PAGE, 0.3), kind), np.uint8)
    results = set()
    for _ in range(25):
        file = whole.copy()
        file[rng.integers(200, size=3)] = rng.integers(256, size=3)
        try:
            results.add(type(read_scan(file.tobytes())))
        except InvalidCapture:
            results.add(InvalidCapture)
    assert results <= {Scan, InvalidCapture}
    assert InvalidCapture in results
