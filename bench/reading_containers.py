"""Cases of reading.py for Outlook .msg files, TNEF, signed data, calendars and uuencode."""
import base64
import functools
import importlib
import pathlib
import random
import struct
import sys

from reading import (MB, PHISH_URL, WORDS, encode_file, fill_pattern, make_html_part,
                     make_multipart, make_plain_part, repeat_block)

sys.path.append(str(pathlib.Path(__file__).parent.parent / "tests/features/containers"))
files = importlib.import_module("container_files")

PAGE = b"<html><a href=%s>Sign in</a>" % PHISH_URL


def attach_file(name, content, count=1):
    """Returns a message whose only link is in `content`."""
    return make_multipart([encode_file(name, content)] * count)


def make_mapi_message(size):
    """Half of `size` is an HTML body and half is a file, which precedes the phishing page."""
    return {files.HTML: fill_pattern(size // 2, b"<p>" + WORDS), "attachments": [
        {files.LONG_NAME: "a.bin", files.DATA: random.randbytes(size // 2)},
        {files.LONG_NAME: "a.html", files.DATA: PAGE}]}


def make_tnef_message(stream):
    return attach_file(b"winmail.dat", stream)


def make_signed_message(content):
    return (b"Content-Type: application/pkcs7-mime\nContent-Transfer-Encoding: base64\n\n" +
            base64.encodebytes(content))


def make_calendar(*contents):
    return attach_file(b"a.ics", b"BEGIN:VCALENDAR\n" + b"".join(
        b"ATTACH;ENCODING=BASE64:" + base64.encodebytes(content).replace(b"\n", b"\n ") + b"\n"
        for content in contents))


def make_nested_message(depth, size):
    message = {files.HTML: PAGE + b" " * size}
    for _ in range(depth):
        message = {"attachments": [{files.EMBEDDED: message}]}
    return message


def make_shared_chain_msg():
    """Returns a .msg file in which the stream of each attachment starts in one long chain."""
    content = files.make_msg({files.HTML: bytes(20 * MB),
                              "attachments": [{files.DATA: b"x" * 4100}] * 900})
    parts = content.split(struct.pack("<Q", 4100))
    return struct.pack("<IQ", 0, 4100).join([part[:-4] for part in parts[:-1]] + parts[-1:])


def make_large_message():
    return {files.PLAIN: "The minutes are attached.",
            "attachments": [{files.LONG_NAME: "a.zip", files.DATA: b"PK\3\4" + bytes(80 * MB)}]}


def make_rtf_bomb(size):
    return bytes(8) + b"LZFu" + bytes(4) + repeat_block(size, b"\xff" + b"\0\x0f" * 8)


SCALING_CASES = {
    "msg": lambda size: attach_file(b"a.msg", files.make_msg(make_mapi_message(size))),
    "tnef": lambda size: make_tnef_message(files.make_tnef(make_mapi_message(size))),
    "tnef-rtf": lambda size: make_tnef_message(files.make_tnef({files.RTF: files.compress_rtf(
        rb"{\rtf1\ansi\fromhtml1 " + PAGE + fill_pattern(size, rb"{\*\htmltag <p>}" + WORDS))})),
    "smime": lambda size: make_signed_message(
        files.make_signed_data(make_html_part(fill_pattern(size, b"<p>" + WORDS)), 1000)),
    "calendar-files": lambda size: make_calendar(random.randbytes(size * 3 // 4), PAGE),
    "uuencode-inline": lambda size: b"\n" + files.make_uuencoded(
        b"a.bin", random.randbytes(size * 3 // 4)) + files.make_uuencoded(b"a.html", PAGE),
}

ADVERSARIAL_CASES = {
    "msg-siblings": lambda: attach_file(b"a.msg", files.make_ole(
        {f"{index:031}": b"" for index in range(80000)})),
    "msg-attachments": lambda: attach_file(b"a.msg", files.make_msg(
        {"attachments": [{files.DATA: b"x"}] * 2000}), 20),
    "msg-shared-chain": lambda: attach_file(b"a.msg", make_shared_chain_msg()),
    "msg-nesting": lambda: attach_file(b"a.msg", files.make_msg(
        make_nested_message(45, 10 * MB))),
    "tnef-attachments": lambda: make_tnef_message(
        files.make_tnef({}) + repeat_block(20 * MB, files.make_attribute(2, 0x6800F, b"x"))),
    "tnef-properties": lambda: make_tnef_message(files.make_tnef({}) + files.make_attribute(
        1, 0x69003, b"\xff" * 4 + repeat_block(40 * MB, struct.pack("<2I", 0x5D020003, 1)))),
    "tnef-rtf-bomb": lambda: make_tnef_message(
        files.make_tnef({files.RTF: make_rtf_bomb(10 * MB)})),
    "tnef-large": lambda: make_tnef_message(files.make_tnef({files.PLAIN: "\u0436" * 40 * MB})),
    "tnef-nesting": lambda: make_tnef_message(functools.reduce(
        lambda inner, _: files.make_tnef({"attachments": [{files.DATA: inner}]}), range(8),
        bytes(30 * MB))),
    "smime-nesting": lambda: make_signed_message(functools.reduce(
        lambda inner, _: files.make_signed_data(b"Content-Type: application/pkcs7-mime\n\n" + inner),
        range(20), bytes(30 * MB))),
    "smime-chunks": lambda: make_signed_message(
        files.make_signed_data(b"\nx", 1).replace(b"\4\1x", b"\4\1x" * 10 * MB)),
    "calendar-many-files": lambda: make_calendar(*[b"<p>"] * 500000),
    "uuencode-files": lambda: make_plain_part(repeat_block(20 * MB, b"begin 644 a\nend\n")),
    "uuencode-unterminated": lambda: make_plain_part(
        repeat_block(20 * MB, b"begin 644 a\n" + b"\n" * 1000)),
}

HAM = {
    "msg-large": lambda: attach_file(b"a.msg", files.make_msg(make_large_message())),
    "tnef-large": lambda: make_tnef_message(files.make_tnef(make_large_message())),
    "smime-large": lambda: make_signed_message(files.make_signed_data(
        attach_file(b"a.zip", b"PK\3\4" + bytes(60 * MB)), 4096)),
    "uuencode-large": lambda: b"\n" + files.make_uuencoded(b"a.zip", b"PK\3\4" + bytes(20 * MB)),
}
