#!/usr/bin/env python3
"""Measures the cost of `phishweir scan` by message size, and its verdict above each limit.

Each scan has its address space limited to 512 MB. Times are CPU seconds, the minimum of several
runs; like the peak memory, they include process startup. Each message ends in a phishing link,
and the last column reports whether that link was found.

Each file reading_*.py in this directory adds its own SCALING_CASES, LIMIT_CASES, ADVERSARIAL_CASES
and HAM, and may import this module's helpers.
"""
import argparse
import base64
import bz2
import fnmatch
import gzip
import importlib
import io
import itertools
import json
import lzma
import os
import pathlib
import random
import struct
import subprocess
import tarfile
import tempfile
import zipfile
import zlib

MB = 1000 * 1000
ADDRESS_SPACE_LIMIT = 512 << 20
PHISH_URL = b"https://lure.example/login"
ANCHOR = b'<a href="' + PHISH_URL + b'">Sign in</a>'
WORDS = b"The minutes of meeting %d are attached, with the figures that we agreed on.\n"


def fill_pattern(size, pattern):
    """Repeats `pattern` up to `size` bytes, substituting a counter for any %d."""
    if b"%d" not in pattern:
        return pattern * (size // len(pattern))
    return b"".join(pattern % i for i in range(size // len(pattern % 10000)))


def repeat_block(size, block):
    return block * max(size // len(block), 1)


def make_plain_part(body):
    return b"Content-Type: text/plain\n\n" + body + b"\n" + PHISH_URL + b"\n"


def make_html_part(body):
    return b"Content-Type: text/html\n\n" + body + ANCHOR


def make_multipart(parts, boundary=b"edge"):
    lines = b"".join(b"--%s\n%s\n" % (boundary, part) for part in parts)
    return b"Content-Type: multipart/mixed; boundary=%s\n\n%s--%s--\n" % (boundary, lines, boundary)


def encode_file(name, data):
    part = b"Content-Type: application/octet-stream; name=%s\nContent-Transfer-Encoding: base64\n\n"
    return part % name + base64.encodebytes(data)


def make_attachment_message(name, data, copies=1):
    return make_multipart([encode_file(name, data)] * copies + [make_plain_part(b"")])


def make_nested_multipart(depth, inner):
    opening = b"Content-Type: multipart/mixed; boundary=b%d-\n\n--b%d-\n"
    return b"".join(opening % (i, i) for i in range(depth)) + inner


def deflate_blocks(size, block=b"\0" * MB):
    compressor = zlib.compressobj()
    return b"".join(
        map(compressor.compress, itertools.repeat(block, size // MB))) + compressor.flush()


def encode_png(header, pixels):
    def encode_chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I",
            zlib.crc32(kind + data))

    return b"\x89PNG\r\n\x1a\n" + encode_chunk(b"IHDR", header) + encode_chunk(b"IDAT",
        pixels) + encode_chunk(b"IEND", b"")


def make_png(side):
    return encode_png(struct.pack(">2I5B", side, side, 8, 6, 0, 0, 0),
                    deflate_blocks(min(4 * side * side + MB, 200 * MB)))


def make_pdf(stream, copies):
    return b"%PDF-1.5\n" + copies * (
        b"1 0 obj<</Type/ObjStm/First 0/Filter/FlateDecode>>stream\n%s\nendstream endobj\n" % stream)


def make_zip(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as compressor:
        for name, data in members:
            compressor.writestr(name, data)
    return out.getvalue()


SCALING_CASES = {
    "text": lambda size: make_plain_part(fill_pattern(size, WORDS)),
    "html": lambda size: make_html_part(b"<style>td b{color:red}</style><table>" + fill_pattern(
        size, b'<tr><td class=a style="font-size:14px">Item <b>%d</b> &amp; more</td></tr>')),
    "html-nesting": lambda size: make_html_part(
        fill_pattern(size, b"<div>" * 5000 + b"deep" + b"</div>" * 5000)),
    "mime-nesting": lambda size: make_nested_multipart(45,
        make_plain_part(fill_pattern(size, WORDS))),
    "parts": lambda size: make_multipart(
        [make_plain_part(fill_pattern(5200, WORDS))] * (size // 5250)),
    "links": lambda size: make_html_part(b"".join(
        b'<a href="https://h%d.example/%s">x</a>' % (i, b"p" * 1000) for i in range(size // 1040))),
    "comments": lambda size: make_html_part(fill_pattern(size, b"<!-- padding %d -->")),
    "look-alikes": lambda size: make_plain_part(
        fill_pattern(size, "p\u0430ss\u200bword %d ".encode())),
    "pdf": lambda size: make_attachment_message(b"a.pdf", b"%PDF-1.4\n" + fill_pattern(
        size * 3 // 4, b"%d 0 obj<</Type/Annot/Rect[0 0 9 9]/T(note)>>endobj\n")),
}

LIMIT_CASES = {
    "ordinary-40MB": lambda: make_attachment_message(b"film.mp4", os.urandom(40 * MB)),
    "bytes": lambda: make_plain_part(fill_pattern(170 * MB, b"word " * 15 + b"\n")),
    "text-bytes": lambda: make_plain_part(fill_pattern(40 * MB, WORDS)),
    "header": lambda: fill_pattern(10 * MB, b"X-Padding: %d\n") + make_plain_part(b""),
    "address-groups": lambda: b"Reply-To: " + b"a:" * MB + b"\n" + make_plain_part(b""),
    "part-count": lambda: make_multipart([b""] * MB + [make_plain_part(b"")]),
    "mime-depth": lambda: make_nested_multipart(100000, make_plain_part(b"")),
    "html-depth": lambda: make_html_part(b"<div>" * 2 * MB),
    "style-rules": lambda: make_html_part(b"<style>" + fill_pattern(5 * MB, b".a%d b{color:red}") +
        b"</style>" +
                                b"<b>x</b>" * 500000),
    "link-count": lambda: make_html_part(
        fill_pattern(10 * MB, b'<a href="https://a.example/%d">x</a>')),
    "link-hosts": lambda: make_plain_part(fill_pattern(10 * MB, b"www.h%d.example\n")),
    "image-pixels": lambda: make_attachment_message(b"a.png", make_png(50000)),
    "total-pixels": lambda: make_attachment_message(b"a.png", make_png(2000), 300),
    "pdf-inflation": lambda: make_attachment_message(b"a.pdf",
        make_pdf(deflate_blocks(100 * MB, b"/a" * (MB // 2)), 50)),
    "zip-inflation": lambda: make_attachment_message(b"a.zip",
        make_zip([("a.html", b"<b>" * 50 * MB)]), 50),
    "zip-members": lambda: make_attachment_message(b"a.zip",
        make_zip((str(i), b"") for i in range(150000))),
}


def make_cjk_text(length):
    return "".join(chr(0x4E00 + random.randrange(20000)) for _ in range(length)).encode()


def make_words(count):
    letters = b"abcdefghijklmnopqrstuvwxyz"
    return b" ".join(bytes(random.choices(letters, k=4)) for _ in range(count))


def make_empty_deflate_blocks(size):
    """Returns raw deflate data that builds a Huffman table for each few bytes of output."""
    compressor = zlib.compressobj(wbits=-15, strategy=zlib.Z_HUFFMAN_ONLY)
    return repeat_block(size, compressor.compress(b"\0" * 64) + compressor.flush(zlib.Z_FULL_FLUSH))


def make_grey_png(width, height, row):
    return encode_png(struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0),
                    zlib.compress(b"".join(b"\0" + row(y) for y in range(height)), 1))


def make_finder_row(y):
    """Returns row `y` of an image that is tiled with QR finder patterns."""
    ring = abs(y // 2 % 16 - 3)
    tile = bytes(255 * (max(ring, abs(x // 2 - 3)) not in (0, 1, 3)) for x in range(32))
    return tile * 32


def make_jpeg(width, height, scan_count=0):
    """Returns a uniform grey JPEG: baseline, or progressive with `scan_count` empty scans."""
    def encode_segment(marker, data):
        return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data

    head = b"\xff\xd8" + encode_segment(0xDB, b"\0" + b"\1" * 64) + encode_segment(
        0xC2 if scan_count else 0xC0, struct.pack(">BHH4B", 8, height, width, 1, 1, 0x11, 0))
    head += b"".join(encode_segment(0xC4, bytes([table, 1]) + b"\0" * 16) for table in (0, 16))
    data = b"\0" * (width * height // 256 + 64)
    band = b"\1\x3f\x10" if scan_count else b"\0\x3f\0"
    return head + (encode_segment(0xDA, b"\1\1\0" + band) + data) * max(scan_count, 1) + b"\xff\xd9"


def make_pdf_stream(entries, data):
    return b"1 0 obj<<%s/Length %d>>stream\n%s\nendstream endobj\n" % (entries, len(data), data)


def make_scanned_pdf():
    entries = b"/Subtype/Image/Width 2480/Height 3508/BitsPerComponent 8/Filter/FlateDecode"
    return b"%PDF-1.4\n" + make_pdf_stream(entries, zlib.compress(b"\xff" * 2480 * 3508))


def make_7z(header):
    """Returns a 7z archive that contains only `header`, compressed with LZMA."""
    packed = lzma.compress(header, lzma.FORMAT_RAW,
        filters=[{"id": lzma.FILTER_LZMA1, "preset": 0}])
    encoded = (b"\x17\6\0\1\x09\xff" + struct.pack("<Q", len(packed)) +
               b"\0\7\x0b\1\0\1\x23\3\1\1\5\x5d\0\0\x10\0\x0c\xff" +
               struct.pack("<Q", len(header)) + b"\0\0")
    start = struct.pack("<QQI", len(packed), len(encoded), zlib.crc32(encoded))
    signature = b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<I", zlib.crc32(start))
    return signature + start + packed + encoded


def make_7z_members(count):
    """Returns a 7z archive of `count` empty files without names."""
    bitmap = b"\xff" + struct.pack("<Q", count // 8) + b"\xff" * (count // 8)
    return make_7z(b"\1\5\xff" + struct.pack("<Q", count) + b"\x0e" + bitmap + b"\x0f" + bitmap +
        b"\0\0")


def make_typed_part(headers, body):
    return b"Content-Type: " + headers + b"\n\n" + body


# Each pattern is repeated to fill an HTML document, which PLACEMENTS embeds in a message.
MARKUP = {
    "nfkc": lambda: "\ufdfa".encode(),
    "nfkc-words": lambda: "\ufdfa ".encode(),
    "marks": lambda: ("a" + "\u0301\u0316" * 200).encode(),
    "homoglyphs": lambda: "\u0430\u043e\u0435 ".encode(),
    "invisible": lambda: "\u200b".encode(),
    "cjk": lambda: make_cjk_text(50000),
    "latin-1": lambda: b"\x80",
    "controls": lambda: b"\r\0a",
    "words": lambda: make_words(200000),
    "at-signs": lambda: b"a@",
    "punctuation": lambda: b"@",
    "dots": lambda: b"a.b ",
    "schemes": lambda: b"http://a,",
    "unknown-hosts": lambda: b"www.a.b.c.d.e.f.g.h.nosuch ",
    "entities": lambda: b"&aaaaaa",
    "c1-entities": lambda: b"&#128",
    "less-than": lambda: b"<",
    "tags": lambda: b"<p>",
    "cells": lambda: b"<table><td></table>",
    "reopening": lambda: b"<b class=%s>" % (b"a " * 100) * 6 + b"<style>.a{color:red}</style>" +
    b"<html>" * 2000 + b"</b>" * 6,
    "attributes": lambda: b"<p " + b"a " * 5000 + b">",
    "colours": lambda: b"<br color=lightgoldenrodyellow bgcolor=%s>" % (b"z" * 100),
    "styles": lambda: b"".join(b"<br style=background:%s%d>" % (b"a " * 50, i) for i in range(999)),
    "selectors": lambda: b"<style>" + b"*{color:red;font-size:1px}" * 500 + b"</style>" +
    b"<br>" * 5000,
    "media": lambda: b"<style>" + b"@media all{" * 8 + b"a{b:c}" * 1000 + b"}" * 8 + b"</style>",
    "conditional": lambda: b"<!--[if mso]>" + b"<p>//" * 100 + b"-->",
    "script": lambda: b"<script>location<!--" + b"'http://a'" * 1000 + b"</script>",
    "idn-hosts": lambda: b"".join(b"<a href=//%s.example>x</a>" % make_cjk_text(250)
        for _ in range(3000)),
    "idn-text": lambda: b"".join(b"http://%s.example " % make_cjk_text(900) for _ in range(100)),
    "idn-labels": lambda: b"".join(
        b"<a href=//%s.example>x</a>" % b".".join(make_cjk_text(15) for _ in range(16))
        for _ in range(3000)),
    "idn-carried": lambda: b"<a href=https://a.example/?url=https://%s.example>x</a>" % b".".join(
        make_cjk_text(250) for _ in range(4)),
    "host-marks": lambda: b"<a href=//a%s.example>x</a>" % ("\u0301\u0316" * 50000).encode(),
    "host-labels": lambda: fill_pattern(MB, b"<a href=//" + b"ab." * 300 + b"h%d.example>x</a>"),
    "base": lambda: b"<base href=https://%s.example/%s>" % (b"a." * 400, b"p/" * 1000) +
    fill_pattern(
        MB, b"<a href=%d>x</a>"),
    "long-links": lambda: fill_pattern(8 * MB, b"<a href=https://a.example/%d/" + b"a/" * 2000 +
        b">x</a>"),
    "escapes": lambda: b"<a href=https://a.example/?url=" + b"%25" * 100000 + b">x</a>",
    "wrappers": lambda: fill_pattern(MB, b"<a href=" + b"https://a.example/?url=" * 30 +
        b"%d>x</a>"),
    "link-text": lambda: fill_pattern(MB, b"<a href=//a.example/%d>" + "\ufdfa".encode() * 300 +
        b"</a>"),
    "mailto": lambda: b"<a href=mailto:" + b"a," * 1000 + b">",
    "data-pages": lambda: b"<a href='data:text/html," + b"<p>" * 100 + b"'>",
    "data-images": lambda: fill_pattern(MB, b"<img src=data:image/png;base64," + base64.b64encode(
        make_grey_png(1000, 1000, lambda y: b"\xff" * 1000)) + b"%d>"),
}
PLACEMENTS = {
    "body": lambda unit: make_html_part(repeat_block(30 * MB, unit) + b" "),
    "parts": lambda unit: make_multipart(
        [make_typed_part(b"text/html", repeat_block(MB // 4, unit)[:MB // 4])] * 400 +
                                [make_plain_part(b"")]),
    "attached": lambda unit: make_attachment_message(b"a.html", b"<html>" +
        repeat_block(8 * MB, unit), 4),
    "zipped": lambda unit: make_attachment_message(b"a.zip", make_zip(
        (f"{i}.html", (b"<html>" + repeat_block(MB, unit))[:MB]) for i in range(4)), 20),
}
PDF_HEAD = b"%PDF-1.5\n"
ADVERSARIAL_CASES = {
    "header-lines": lambda: repeat_block(110 * MB, b"a:\n") + make_plain_part(b""),
    "header-folds": lambda: b"To: a" + repeat_block(110 * MB, b"\n ") + b"b\n" +
    make_plain_part(b""),
    "header-parts": lambda: make_multipart([repeat_block(MB // 5, b"a:\n") + b"\nx"] * 500 +
        [make_plain_part(b"")]),
    "header-junk": lambda: repeat_block(110 * MB, b"x\n") + make_plain_part(b""),
    "header-nfkc": lambda: b"".join(name + "\ufdfa".encode() * 20000 + b" <a@b.example>\n"
        for name in (
        b"Subject: ", b"From: ", b"Reply-To: ", b"List-Id: ")) + make_plain_part(b""),
    "header-parameters": lambda: make_multipart(
        [make_typed_part(b"a/b" + fill_pattern(8000, b";n*%d=\x80"), b"x" * 30)] * 4000 +
        [make_plain_part(b"")]),
    "header-charsets": lambda: make_multipart(
        [make_typed_part(b"message/rfc822", b"Subject: " + repeat_block(
        8000, b"=?big5?q?a?==?sjis?q?a?=") + b"\n\nx")] * 2000 + [make_plain_part(b"")]),
    "hyphens": lambda: make_multipart(
        [make_typed_part(b"a/b", repeat_block(110 * MB, b"-\n")), make_plain_part(b"")]),
    "delimiters": lambda: make_multipart(
        [make_typed_part(b"a/b", repeat_block(110 * MB, b"--x\n")), make_plain_part(b"")]),
    "nested-size": lambda: make_nested_multipart(45,
        make_plain_part(repeat_block(110 * MB, b"a-\n"))),
    "nested-blanks": lambda: make_nested_multipart(45, make_plain_part(b" " * 110 * MB)).replace(
        b"mixed", b"alternative"),
    "empty-parts": lambda: make_multipart([b""] * 14 * MB + [make_plain_part(b"")]),
    "attachment-count": lambda: make_multipart([make_typed_part(b"a/b", b"x" * 30)] * MB +
        [make_plain_part(b"")]),
    **{name: lambda name=name, unit=unit: make_multipart([make_typed_part(
        b"text/html; name=a\nContent-Transfer-Encoding: " + name.encode(),
        b"begin 644 a\n" + repeat_block(110 * MB, unit)), make_plain_part(b"")])
       for name, unit in (("base64", b"QQ="), ("quoted-printable", b"=x"), ("uuencode", b"M\n"))},
    **{f"charset-{name}": lambda name=name, unit=unit: make_typed_part(
        b"text/plain; charset=" + name.encode(), repeat_block(30 * MB, unit) + b"\n" + PHISH_URL)
       for name, unit in (("gb18030", b"\x81\x30"), ("iso-2022-jp", b"\x1b$B!!\x1b(B"),
           ("utf-7", b"+/fo-"),
                          ("tis-620", b"\xa1"))},
    "calendar": lambda: make_attachment_message(b"a.ics", b"BEGIN:VCALENDAR\n" +
        repeat_block(80 * MB, b"x:\n")),
    "listings": lambda: make_multipart([make_typed_part(b"text/csv",
        repeat_block(MB, b"www.a.b "))] * 110 + [make_plain_part(b"")]),
    **{f"pdf-{name}": lambda unit=unit: make_attachment_message(b"a.pdf", PDF_HEAD + b"1 0 obj" +
        repeat_block(20 * MB, unit), 4)
       for name, unit in (("brackets", b"["), ("obj", b"obj"), ("strings", b"(h)"),
           ("objects", b"1 0 obj "),
                          ("streams", b"1 0 obj<<>>stream\n"), ("names", b"/#41"),
                          ("keys", b"/Encrypt 1"))},
    "pdf-blocks": lambda: make_attachment_message(b"a.pdf",
        make_pdf(b"\x78\x01" + make_empty_deflate_blocks(MB // 8), 600)),
    "pdf-contents": lambda: make_attachment_message(b"a.pdf", PDF_HEAD + make_pdf_stream(
        b"/Filter/FlateDecode", zlib.compress(repeat_block(MB, b"BI ID EI "))) * 4, 1500),
    "png-blocks": lambda: make_attachment_message(b"a.png", encode_png(
        struct.pack(">2I5B", 2000, 2000, 8, 6, 0, 0, 0), b"\x78\x01" +
        make_empty_deflate_blocks(4 * MB)), 20),
    "png-noise": lambda: make_attachment_message(b"a.png",
        make_grey_png(1000, 1000, lambda y: random.randbytes(1000)), 80),
    "png-stripes": lambda: make_attachment_message(b"a.png", make_grey_png(
        1000, 1000, lambda y: b"\0\xff\0\0\0\xff\0\xff" * 125), 500),
    "png-finders": lambda: make_attachment_message(b"a.png",
        make_grey_png(1024, 128, make_finder_row), 1500),
    "png-16-bit": lambda: make_attachment_message(b"a.png", encode_png(
        struct.pack(">2I5B", 2000, 2000, 16, 6, 0, 0, 1), deflate_blocks(33 * MB, b"\4" * MB)),
        100),
    "jpeg-scans": lambda: make_attachment_message(b"a.jpg", make_jpeg(8000, 8000, 23), 12),
    "jpeg-size": lambda: make_attachment_message(b"a.jpg", make_jpeg(30000, 30000)[:999], 100),
    "gzip-layers": lambda: make_attachment_message(b"a.html.gz", gzip.compress(gzip.compress(
        gzip.compress(b"")[:10] + repeat_block(400 * MB, b"\0\0\0\xff\xff"), 1)), 100),
    "bzip2": lambda: make_attachment_message(b"a.html.bz2",
        bz2.compress(repeat_block(3 * MB, random.randbytes(20000))), 400),
    "xz": lambda: make_attachment_message(b"a.html.xz", lzma.compress(b" " * 30 * MB, preset=1),
        1500),
    "bzip2-names": lambda: make_attachment_message(b"a.tar.bz2", bz2.compress(
        tarfile.TarInfo("a" * MB).tobuf(tarfile.GNU_FORMAT) * 20) * 100, 20),
    "7z-header": lambda: make_attachment_message(b"a.7z",
        make_7z(b"\1\5\1" + b"\x19\0" * 8 * MB + b"\0\0"), 2),
    "7z-members": lambda: make_attachment_message(b"a.7z", make_7z_members(4 * MB), 30),
    "zip-names": lambda: make_attachment_message(b"a.zip",
        make_zip(("\ufdfa" * 9000 + str(i), b"") for i in range(99)), 15),
    "zip-directories": lambda: make_attachment_message(b"a.zip",
        make_zip((str(i), b"") for i in range(90000)), 9),
    "combined": lambda: make_multipart(
        [encode_file(b"a.png", make_png(2000))] * 100 +
        [encode_file(b"a.pdf", make_scanned_pdf())] * 50 +
        [encode_file(b"a.html", make_words(300000) + repeat_block(8 * MB, b"<p>")),
            encode_file(b"a", b"x" * 50 * MB),
         make_html_part(make_words(300000) + fill_pattern(MB // 3, b"<a href=//h%d.example>x</a>") +
             repeat_block(9 * MB, b"<p>"))]),
}

# Large ham messages, whose verdict must be clean.
HAM = {
    "scans": lambda: make_attachment_message(b"a.pdf", make_scanned_pdf(), 90),
    "screenshots": lambda: make_attachment_message(b"a.png",
        make_grey_png(3840, 2160, lambda y: b"\xee" * 3840), 9),
    "photos": lambda: make_attachment_message(b"a.jpg", make_jpeg(4000, 3000) + b"\0" * 350000,
        200),
    "108-megapixels": lambda: make_attachment_message(b"a.jpg", make_jpeg(12000, 9000)),
    "panorama": lambda: make_attachment_message(b"a.png",
        make_grey_png(30000, 4000, lambda y: b"\xee" * 30000)),
    "zipped-log": lambda: make_attachment_message(b"a.zip",
        make_zip([("a.log", repeat_block(300 * MB, WORDS))])),
    "zipped-report": lambda: make_attachment_message(b"a.zip",
        make_zip([("a.html", b"<html><table>" + repeat_block(
        12 * MB, b"<tr><td class=name>%s<td class=status>passed</tr>\n" % (WORDS % 1)))])),
    "gzipped-logs": lambda: make_attachment_message(b"a.csv.gz",
        gzip.compress(repeat_block(60 * MB, WORDS), 1), 30),
    "pdfs": lambda: make_attachment_message(b"a.pdf", PDF_HEAD +
        9 * make_pdf_stream(b"/Filter/FlateDecode", zlib.compress(
        fill_pattern(MB // 5, b"BT (Line %d) Tj ET\n"))) +
        make_pdf_stream(b"/Length1 1", os.urandom(MB // 2)), 100),
    "forwarded-photos": lambda: make_multipart([encode_file(b"a.eml", make_attachment_message(
        b"a.jpg", make_jpeg(4000, 3000) + b"\0" * 4 * MB, 14)), make_plain_part(b"")], b"outer"),
    "html-report": lambda: SCALING_CASES["html"](16 * MB),
    "html-screenshots": lambda: make_html_part(
        b"".join(b'<img src="data:image/png;base64,%s">' % base64.b64encode(
        make_grey_png(1000, 1000, lambda y: random.randbytes(1000))) for _ in range(20))),
    "log-body": lambda: make_plain_part(
        fill_pattern(25 * MB, b"12:00:01 cron[%d]: job backup.sh ended with status 0.\n")),
    "russian-body": lambda: make_plain_part(
        repeat_block(10 * MB, WORDS + "\u043f\u043b\u0430\u043d ".encode() * 40)),
}


def measure_scan(program, message, run_count):
    """Returns CPU seconds, peak megabytes, the verdict, and whether PHISH_URL was found."""
    with tempfile.NamedTemporaryFile() as mail, tempfile.NamedTemporaryFile("r") as usage:
        mail.write(b"From: ann@example.com\nSubject: Minutes\n" + message)
        mail.flush()
        runs = []
        for _ in range(run_count):
            process = subprocess.run(
                ["time", "-qf", "%U %S %M", "-o", usage.name, "prlimit",
                    f"--as={ADDRESS_SPACE_LIMIT}", "--cpu=20",
                 program, "scan", "--json", mail.name], stdout=subprocess.PIPE, check=False)
            user, system, peak = map(float, pathlib.Path(usage.name).read_text().split())
            runs.append((user + system, peak / 1024))
    result = json.loads(process.stdout or '{"verdict": "FAILED", "links": []}')
    return *min(runs), result["verdict"], any(x["host"] == "lure.example" for x in result["links"])


def list_cases(tables):
    """Returns (name, size label, message factory) for the case tables in the dictionary `tables`."""
    cases = [(name, f"{size} MB", lambda make=make, size=size: make(size * MB))
             for name, make in tables.get("SCALING_CASES", {}).items() for size in (1, 10)]
    for table, prefix in (("LIMIT_CASES", ""), ("ADVERSARIAL_CASES", "hostile/"), ("HAM", "ham/")):
        cases += [(prefix + name, "", make) for name, make in tables.get(table, {}).items()]
    return cases


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("program")
    parser.add_argument("patterns", nargs="*", default=["*"])
    options = parser.parse_args()
    cases = [("empty", "", lambda: make_plain_part(b""))]
    cases += list_cases(globals())
    cases += [(f"{placement}/{name}", "", lambda make=make, embed=embed: embed(make()))
              for name, make in MARKUP.items() for placement, embed in PLACEMENTS.items()]
    for path in sorted(pathlib.Path(__file__).parent.glob("reading_*.py")):
        cases += list_cases(vars(importlib.import_module(path.stem)))
    for name, size, make in cases:
        if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
            random.seed(1)
            seconds, peak, verdict, found = measure_scan(options.program, make(), options.runs)
            print(f"{name:26} {size:>5} {seconds:5.2f} s {peak:4.0f} MB  {verdict:9}",
                  "found" if found else "lost", flush=True)


if __name__ == "__main__":
    main()
