"""Cases for reading.py: images with text, and images that imitate its structure."""
import pathlib
import random
import struct
import zlib

from reading import encode_file, encode_png, make_multipart, make_plain_part

FIXTURE_DIRECTORY = pathlib.Path(__file__).parent.parent / "tests/fixtures/attachments"
SIDE = 2100


def make_message(images):
    return make_multipart([make_plain_part(b"See attached.")] +
                          [encode_file(b"a.png", image) for image in images])


def make_text_pages(size):
    page = (FIXTURE_DIRECTORY / "ocr-small-print.png").read_bytes()
    return make_message([page.ljust(size // 20, b"\0")] * 15)


def make_glyph_png(line_height, seed):
    """Returns a page with lines of random strokes, each `line_height` pixels tall."""
    generator = random.Random(seed)
    stroke_width = line_height // 6 + 1
    rows = []
    while len(rows) < SIDE:
        strokes = b"".join(generator.choice([b"\0", b"\xff"]) * stroke_width for _ in range(SIDE))
        rows += [strokes[:SIDE // 2].ljust(SIDE, b"\xff")] * line_height + [b"\xff" * SIDE] * 6
    return encode_png(struct.pack(">2I5B", SIDE, SIDE, 8, 0, 0, 0, 0),
                      zlib.compress(b"".join(b"\0" + row for row in rows[:SIDE])))


SCALING_CASES = {"ocr-pages": make_text_pages}
ADVERSARIAL_CASES = {
    "ocr-small-glyphs": lambda: make_message([make_glyph_png(7, seed) for seed in range(20)]),
    "ocr-large-glyphs": lambda: make_message([make_glyph_png(100, seed) for seed in range(20)]),
}
