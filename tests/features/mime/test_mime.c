/* Tests the parsing of headers, transfer encodings, charsets and multipart structure. */
#include "features/mime/message_parser.h"
#include "tests/support/message_case.h"

#define CHARSET_HEADER(charset) "Content-Type: text/plain; charset=" charset "\n\n"
#define ENCODING_HEADER(encoding) "Content-Transfer-Encoding: " encoding "\n"
#define PHISH_HTML "<a href=https://a.example/>Pay</a>"
#define PHISH_LINK "https://a.example/ [Pay]"

static void test_headers_are_decoded([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"encoded words", "Subject: =?iso-8859-1?Q?Gr=FC=DFe_?=\n =?koi8-r?B?zcnS?= x\n\n",
         .subject = "Grüße мир x"},
        {"a character in two words", "Subject: =?utf-8?q?=C3?= =?UTF-8?q?=A9?=\n\n",
         .subject = "é"},
        {"raw bytes", "Subject: caf\xe9\n\n", .subject = "café"},
        {"a mailbox", "From: \"Doe, Ann\" <Ann@Mail.Example.COM>\n\n",
         .from = "Doe, Ann <ann@mail.example.com> example.com"},
        {"a name in a comment", "From: ann@example.com (Ann)\n\n",
         .from = "Ann <ann@example.com> example.com"},
        {"an address as the name", "From: \"a@bank.example\" <b@example.net>\n\n",
         .from = "a@bank.example <b@example.net> example.net"},
        {"an encoded address as the name",
         "From: =?utf-8?q?=3Ca=40bank.example=3E?= <b@example.net>\n\n",
         .from = "<a@bank.example> <b@example.net> example.net"},
        {"a stray comma", "From: \"Bank\", <b@example.net>\n\n",
         .from = "Bank, <b@example.net> example.net irregular"},
        {"two senders", "From: a@example.com, b@example.net\n\n",
         .from = " <a@example.com> example.com irregular"},
        {"two headers", "From: a@example.com\nFrom: b@example.net\n\n",
         .from = " <a@example.com> example.com irregular"},
        {"a group", "From: Bank: b@example.net;\n\n",
         .from = "Bank <b@example.net> example.net irregular"},
        {"no address", "From: Your Bank\n\n", .from = "Your Bank <>  irregular"},
        {"no sender", "Subject: x\n\n", .from = " <> "},
        {"replies and lists",
         "From: a@example.com\nReply-To: b@example.net, C <c@example.org>\nList-Id: L "
         "<l.example.com>\n"
         "Authentication-Results: mx.example; spf=pass\n\n",
         .counters = "reply=b@example.net reply=c@example.org list=l.example.com"},
        {"a malformed first line", "junk\nSubject: Hi\n" HTML PHISH_HTML, .subject = "Hi",
         .links = PHISH_LINK},
        {"an mbox line", "From a@example.com Mon Jan  1 00:00:00 2024\nSubject: Hi\n\nText",
         .text = "Text", .subject = "Hi"},
        {"no headers", "Note: pay at https://a.example/", .text = "Note: pay at https://a.example/",
         .links = "https://a.example/ text"},
    };
    CHECK_CASES(rows);
}

static void test_transfer_encoding_is_decoded_first([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"soft breaks in a link",
         ENCODING_HEADER("quoted-printable") HTML
         "<a href=3D\"https://a.ex=\nam= \r\nple/\">P=\nay</a>",
         .text = "Pay", .links = PHISH_LINK},
        {"soft breaks in a character and a reference",
         ENCODING_HEADER("Quoted-Printable") HTML "=C3=\n=A9&am=\np;", .text = "é&"},
        {"base64 in pieces, unpadded", ENCODING_HEADER("base64") PLAIN "UGF5IA==\n!bm93\nIQ",
         .text = "Pay now!"},
        {"uuencode", ENCODING_HEADER("x-uuencode") PLAIN "begin 644 x\n#4&%Y\n`\nend\n",
         .text = "Pay"},
        {"an unknown encoding", ENCODING_HEADER("8-bits") PLAIN "Pay", .text = "Pay"},
        {"flowed", "Content-Type: text/plain; format=flowed; delsp=yes\n\nhttps://a.exa \nmple/",
         .links = "https://a.example/ text"},
    };
    CHECK_CASES(rows);
}

static void test_charset_conversion_matches_mail_clients([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"Latin-1 is windows-1252", CHARSET_HEADER("iso-8859-1") "\x80\x35 caf\xe9",
         .text = "€5 café"},
        {"8 bits in ASCII", CHARSET_HEADER("us-ascii") "caf\xe9", .text = "café"},
        {"unlabelled UTF-8", "Subject: x\n\ncafé", .text = "café"},
        {"unknown", CHARSET_HEADER("x-unknown") "caf\xe9 https://a.example/",
         .text = "café https://a.example/", .links = "https://a.example/ text"},
        {"invalid UTF-8", CHARSET_HEADER("utf-8") "a\xff https://a.example/",
         .text = "a\ufffd https://a.example/", .links = "https://a.example/ text"},
        {"KOI8", CHARSET_HEADER("\"KOI8-R\"") "\xcd\xc9\xd2", .text = "мир"},
        {"GB2312", CHARSET_HEADER("gb2312") "\xc3\xdc\xc2\xeb", .text = "密码"},
        {"ISO-2022-JP", CHARSET_HEADER("iso-2022-jp") "\x1b$BF|K\\\x1b(B", .text = "日本"},
        {"UTF-7",
         "Content-Type: text/html; charset=utf-7\n\n+ADw-a href+AD0-https://a.example/+AD4-Pay",
         .links = PHISH_LINK},
        {"UTF-16 byte order mark", ENCODING_HEADER("base64") PLAIN "//5QAGEAeQA=", .text = "Pay"},
        {"ASCII declared as UTF-16", "Content-Type: text/html; charset=utf-16\n\n" PHISH_HTML,
         .links = PHISH_LINK},
        {"declared in the page", "Content-Type: text/html\n\n<meta charset=koi8-r>\xcd\xc9\xd2",
         .text = "мир"},
        {"a NUL", ENCODING_HEADER("quoted-printable") HTML "=00" PHISH_HTML, .links = PHISH_LINK},
    };
    CHECK_CASES(rows);
}

static void test_text_uses_displayed_alternative([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"harmless plain text",
         MULTIPART("alternative") PLAIN "Minutes at https://b.example/" NEXT HTML PHISH_HTML END,
         .text = "Pay", .links = PHISH_LINK ", https://b.example/ text"},
        {"plain text last", MULTIPART("alternative") HTML PHISH_HTML NEXT PLAIN "Minutes" END,
         .text = "Pay", .links = PHISH_LINK},
        {"empty HTML", MULTIPART("alternative") PLAIN "Pay" NEXT HTML "<p></p>" END, .text = "Pay"},
        {"mixed parts are all shown", MULTIPART("mixed") PLAIN "one" NEXT HTML "two" END,
         .text = "one two"},
    };
    CHECK_CASES(rows);
}

static void test_malformed_structure_preserves_content([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"plain, then HTML", "Content-Type: text/plain\n" HTML PHISH_HTML, .text = "Pay",
         .links = PHISH_LINK, .counters = "ambiguous=1"},
        {"HTML, then an image", "Content-Type: text/html\nContent-Type: image/png\n\n" PHISH_HTML,
         .links = PHISH_LINK, .files = "- html disguised", .counters = "ambiguous=1"},
        {"the same type twice", "Content-Type: TEXT/HTML; charset=UTF-8\n" HTML PHISH_HTML,
         .links = PHISH_LINK},
        {"two encodings",
         ENCODING_HEADER("7bit") ENCODING_HEADER("base64") PLAIN "aHR0cHM6Ly9hLmV4YW1wbGUv",
         .links = "https://a.example/ text", .counters = "ambiguous=1"},
        {"two boundaries",
         "Content-Type: multipart/mixed; boundary=a; boundary=b\n\n--b\n" HTML PHISH_HTML END
         "--a\n\nHi\n--a--\n",
         .links = PHISH_LINK, .counters = "ambiguous=1"},
        {"never closed", MULTIPART("mixed") PLAIN "Hi" NEXT HTML PHISH_HTML, .text = "Hi Pay",
         .links = PHISH_LINK},
        {"no parts", "Content-Type: multipart/mixed; boundary=b\n\nPay now", .text = "Pay now"},
        {"no boundary declared", "Content-Type: multipart/mixed\n\n--b\n" HTML PHISH_HTML END,
         .text = "Pay", .links = PHISH_LINK},
        {"a part after the end", MULTIPART("mixed") PLAIN "Hi" END "--b\n" HTML PHISH_HTML,
         .links = PHISH_LINK},
        {"a boundary that starts another",
         MULTIPART("mixed") "Content-Type: multipart/mixed; boundary=bb\n\n--bb\n" HTML PHISH_HTML
                            "\n--bb--" END,
         .text = "Pay", .links = PHISH_LINK},
    };
    CHECK_CASES(rows);
}

static void test_attached_message_headers_are_untrusted([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"forwarded",
         "From: a@example.com\nSubject: Fwd\n" MULTIPART("mixed") PLAIN
         "See" NEXT "Content-Type: message/rfc822\n\n"
         "From: b@bank.example\nReply-To: c@example.net\nSubject: Inner\nAuthentication-Results: "
         "mx.example; dkim=pass\n" HTML PHISH_HTML END,
         .text = "See Inner Pay", .subject = "Fwd", .from = " <a@example.com> example.com",
         .links = PHISH_LINK " attached", .files = "- message"},
        {"as a file", "Content-Type: application/octet-stream; name=a.eml\n\n" HTML PHISH_HTML,
         .links = PHISH_LINK " attached", .files = "a.eml message"},
        {"in a digest", MULTIPART("digest") "\n" HTML PHISH_HTML END,
         .links = PHISH_LINK " attached", .files = "- message"},
    };
    CHECK_CASES(rows);
}

static void test_recipient_headers_are_stored_unparsed([[maybe_unused]] void **state)
{
    g_autoptr(Message) message =
        case_parse_message(bytes_from_string("To: Ann\n <a@example.com>\nCC: b@example.com\n\nHi"));
    assert_string_equal(message->recipient_headers, "Ann <a@example.com> b@example.com");
}

static void test_empty_message_returns_error([[maybe_unused]] void **state)
{
    g_autoptr(GError) error = nullptr;
    assert_null(message_read((const guint8 *)" \n", 2, MESSAGE_SCOPE_ALL, &error));
    assert_string_equal(error->message, "the message is empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_headers_are_decoded),
        cmocka_unit_test(test_transfer_encoding_is_decoded_first),
        cmocka_unit_test(test_charset_conversion_matches_mail_clients),
        cmocka_unit_test(test_text_uses_displayed_alternative),
        cmocka_unit_test(test_malformed_structure_preserves_content),
        cmocka_unit_test(test_attached_message_headers_are_untrusted),
        cmocka_unit_test(test_recipient_headers_are_stored_unparsed),
        cmocka_unit_test(test_empty_message_returns_error),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
