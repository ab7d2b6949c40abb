"""The cases of reading.py for OOXML, OpenDocument and RTF.

The size of a scaling case is that of the file, which inflates to several times as much XML.
"""
import io
import random
import zipfile

from reading import MB, PHISH_URL, make_attachment_message

RELATIONSHIPS = (b'<Relationships><Relationship Id="a" Type="hyperlink" TargetMode="External" '
                 b'Target="' + PHISH_URL + b'"/></Relationships>')
ODF_LINK = b'<text:p><text:a xlink:href="' + PHISH_URL + b'">Sign in</text:a></text:p>'
RTF_LINK = rb'{\field{\*\fldinst HYPERLINK "' + PHISH_URL + rb'"}{\fldrslt Sign in}}'


def make_sentences(size, template):
    """Returns `template` filled with random words that deflate to about `size` bytes."""
    return b"".join(template % random.randbytes(60).hex(" ", 4).encode() for _ in range(size // 74))


def make_package(name, members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as package:
        for member_name, data in members.items():
            package.writestr(member_name, data)
    return make_attachment_message(name, output.getvalue())


def make_docx(body, members=None):
    return make_package(b"a.docx", {
        "word/document.xml": b"<w:document>" + body + b"</w:document>", **(members or {}),
        "word/_rels/document.xml.rels": RELATIONSHIPS})


def make_xlsx(rows, strings=b""):
    return make_package(b"a.xlsx", {
        "xl/sheet.xml": b"<worksheet>" + rows + b"</worksheet>",
        "xl/sharedStrings.xml": b"<sst>" + strings + b"</sst>",
        "xl/_rels/sheet.xml.rels": RELATIONSHIPS})


def make_pptx(size):
    shape = b'<p:sp><p:txBody><a:p><a:r><a:rPr sz="1800"/><a:t>%s</a:t></a:r></a:p></p:txBody></p:sp>'
    slides = {f"ppt/slide{index}.xml": b"<p:sld>" + make_sentences(20000, shape) + b"</p:sld>"
              for index in range(size // 20000)}
    return make_package(b"a.pptx", {**slides, "ppt/_rels/slide0.xml.rels": RELATIONSHIPS})


def make_odt(body):
    return make_package(b"a.odt", {
        "content.xml": b"<office:document-content>" + body + ODF_LINK +
                       b"</office:document-content>"})


def make_rtf(body):
    return make_attachment_message(b"a.rtf", rb"{\rtf1 " + body + RTF_LINK + b"}")


def repeat_to_size(size, block):
    return block * (size // len(block))


SCALING_CASES = {
    "office-docx": lambda size: make_docx(
        make_sentences(size, b'<w:p><w:r><w:rPr><w:sz w:val="22"/></w:rPr><w:t>%s</w:t></w:r></w:p>')),
    "office-xlsx": lambda size: make_xlsx(
        make_sentences(size, b'<row><c t="inlineStr" s="1"><is><t>%s</t></is></c></row>')),
    "office-pptx": make_pptx,
    "office-odt": lambda size: make_odt(make_sentences(size, b"<text:p>%s</text:p>")),
    "office-rtf": lambda size: make_rtf(repeat_to_size(
        size, rb"\pard\plain{\fs22 The minutes of the meeting are attached to the caf\'e9 menu.}\par ")),
    "office-rtf-picture": lambda size: make_rtf(
        rb"{\pict " + random.randbytes(size // 2).hex("\n", 64).encode() + b"}"),
}

ADVERSARIAL_CASES = {
    "office-bomb": lambda: make_docx(b" " * (500 * MB)),
    "office-elements": lambda: make_docx(b"<a/>" * (8 * MB)),
    "office-names": lambda: make_docx(b"".join(b"<a%x/>" % index for index in range(3 * MB))),
    "office-attributes": lambda: make_docx(
        b"<a " + b"".join(b'a%x="" ' % index for index in range(2 * MB)) + b"/>"),
    "office-depth": lambda: make_docx(b"<a>" * (8 * MB)),
    "office-fields": lambda: make_docx(b'<w:fldSimple w:instr="HYPERLINK http://a.example"/>' * MB),
    "office-parts": lambda: make_docx(b"", {f"{index}.xml": b"<hdr/>" for index in range(60000)}),
    "office-shared-string": lambda: make_xlsx(
        b'<c t="s"><v>0</v></c>' * MB, b"<si><t>" + b"word " * MB + b"</t></si>"),
    "office-formulas": lambda: make_xlsx(
        b'<c r="A1"><v>' + b"a" * 9000 + b"</v></c>" + b"<c><f>HYPERLINK(A1)</f></c>" * MB),
    "office-columns": lambda: make_xlsx(b'<col min="1" max="16384" hidden="1"/>' * MB),
    "office-odt-padding": lambda: make_odt(b" " * (10 * MB)),
    "office-odt-links": lambda: make_odt(
        b'<text:a xlink:href="http://a.example">' * 4000 + b" " * (5 * MB) + b"</text:a>" * 4000),
    "office-rtf-groups": lambda: make_rtf(b"{" * (5 * MB) + b"}" * (5 * MB)),
    "office-rtf-fields": lambda: make_rtf(rb"{\field}" * MB),
    "office-rtf-charsets": lambda: make_rtf(rb"\ansicpg932 " + rb"\'83\'58\f1" * MB),
    "office-rtf-pictures": lambda: make_rtf(rb"{\pict 89504e470d0a}" * (MB // 2)),
}
