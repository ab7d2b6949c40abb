#!/usr/bin/env python3
"""Scans each document of documents.txt as the attachment of a short covering note.

A document is attached as plain text or, with --libreoffice, as the file that LibreOffice writes.
The exit status is 1 if ham is flagged, phishing is not, or a document's text was not read.
"""
import argparse
import email.message
import json
import mimetypes
import pathlib
import re
import subprocess
import sys
import tempfile
import typing
from xml.sax.saxutils import escape

SIGNED_NOTE = "Hello Robin,\n\nHere is the document that we discussed.\n\nKind regards,\n{firm}"
# The default model flags some unknown senders on a bare note alone. Under such a note, ham must be
# clean only if the same message with a blank attachment is.
BARE_NOTES = ["", "Please see the attached document.", "Thanks, copy attached."]
NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in (("office", "office"), ("text", "text"), ("table", "table"),
                         ("draw", "drawing"), ("svg", "svg-compatible")))


class Document(typing.NamedTuple):
    label: str
    name: str
    sender: str
    subject: str
    text: str


def read_documents():
    content = pathlib.Path(__file__).with_name("documents.txt").read_text(encoding="utf-8")
    records = (record.split("\n", 1) for record in content.split("\n== ")[1:])
    return [Document(*header.split(" | "), text.strip()) for header, text in records]


def format_paragraphs(text):
    """Returns one ODF paragraph for each line of `text`, with its URLs as hyperlinks."""
    return "".join(
        "<text:p>" + re.sub(r"https://\S+", r'<text:a xlink:href="\g<0>">\g<0></text:a>', line) +
        "</text:p>" for line in escape(text).split("\n"))


def format_table(text):
    rows = ("".join(f"<table:table-cell>{format_paragraphs(cell)}</table:table-cell>"
                    for cell in line.split(";")) for line in text.split("\n"))
    return "<table:table>" + "".join(
        f"<table:table-row>{row}</table:table-row>" for row in rows) + "</table:table>"


def format_slides(text):
    return "".join('<draw:page><draw:frame svg:width="24cm" svg:height="12cm"><draw:text-box>' +
                   format_paragraphs(slide) + "</draw:text-box></draw:frame></draw:page>"
                   for slide in text.split("\n\n"))


def write_flat_odf(document, directory):
    """Writes `document` in the single-file XML form of ODF, and returns the path."""
    path = directory / document.name
    if path.suffix in (".xlsx", ".ods"):
        suffix, kind, content = ".fods", "spreadsheet", format_table(document.text)
    elif path.suffix in (".pptx", ".odp"):
        suffix, kind, content = ".fodp", "presentation", format_slides(document.text)
    else:
        suffix, kind, content = ".fodt", "text", format_paragraphs(document.text)
    path = path.with_name(path.stem + "-" + path.suffix[1:] + suffix)
    path.write_text(
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {NAMESPACES} '
        'xmlns:xlink="http://www.w3.org/1999/xlink" office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:body>'
        f"<office:{kind}>{content}</office:{kind}></office:body></office:document>",
        encoding="utf-8")
    return path


def convert_documents(documents, directory):
    """Returns the file name and content that LibreOffice writes for each of `documents`."""
    paths = [write_flat_odf(document, directory) for document in documents]
    suffixes = [pathlib.Path(document.name).suffix for document in documents]
    for suffix in sorted(set(suffixes)):
        subprocess.run(
            ["soffice", f"-env:UserInstallation={(directory / 'profile').as_uri()}", "--headless",
             "--convert-to", suffix[1:], "--outdir", directory,
             *(path for path, other in zip(paths, suffixes) if other == suffix)],
            check=True, stdout=subprocess.DEVNULL)
    return [(document.name, path.with_suffix(suffix).read_bytes())
            for document, path, suffix in zip(documents, paths, suffixes)]


def make_message(document, note, name, content):
    message = email.message.EmailMessage()
    message["From"] = document.sender
    message["To"] = "robin@example.org"
    message["Subject"] = document.subject
    firm = document.sender.split("@")[1].split(".")[0].replace("-", " ").title()
    message.set_content(note.format(firm=firm))
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    message.add_attachment(content, *media_type.split("/"), filename=name)
    return bytes(message)


def find_fault(document, name, result, is_note_flagged):
    """Returns what is wrong with the scan `result`, or None."""
    last_word = re.findall(r"[^\W\d]{4,}", document.text)[-1]
    if last_word not in result["text"]:
        return f'the text lacks "{last_word}"'
    if document.label == "ham" and is_note_flagged:
        return None
    if (result["verdict"] == "clean") != (document.label == "ham"):
        return f"the verdict is {result['verdict']}, with score {result['score']}"
    reasons = {reason["code"]: reason["detail"] for reason in result["reasons"]}
    if document.label == "callback" and name not in reasons.get("callback", ""):
        return "no callback reason names the attachment"
    return None


def scan_messages(program, messages, directory):
    paths = [directory / f"{index}.eml" for index in range(len(messages))]
    for path, message in zip(paths, messages):
        path.write_bytes(message)
    output = subprocess.run([program, "scan", "-c", "/dev/null", "--json", "--explain", *paths],
                            stdout=subprocess.PIPE, check=False).stdout
    return [json.loads(line) for line in output.splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libreoffice", action="store_true")
    parser.add_argument("program")
    options = parser.parse_args()
    documents = read_documents()
    with tempfile.TemporaryDirectory() as directory_name:
        directory = pathlib.Path(directory_name)
        files = (convert_documents(documents, directory) if options.libreoffice else
                 [(document.name.rsplit(".")[0] + ".txt", document.text.encode())
                  for document in documents])
        cases = [(document, note, *file) for document, file in zip(documents, files)
                 for note in (SIGNED_NOTE, *BARE_NOTES)]
        results = scan_messages(options.program, [make_message(*case) for case in cases], directory)
        controls = scan_messages(
            options.program, [make_message(*case[:2], "blank.txt", b"") for case in cases], directory)
    fault_count = 0
    for (document, note, name, _), result, control in zip(cases, results, controls, strict=True):
        is_note_flagged = note in BARE_NOTES and control["verdict"] != "clean"
        if fault := find_fault(document, name, result, is_note_flagged):
            print(f"{document.label} {name} under the note {note!r}: {fault}")
            fault_count += 1
    print(f"{len(documents)} documents in {len(cases)} messages, {fault_count} faults")
    return 1 if fault_count else 0


if __name__ == "__main__":
    sys.exit(main())
