"""What a file may hold, checked before any of it is decoded."""

from inkgate.vocabulary import MAX_FILE_BYTES, MAX_PIXELS, InvalidCapture, Reason

MAX_SIDE = 32_000  # decoders spend memory on each row, however short
MAX_PAGES = 2000  # later ones are not listed
MAX_WEBP_PIXELS = 36_000_000  # its decoder holds four colour copies, which must fit in 1 GB


def check_bytes(file: bytes) -> None:
    if not file:
        raise InvalidCapture(Reason.UNREADABLE, "The file is empty.")
    if len(file) > MAX_FILE_BYTES:
        detail = f"The file is over {MAX_FILE_BYTES >> 20} MiB. Scan at 600 dpi or less."
        raise InvalidCapture(Reason.TOO_LARGE, detail)


def check_pixels(width: int, height: int, kind: str | None = None) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise too_many_pixels()
    if kind == "WEBP" and width * height > MAX_WEBP_PIXELS:
        detail = f"A WebP may have {MAX_WEBP_PIXELS // 10**6} megapixels. Save it as PNG or JPEG."
        raise InvalidCapture(Reason.TOO_LARGE, detail)


def too_many_pixels() -> InvalidCapture:
    return InvalidCapture(
        Reason.TOO_LARGE,
        f"The image is over {MAX_PIXELS // 10**6} megapixels, or over {MAX_SIDE:,} pixels a side. "
        "Scan a smaller area, or at 600 dpi or less.",
    )


def several_pages() -> InvalidCapture:
    detail = "The file has several pages or frames. Send only the one with the signature."
    return InvalidCapture(Reason.SEVERAL_PAGES, detail)
