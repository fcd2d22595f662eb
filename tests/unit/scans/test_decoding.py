import base64
import io
import struct
import zlib

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
import tifffile
from PIL import Image
from PIL.ExifTags import Base as Tag

from inkgate.signature.decoding import pages_of
from inkgate.signature.gate.assessment import assess
from inkgate.signature.images import grey_of
from inkgate.signature.reading import read_scan
from inkgate.signature.scan import Scan
from inkgate.vocabulary import MAX_FILE_BYTES, InvalidCapture, Reason
from unit.scans.pages import ink_of, likeness, resized, saved, signed

PAGE = signed()
IMAGE = Image.fromarray(PAGE)
BILEVEL = Image.fromarray(0.75 * np.median(PAGE) < PAGE)
DEEP = PAGE.astype(np.uint16) * 257
PEN = np.where(0.9 * np.median(PAGE) > PAGE, ~PAGE, 0).astype(np.uint8)
TURNS = dict(zip(range(2, 9), (0, 3, 1, 5, 2, 6, 4), strict=True))  # what each tag undoes


def decode(file):
    return grey_of(pages_of(file)[0]())


def by_tifffile(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def old_jpeg_tiff():
    """Compression 6, with a whole JPEG file as the one strip."""
    jpeg = saved(IMAGE, "JPEG", quality=90)
    tags = {256: IMAGE.width, 257: IMAGE.height, 258: 8, 259: 6, 262: 1, 273: 200, 277: 1}
    tags |= {278: IMAGE.height, 279: len(jpeg), 512: 1, 513: 200, 514: len(jpeg)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return (b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries).ljust(200, b"\0") + jpeg


def pnm_with_maximum(maximum):
    samples = np.rint(PAGE * (maximum / 255)).astype(">u2" if maximum > 255 else "u1")
    return b"P5 %d %d %d\n" % (*IMAGE.size, maximum) + samples.tobytes()


def pdf_of(page, *objects, root=b""):
    """A page of 200 by 100 points. The other objects are numbered from 4."""
    numbered = b"".join(b"%d 0 obj%b endobj\n" % each for each in enumerate(objects, 4))
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R%b>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]%b>>endobj\n"
        b"%btrailer<</Root 1 0 R>>"
    ) % (root, page, numbered)


def stream(keys, data):
    return b"<<%b/Length %d>>stream\n%b\nendstream" % (keys, len(data), data)


def picture(samples, keys=b""):
    size = b"/Subtype/Image/Width %d/Height %d" % samples.shape[::-1]
    if samples.dtype == bool:
        return stream(size + b"/ImageMask true", np.packbits(samples, axis=1).tobytes())
    return stream(size + b"/ColorSpace/DeviceGray/BitsPerComponent 8" + keys, samples.tobytes())


def placed(scale=1):
    """Draws /I at 300 dpi."""
    return b"%f 0 0 %f 0 0 cm /I Do" % tuple(np.array(IMAGE.size) * 72 / 300 * scale)


def form_object(drawing, picture_number):
    keys = b"/Subtype/Form/BBox[0 0 %d %d]/Resources<</XObject<</I %d 0 R>>>>"
    return stream(keys % (2000, 1000, picture_number), drawing)


def signature_field_pdf():
    widget = b"<</Type/Annot/Subtype/Widget/FT/Sig/T(S)/F 4/Rect[0 0 200 100]/AP<</N 5 0 R>>>>"
    objects = widget, form_object(placed(10), 6), picture(PAGE)
    return pdf_of(b"/Annots[4 0 R]", *objects, root=b"/AcroForm<</Fields[4 0 R]>>")


def drawing_pdf(drawing, *objects):
    page = b"/Contents 4 0 R/Resources<</XObject<</I 5 0 R>>>>"
    return pdf_of(page, stream(b"", drawing), *objects)


def on_nothing(mode, shade=0):
    return Image.merge("LA", [Image.new("L", IMAGE.size, shade), Image.fromarray(PEN)]).convert(
        mode
    )


def keyed_out(mode):
    return Image.fromarray(np.where(PEN, np.maximum(PAGE, 1), 0).astype(np.uint8)).convert(mode)


def by_opencv(suffix, samples, *options):
    return cv2.imencode(suffix, samples, options)[1].tobytes()


def frames(kind, *images, **options):
    first, *rest = (image.copy() for image in images)  # Pillow leaves its options on them
    return saved(first, kind, save_all=True, append_images=rest, **options)


def edited_pdf(file, edit):
    document, edited = pdfium.PdfDocument(file), io.BytesIO()
    edit(document[0])
    document.save(edited)
    return edited.getvalue()


def png_claiming(width, height):
    file = saved(IMAGE, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + file[24:29]
    return file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:]


def reason_for(file):
    with pytest.raises(InvalidCapture) as caught:
        read_scan(file)
    return caught.value.reason


FAX = BILEVEL.resize((IMAGE.width, IMAGE.height * 98 // 204))
BACK = Image.fromarray(cv2.GaussianBlur(240 - PEN[:, ::-1] // 12, None, 2))  # it shows through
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
    "PGM of 16 levels": lambda: pnm_with_maximum(15),
    "PGM of 64 levels": lambda: pnm_with_maximum(63),
    "PGM of 1,001 levels": lambda: pnm_with_maximum(1000),
    "HEIC": lambda: saved(IMAGE.convert("RGB"), "HEIF", quality=70),
    "AVIF": lambda: saved(IMAGE.convert("RGB"), "AVIF", speed=10),
    "JPEG 2000": lambda: saved(IMAGE, "JPEG2000"),
    "16-bit JPEG 2000": lambda: saved(DEEP, "JPEG2000"),
    "big-endian BigTIFF": lambda: by_tifffile(PAGE, bigtiff=True, byteorder=">"),
    "packed 12-bit TIFF": lambda: by_tifffile(DEEP >> 4, bitspersample=12),
    "signed 16-bit TIFF": lambda: by_tifffile((DEEP - 2.0**15).astype(np.int16)),
    "unsigned 32-bit TIFF": lambda: by_tifffile(DEEP.astype(np.uint32) * 65537),
    "planar 48-bit TIFF": lambda: by_tifffile(np.stack([DEEP] * 3), photometric="rgb"),
    "planar TIFF with transparency": lambda: by_tifffile(
        np.stack([0 * PEN, PEN]), planarconfig="separate", extrasamples=["assocalpha"]
    ),
    "palette TIFF": lambda: saved(IMAGE.convert("RGB").quantize(32), "TIFF"),
    "YCbCr TIFF": lambda: saved(IMAGE.convert("YCbCr"), "TIFF"),
    "JPEG in TIFF": lambda: saved(IMAGE.convert("YCbCr"), "TIFF", compression="jpeg"),
    "grey old-style JPEG in TIFF": old_jpeg_tiff,
    "light ink on a dark ground": lambda: saved(~PAGE, "PNG"),
    "white ink on a transparent ground": lambda: saved(on_nothing("RGBA", 255), "PNG"),
    "duplex TIFF": lambda: frames("TIFF", IMAGE, BACK),
    "duplex PDF, fed face down": lambda: frames("PDF", BACK, IMAGE),
    "PDF after a byte-order mark": lambda: b"\xef\xbb\xbf" + saved(IMAGE, "PDF"),
    "PDF signed in a form field": signature_field_pdf,
    "PDF with the scan in a scaled form object": lambda: drawing_pdf(
        b"0.1 0 0 0.1 0 0 cm /I Do", form_object(placed(10), 6), picture(PAGE)
    ),
    "layered PDF, whose ink is a fine mask": lambda: drawing_pdf(
        placed(), picture(np.zeros((9, 20), np.uint8), b"/Mask 6 0 R"), picture(np.array(BILEVEL))
    ),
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


@pytest.mark.parametrize("form", [form for form in FORMS if "-bit" in form or "levels" in form])
def test_every_depth_gives_the_same_greys(form):
    assert cv2.absdiff(decode(FORMS[form]()), PAGE).max() <= (9 if "levels" in form else 1)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", TURNS)
def test_an_orientation_tag_is_obeyed(kind, orientation):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    page = decode(saved(IMAGE.transpose(TURNS[orientation]), kind, exif=exif.tobytes()))
    assert cv2.absdiff(page, PAGE).mean() < 4


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_pixel_aspect_turns_with_the_page(kind):
    exif = Image.Exif()
    exif[Tag.Orientation] = 6
    sideways = FAX.convert("L").transpose(TURNS[6])
    height, width = decode(saved(sideways, kind, exif=exif, dpi=(98, 204))).shape
    assert width / height == pytest.approx(IMAGE.width / IMAGE.height, rel=0.02)


def test_a_drawn_pdf_is_rendered_at_300_dpi():
    assert decode(drawing_pdf(b"20 20 m 180 50 l S")).shape == (417, 834)


def test_a_pdf_that_needs_a_password_says_so():
    keys = b"/O<%b>/U<%b>" % (b"ab" * 32, b"cd" * 32)
    locked = b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1%b>>>>" % keys
    with pytest.raises(InvalidCapture, match="password"):
        decode(drawing_pdf(b"").removesuffix(b">>") + locked)


@pytest.mark.parametrize("height", [0, 0xFFFF])
def test_a_feeders_jpeg_with_its_height_at_the_end_is_unreadable_for_that_cause(height):
    file = saved(IMAGE, "JPEG")
    at, true_height = file.index(b"\xff\xc0") + 5, b"\xff\xdc\0\4" + IMAGE.height.to_bytes(2)
    file = file[:at] + height.to_bytes(2) + file[at + 2 : -2] + true_height + file[-2:]
    with pytest.raises(InvalidCapture, match="height only at the end") as caught:
        decode(file)
    assert caught.value.reason is Reason.UNREADABLE


def test_a_data_url_is_unreadable_for_that_cause():
    with pytest.raises(InvalidCapture, match="data URL"):
        decode(b"data:image/png;base64," + base64.b64encode(saved(IMAGE, "PNG")))


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_a_page_can_be_named(kind):
    file = frames(kind, IMAGE, Image.fromarray(signed(2)), IMAGE)
    assert likeness(read_scan(file, page=2).ink, ink_of(signed(2))) > 0.97
    with pytest.raises(InvalidCapture, match="no page 4"):
        read_scan(file, page=4)


@pytest.mark.parametrize("kind", ["TIFF", "PDF", "GIF", "WEBP", "PNG"])
def test_several_pages_or_frames_are_refused(kind):
    assert reason_for(frames(kind, IMAGE, IMAGE.rotate(180))) is Reason.SEVERAL_PAGES


@pytest.mark.parametrize("kind", ["ICO", "PCX", "TGA", "EPS"])
def test_formats_that_are_not_listed_never_reach_a_decoder(kind):
    assert reason_for(saved(IMAGE, kind)) is Reason.UNREADABLE


@pytest.mark.parametrize(
    "kind", ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "PDF", "JPEG2000", "AVIF", "HEIF"]
)
def test_half_a_file_is_unreadable(kind):
    file = saved(IMAGE, kind)
    assert reason_for(file[: len(file) // 2]) is Reason.UNREADABLE


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_was_cut_and_then_closed_is_unreadable(mode, progressive):
    file = saved(IMAGE.convert(mode), "JPEG", progressive=progressive)
    assert reason_for(file[: len(file) // 2] + b"\xff\xd9") is Reason.UNREADABLE


def test_a_jpeg_with_only_an_odd_header_is_read():
    file = saved(IMAGE, "JPEG")
    odd = file.replace(b"JFIF\0\1", b"JFIF\0\2")
    assert read_scan(odd).ink.to_bytes() == read_scan(file).ink.to_bytes()


@pytest.mark.parametrize("file", [b"", b"Dear Sir,", b"%PDF-1.7", b"P2 3 3 255 1 2"])
def test_what_is_no_image_is_unreadable(file):
    assert reason_for(file) is Reason.UNREADABLE


@pytest.mark.parametrize("size", [(7100, 7100), (10_000, 10_000), (20_000, 20_000), (1, 40_000)])
def test_too_many_pixels_are_refused_from_the_header_alone(size):
    assert reason_for(png_claiming(*size)) is Reason.TOO_LARGE


def test_a_pdf_with_too_large_an_image_is_refused():
    file = saved(IMAGE, "PDF").replace(b"/Width %d" % IMAGE.width, b"/Width 900000")
    assert reason_for(file) is Reason.TOO_LARGE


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
