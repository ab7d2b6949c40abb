"""Checks what `phishweir scan` extracts from each container format."""
import base64
import json
import os
import struct
import subprocess
import unittest

from container_files import (
    DATA, EMBEDDED, HEADERS, HTML, INTERNET_CODE_PAGE, LOCALE, LONG_NAME, MEDIA_TYPE,
    MESSAGE_CODE_PAGE, PLAIN, RTF, SUBJECT, compress_rtf, make_attribute, make_msg, make_ole,
    make_signed_data, make_tnef, make_uuencoded)

HEAD = b"From: Ann <ann@example.net>\r\nTo: bob@example.org\r\nSubject: Notice\r\n"
PAGE = b"<html><p>Sign in<form action=https://page.example/><input type=password></form>"
ENTITY = b"Content-Type: text/html\r\n\r\n<p>Please <a href=https://body.example/>sign in</a>"
PKCS7 = b"application/pkcs7-mime"


def run_scan(content):
    return subprocess.run(
        [os.environ["BUILD_DIR"] + "/phishweir", "scan", "-c", "/dev/null", "--json", "--explain",
         "-"], input=content, capture_output=True, check=False)


def scan_message(content):
    process = run_scan(content)
    assert process.returncode in (0, 1) and not process.stderr, process.stderr
    result = json.loads(process.stdout)
    result["hosts"] = sorted({link["host"] for link in result["links"]})
    result["names"] = [attachment["name"] for attachment in result["attachments"]]
    result["text"] = " ".join(result["text"].split())
    return result


def make_part(content, name, media_type=b"application/octet-stream"):
    return (b"Content-Type: %s; name=%s\nContent-Transfer-Encoding: base64\n\n" % (media_type, name)
            + base64.encodebytes(content))


def scan_attachment(*arguments):
    return scan_message(HEAD + b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHello.\n--b\n" +
                        make_part(*arguments) + b"--b--\n")


def scan_mapi_message(message):
    """Returns the results for `message` as a .msg file of each sector size, and as TNEF."""
    return [scan_attachment(make_msg(message), b"a.msg"),
            scan_attachment(make_msg(message, 4096), b"a.msg"),
            scan_attachment(make_tnef(message), b"winmail.dat", b"application/ms-tnef")]


class MapiTest(unittest.TestCase):
    def assert_content(self, message, text, hosts):
        for result in scan_mapi_message(message):
            self.assertEqual((result["text"], result["hosts"]), ("Hello. " + text, hosts))

    def test_plain_bodies_are_converted_from_their_charset(self):
        self.assert_content({PLAIN: "пароль"}, "пароль", [])
        self.assert_content({PLAIN: "安全"}, "安全", [])
        for code_page, text in (1251, "пароль"), (932, "パスワード"), (1252, "sécurité"):
            self.assert_content(
                {MESSAGE_CODE_PAGE: code_page, 0x1000001E: text.encode(f"cp{code_page}")}, text, [])

    def test_html_is_displayed_and_other_bodies_add_links(self):
        html = "<a href=https://html.example/>пароль</a>"
        for body in {HTML: html.encode("koi8-r"), INTERNET_CODE_PAGE: 20866}, {0x1013001F: html}:
            self.assert_content({PLAIN: "See www.plain.example", **body}, "пароль",
                                ["html.example", "www.plain.example"])

    def test_html_is_extracted_from_rtf(self):
        rtf = (rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\*\htmltag84 <a href=https://rtf.example/>}"
               rb"\htmlrtf Not HTML\htmlrtf0 Caf\'e9{\*\htmltag92 </a>}" + b"\r\n" * 3000 + b"}")
        uncompressed = struct.pack("<2I4sI", len(rtf) + 12, len(rtf), b"MELA", 0) + rtf
        for body in compress_rtf(rtf), uncompressed:
            self.assert_content({PLAIN: "Other", RTF: body}, "Café", ["rtf.example"])

    def test_compressed_rtf_example_of_the_specification(self):
        rtf = bytes.fromhex("2d0000002b0000004c5a4675f1c5c7a703000a007263706731323542320af32068656c"
                            "090020627705b06c647d0a800fa0")
        self.assert_content({RTF: rtf}, "hello world", [])

    def test_text_file_without_a_media_type_is_read(self):
        attachment = {LONG_NAME: "a.txt", DATA: b"See https://text.example/"}
        for result in scan_mapi_message({"attachments": [attachment]}):
            self.assertEqual(result["hosts"], ["text.example"])

    def test_native_rtf_is_read_as_a_document(self):
        rtf = compress_rtf(
            rb'{\rtf1\ansi{\field{\*\fldinst HYPERLINK "https://rtf.example/"}{\fldrslt Open}}}')
        self.assert_content({PLAIN: "Other", RTF: rtf}, "Other Open", ["rtf.example"])
        for result in scan_mapi_message({RTF: rtf}):
            self.assertEqual(result["hosts"], ["rtf.example"])

    def test_attachments_have_their_long_names_at_every_depth(self):
        inner = {SUBJECT: "Inner", PLAIN: "www.inner.example",
                 "attachments": [{LONG_NAME: 'Über "März".pdf.html', DATA: PAGE + b" " * 5000}]}
        message = {"attachments": [{LONG_NAME: "b.exe", DATA: b"x"}, {EMBEDDED: inner}]}
        for result in scan_mapi_message(message):
            self.assertEqual(result["hosts"], ["page.example", "www.inner.example"])
            self.assertEqual(result["names"][1:], ["b.exe", "", 'Über "März".pdf.html'])
            self.assertIn("disguised", result["attachments"][-1]["traits"])

    def test_tnef_attributes_suffice(self):
        stream = make_tnef({}, 1251) + b"".join([
            make_attribute(1, 0x2800C, "пароль\0".encode("cp1251")),
            make_attribute(2, 0x18010, b"A.HTM\0"), make_attribute(2, 0x6800F, PAGE),
            make_attribute(2, 0x6800F, b"x"), make_attribute(2, 0x18010, b"B.EXE\0")])
        result = scan_attachment(stream, b"ATT00001.bin")
        self.assertEqual(result["text"], "Hello. пароль Sign in")
        self.assertEqual(result["names"], ["ATT00001.bin", "A.HTM", "B.EXE"])

    def test_truncated_tnef_is_read_in_part(self):
        stream = make_tnef({PLAIN: "https://body.example/ " + "text " * 100})
        self.assertEqual(scan_attachment(stream[:-300], b"winmail.dat")["hosts"], ["body.example"])

    def test_damaged_files_do_not_affect_the_verdict(self):
        content = make_msg({PLAIN: "Minutes"})
        short_chain = content.replace(struct.pack("<IQ", 0, 14), struct.pack("<IQ", 0, 4000))
        for damaged in content[:8], content[:700], content[:-512] + b"\1" * 512, short_chain:
            result = scan_attachment(damaged, b"a.msg")
            self.assertEqual((result["verdict"], result["text"]), ("clean", "Hello."))

    def test_msg_is_recognised_without_its_extension(self):
        self.assertEqual(scan_attachment(make_msg({PLAIN: "Hi"}), b"a.bin")["text"], "Hello. Hi")

    def test_oversized_directory_does_not_affect_the_verdict(self):
        content = make_ole({f"__substg1.0_{index:08X}": b"" for index in range(40000)})
        self.assertNotIn("limit", [reason["code"]
                                   for reason in scan_attachment(content, b"a.msg")["reasons"]])


class MsgInputTest(unittest.TestCase):
    def assert_same_result(self, message, original):
        actual, expected = scan_message(make_msg(message)), scan_message(original)
        for key in "score", "text", "links", "from", "from_name", "subject", "signals":
            self.assertEqual(actual[key], expected[key], key)

    def test_transport_headers_give_the_original_score(self):
        head = HEAD + b"Reply-To: other@example.com,\r\n\tmore@example.com\r\n"
        headers = ("Microsoft Mail Internet Headers Version 2.0\r\n" + head.decode() +
                   "Content-Type: multipart/mixed;\r\n boundary=old\r\n\r\n--old\r\nFrom: x\r\n")
        self.assert_same_result({HEADERS: headers, HTML: ENTITY.split(b"\r\n")[-1]}, head + ENTITY)

    def test_properties_replace_missing_headers(self):
        self.assert_same_result({
            SUBJECT: "Notice", PLAIN: "Hello.", 0x0C1A001F: "Ann", 0x5D01001F: "ann@example.net",
            0x0C1F001F: "/O=EXAMPLE/CN=RECIPIENTS/CN=ANN@1", 0x0065001F: "/O=EXAMPLE/CN=ANN",
            "recipients": [{0x39FE001F: "bob@example.org", 0x0C150003: 1}]}, HEAD + b"\r\nHello.")

    def test_locale_selects_the_code_page(self):
        result = scan_message(make_msg({LOCALE: 1049, 0x0037001E: "Пароль".encode("cp1251")}))
        self.assertEqual(result["subject"], "Пароль")

    def test_properties_cannot_add_header_fields(self):
        result = scan_message(make_msg({
            SUBJECT: "A\r\n\r\nB", 0x0042001F: 'C" <c@example.com>\n', 0x0065001F: "a@example.net",
            PLAIN: "Hello."}))
        self.assertEqual((result["subject"], result["from"], result["text"]),
                         ("A B", "a@example.net", "Hello."))

    def test_signed_messages_keep_their_body(self):
        clear = b"Content-Type: multipart/signed; boundary=s\r\n\r\n--s\r\n%s\r\n--s--\r\n" % ENTITY
        for media_type, data in ("multipart/signed", clear), (PKCS7.decode(),
                                                              make_signed_data(ENTITY)):
            attachment = {MEDIA_TYPE: media_type, LONG_NAME: "smime.p7m", DATA: data}
            self.assert_same_result({HEADERS: HEAD.decode(), "attachments": [attachment]},
                                    HEAD + ENTITY)

    def test_other_ole_files_are_rejected(self):
        for content in make_ole({"WordDocument": b"text"}), make_msg({PLAIN: "Hi"})[:600]:
            process = run_scan(content)
            self.assertEqual(process.returncode, 65)
            self.assertIn(b"this is an OLE document or a damaged Outlook .msg", process.stderr)


class SignedDataTest(unittest.TestCase):
    def test_content_is_scored_as_the_body(self):
        expected = scan_message(HEAD + ENTITY)
        nested = make_part(make_signed_data(ENTITY), b"smime.p7m", b"application/x-pkcs7-mime")
        for content in (make_signed_data(ENTITY), make_signed_data(ENTITY, 1),
                        make_signed_data(ENTITY, 1000), make_signed_data(nested),
                        make_signed_data(ENTITY + b" " * 70000)[:-100],
                        make_signed_data(ENTITY + b" " * 100, 30)[:-50]):
            actual = scan_message(HEAD + make_part(content, b"smime.p7m", PKCS7))
            for key in "text", "links", "score":
                self.assertEqual(actual[key], expected[key])

    def test_signed_file_is_an_attachment(self):
        result = scan_attachment(make_signed_data(PAGE), b"a.html.p7m")
        self.assertEqual((result["names"], result["hosts"]),
                         (["a.html.p7m", "a.html"], ["page.example"]))

    def test_enveloped_data_and_detached_signatures_are_only_listed(self):
        for content in (make_signed_data(ENTITY, content_type=3), make_signed_data(b""),
                        make_signed_data(b"", 1)):
            result = scan_message(HEAD + make_part(content, b"smime.p7m", PKCS7))
            self.assertEqual((result["names"], result["text"]), (["smime.p7m"], ""))


class CalendarTest(unittest.TestCase):
    def test_embedded_files_are_attachments(self):
        encoded = base64.b64encode(PAGE)
        for line, name in (
                (b'ATTACH;ENCODING=BASE64;VALUE=BINARY;X-FILENAME="a;b:c.htm":' + encoded,
                 "a;b:c.htm"),
                (b'attach;encoding="base64";x-apple-filename=a.htm:' + encoded, "a.htm"),
                (b"ATTACH;BASE64:" + encoded, ""),
                (b"ATTACH;FILENAME=a.htm:data:text/html;base64," + encoded, "a.htm"),
                (b"ATTACH:data:text/html\\;base64\\," + encoded, ""),
                (b"ATTACH:data:text/html," + PAGE.replace(b" ", b"%20"), "")):
            folded = b"\r\n ".join(line[index:index + 30] for index in range(0, len(line), 30))
            result = scan_attachment(b"BEGIN:VCALENDAR\r\n%s\r\nEND:VCALENDAR" % folded, b"a.ics")
            self.assertEqual((result["names"], result["hosts"]), (["a.ics", name], ["page.example"]))
            self.assertIn("password-form", result["attachments"][1]["traits"])


class UuencodeTest(unittest.TestCase):
    def test_files_are_attachments_and_not_words(self):
        encoded = make_uuencoded(b"a b.html", PAGE + b" " * 90)
        for variant in (encoded, encoded.replace(b"\n", b"\r\n"), encoded.replace(b"`", b" "),
                        encoded.replace(b"`\nend", b"\nend"),
                        b"".join(encoded.splitlines(True)[:4])):
            result = scan_message(HEAD + b"\nOne.\n%sTwo.\n%sThree." % (
                variant, make_uuencoded(b"c.exe", b"x")))
            self.assertEqual((result["text"], result["names"], result["hosts"]),
                             ("One. Two. Three. Sign in", ["a b.html", "c.exe"], ["page.example"]))

    def test_prose_is_not_removed(self):
        for text in "begin 644 a.txt\nSign in now.\nend", "begin 2027 well\nACT NOW", "begin a\nend":
            result = scan_message(HEAD + b"\n" + text.encode())
            self.assertEqual((result["text"], result["names"]), (" ".join(text.split()), []))

    def test_url_in_encoded_lines_is_a_link(self):
        result = scan_message(HEAD + b"\nbegin 644 a\nM HTTPS://UPPER.EXAMPLE/\nend\n")
        self.assertEqual(result["hosts"], ["upper.example"])


if __name__ == "__main__":
    unittest.main()
