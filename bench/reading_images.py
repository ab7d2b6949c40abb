"""The cases of reading.py for WebP, BMP, and QR codes in markup, characters or adjacent images.

Needs qrencode and cwebp. Each scaling case ends in a QR code, which holds its only link.
"""
import base64
import math
import random
import struct
import subprocess

from reading import (MB, PHISH_URL, encode_file, fill_pattern, make_attachment_message,
                     make_html_part, make_multipart, make_plain_part)

HTML = b"Content-Type: text/html; charset=utf-8\n\n"
BLOCK = "\u2588".encode()


def get_modules():
    """Returns the rows of the QR code for PHISH_URL, with 1 for a dark module."""
    text = subprocess.check_output(["qrencode", "-t", "ASCII", PHISH_URL])
    return [[int(c == ord("#")) for c in line[::2]] for line in text.splitlines()]


def draw_modules(rows, light, dark, row_end):
    return b"".join(b"".join((light, dark)[module] for module in row) + row_end for row in rows)


def draw_table(rows):
    return b"<table><tr>" + draw_modules(rows, b"<td></td>", b"<td bgcolor=black></td>", b"<tr>")


def make_noise(row_count, column_count=100):
    return [[random.getrandbits(1) for _ in range(column_count)] for _ in range(row_count)]


def make_stripes(row_count):
    return [[0, 1] * 50] * row_count


def make_gray_rows(side):
    """Returns the rows of a square of light noise with the QR code in its upper left corner."""
    light_levels = bytes(224 + i % 32 for i in range(256))
    code = [draw_modules([row], b"\xff" * 6, b"\0" * 6, b"") for row in get_modules() for _ in range(6)]
    code += [b""] * (side - len(code))
    return [row + random.randbytes(side - len(row)).translate(light_levels) for row in code]


def encode_bmp(width, height, bit_count, pixels, compression=0):
    palette = b"".join(bytes([i, i, i, 0]) for i in range(256))
    return struct.pack("<2s4I2i2HI20x", b"BM", 0, 0, 54 + len(palette), 40, width, -height, 1,
                       bit_count, compression) + palette + pixels


def make_bmp(side):
    pixels = bytearray(3 * side * side)
    pixels[0::3] = pixels[1::3] = pixels[2::3] = b"".join(make_gray_rows(side))
    return encode_bmp(side, side, 24, pixels)


def encode_webp(side, pixels, *options):
    return subprocess.check_output(["cwebp", "-quiet", *options, "-o", "-", "--", "-"],
                                   input=b"P5\n%d %d\n255\n" % (side, side) + pixels)


def make_webp_message(size, *options):
    """Returns a message of about `size` bytes with copies of a WebP image of 0.5 MB or less."""
    image = encode_webp(800, b"".join(make_gray_rows(800)), *options)
    part = encode_file(b"a.webp", image)
    return make_multipart([part] * (size // len(part)))


def make_split_message(size):
    side = math.isqrt(size * 3 // 4) // 16 * 16
    rows = make_gray_rows(side)
    limits = [0, 50, 100, 150, 300, side]
    pieces = [rows[start:end] for start, end in zip(limits, limits[1:])]
    page = HTML + b"".join(b"<img src=cid:%d><br>" % i for i in range(len(pieces)))
    return make_multipart([page] + [
        b"Content-ID: <%d>\n" % i + encode_file(b"a.bmp", encode_bmp(side, len(piece), 8, b"".join(piece)))
        for i, piece in enumerate(pieces)])


def make_tile_message(count, side):
    tiles = (encode_bmp(side, side, 1, random.randbytes(side * side // 8)) for _ in range(count))
    white_entry = b"\xff\xff\xff\0"
    return make_html_part(b"".join(
        b"<img src='data:;base64,%s'>" % base64.b64encode(tile[:54] + white_entry + tile[58:])
        for tile in tiles))


def draw_blocks(rows):
    return draw_modules(rows, b" ", BLOCK, b"\n")


SCALING_CASES = {
    "qr-bmp": lambda size: encode_file(b"a.bmp", make_bmp(math.isqrt(size // 4) // 4 * 4)),
    "qr-webp-lossy": lambda size: make_webp_message(size, "-q", "100"),
    "qr-webp-lossless": lambda size: make_webp_message(size, "-lossless", "-z", "1"),
    "qr-table": lambda size: HTML + draw_table(make_stripes(size // 1600))
    + b"</table>" + draw_table(get_modules()),
    "qr-blocks": lambda size: b"Content-Type: text/plain\n\n" + fill_pattern(
        size, BLOCK * 10 + b" 50 percent of job %d are complete, and no error was reported\n")
    + b"Scan\n" + draw_blocks(get_modules()),
    "qr-split": make_split_message,
}

ADVERSARIAL_CASES = {
    "qr-cell-noise": lambda: make_html_part(draw_table(make_noise(6000))),
    "qr-block-noise": lambda: make_plain_part(draw_blocks(make_noise(50000))),
    "qr-many-tables": lambda: make_html_part(draw_table(get_modules()) * 700),
    "qr-many-block-codes": lambda: make_plain_part(draw_blocks(get_modules()) * 5000),
    "qr-wide-cells": lambda: make_html_part(b"<table>" + fill_pattern(
        10 * MB, b"<tr>" + b"<td><td bgcolor=0>" * 6 + b"<td colspan=999>")),
    "qr-spanned-cells": lambda: make_html_part(
        b"<table><td colspan=999 rowspan=65535>" + fill_pattern(10 * MB, b"<tr><td rowspan=9999 colspan=999>")),
    "qr-many-tiles": lambda: make_tile_message(4000, 32),
    "qr-large-tiles": lambda: make_tile_message(64, 1024),
    "bmp-empty-rle": lambda: make_attachment_message(
        b"a.bmp", encode_bmp(6000, 6000, 8, b"\0\0" * 6000, 1), 400),
    "bmp-32-bit": lambda: make_attachment_message(
        b"a.bmp", encode_bmp(1600, 1600, 32, random.randbytes(4 * 1600 * 1600)), 6),
    "webp-blank": lambda: make_attachment_message(
        b"a.webp", encode_webp(5000, bytes(5000 * 5000), "-lossless", "-z", "0"), 100),
}
