"""The cases of reading.py for PDF pages, fonts, filters, drawings and embedded files."""
import random
import zlib

from reading import MB, PHISH_URL, make_attachment_message

LINK = b"99 0 obj<</URI(%s)>>endobj\n" % PHISH_URL
WORDS = b"BT/F 9 Tf 50 700 Td[(The)-250(min)20(utes of the meeting)]TJ ET\n"
SQUARES = b"".join(b"%d %d 3 3 re f\n" % (9 + 14 * i, 9 + 19 * i) for i in range(41))


def make_stream(number, data, entries=b"", is_compressed=True):
    if is_compressed:
        data, entries = zlib.compress(data), b"/Filter/FlateDecode" + entries
    return b"%d 0 obj<<%s/Length %d>>stream\n%s\nendstream endobj\n" % (
        number, entries, len(data), data)


def make_pages(page_count, objects, get_content_number=lambda index: 4, copies=1):
    """Returns a message with a PDF whose font /F is object 5, and whose XObject /X is object 6."""
    numbers = range(100, 100 + 2 * page_count, 2)
    head = (b"%%PDF-1.7\n1 0 obj<</Pages 2 0 R>>endobj\n2 0 obj<</MediaBox[0 0 600 800]/Resources"
            b"<</Font<</F 5 0 R>>/XObject<</X 6 0 R>>>>/Kids[%s]>>endobj\n"
            % b" ".join(b"%d 0 R" % number for number in numbers))
    pages = b"".join(b"%d 0 obj<</Type/Page/Parent 2 0 R/Contents %d 0 R>>endobj\n"
                     % (number, get_content_number(index)) for index, number in enumerate(numbers))
    pdf = head + LINK + pages + objects + b"trailer<</Root 1 0 R>>\n"
    return make_attachment_message(b"a.pdf", pdf, copies)


def make_distinct_pages(content, size):
    page_count = size // (len(content) + 130)
    streams = b"".join(make_stream(101 + 2 * index, content, is_compressed=False)
                       for index in range(page_count))
    return make_pages(page_count, streams, lambda index: 101 + 2 * index)


def make_repeated_content(unit, objects=b"", head=b""):
    """Returns a message with 40 PDFs, whose pages repeat `unit` beyond the content budget."""
    return make_pages(8, make_stream(4, head + unit * (MB // len(unit))) + objects, copies=40)


def make_object_stream(header, objects):
    return make_pages(1, make_stream(7, header + objects, b"/First %d" % len(header)), copies=20)


def make_embedded_file(data):
    return b"8 0 obj<</F(a.txt)/EF<</F 7 0 R>>>>endobj\n" + make_stream(7, data)


IMAGE = make_stream(6, b"\0", b"/Subtype/Image/Width 1/Height 1/BitsPerComponent 8")
FONT = b"5 0 obj<</Subtype/Type0/ToUnicode 7 0 R>>endobj\n"

SCALING_CASES = {
    "pdf-text": lambda size: make_distinct_pages(50 * WORDS, size),
    "pdf-drawings": lambda size: make_distinct_pages(5 * SQUARES, size),
    "pdf-embedded": lambda size: make_pages(1, make_embedded_file(random.randbytes(size))),
}

ADVERSARIAL_CASES = {
    **{f"pdf-page-{name}": lambda unit=unit: make_repeated_content(unit) for name, unit in {
        "glyphs": b"(" + b"a " * 500 + b")Tj",
        "strings": b"[" + b"(a)-900" * 500 + b"]TJ",
        "states": b"q ",
        "fonts": b"/F 1 Tf ",
        "curves": b"1 2 3 4 5 6 c " * 50 + b"9 w B ",
        "fills": b"0 0 600 800 re f " + SQUARES,
        "backdrops": b"99 99 9 9 re f(a )Tj " + b"0 0 m 600 800 l " * 5 + b"f ",
        "inline": b"BI/W 1/H 1 ID a EI ",
    }.items()},
    "pdf-page-tiles": lambda: make_repeated_content(b"/X Do ", IMAGE, b"600 0 0 800 0 0 cm "),
    "pdf-page-forms": lambda: make_repeated_content(b"/X Do ", make_stream(6, b"/X Do " * 9)),
    "pdf-page-count": lambda: make_pages(150000, make_stream(4, b"")),
    "pdf-cmap": lambda: make_pages(1, make_stream(4, WORDS) + FONT + make_stream(7, b"beginbfchar"
        + b"".join(b"<%04x><61>" % random.getrandbits(16) for _ in range(200000))), copies=20),
    "pdf-packed-objects": lambda: make_object_stream(
        b"".join(b"%d 0 " % number for number in range(200, 800000)), b"1"),
    "pdf-packed-array": lambda: make_object_stream(b"8 0 ", b"[" + b"0 " * 3 * MB + b"]"),
    "pdf-packed-nesting": lambda: make_object_stream(b"8 0 ", b"[" * 6 * MB + b"/EF"),
    "pdf-xref": lambda: make_pages(1, 2 * make_stream(1, b"\1\0\x09" * 5 * MB, b"/W[1 2 0]/Prev 9")
        + b"startxref 9\n", copies=20),
    "pdf-predictor": lambda: make_pages(8, make_stream(
        4, b" " * 2 * MB, b"/DecodeParms<</Predictor 2/BitsPerComponent 1/Columns 99>>"), copies=40),
    "pdf-filters": lambda: make_pages(8, make_stream(
        4, b"\x81" * 99, b"/Filter[" + b"/RL" * 9999 + b"]", is_compressed=False), copies=40),
    "pdf-embedded-bomb": lambda: make_pages(1, make_embedded_file(b"a " * 50 * MB), copies=40),
}
