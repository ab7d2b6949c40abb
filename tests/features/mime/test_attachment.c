/* Tests HTML, calendar, PDF, image and archive attachments. See tests/fixtures/attachments. */
#include "tests/support/message_case.h"

#include "config.h"

#include <zlib.h>

#define ATTACHMENT_HEADER(name) "Content-Type: application/octet-stream; name=\"" name "\"\n\n"
#define CALENDAR "Content-Type: text/calendar\n\nBEGIN:VCALENDAR\r\n"
#define PDF ATTACHMENT_HEADER("a.pdf") "%PDF-1.4\n"
#define PDF_LINK "https://pdf.example/login pdf attached"
#define QR_LINK "https://qr.example/login qr attached"
#define ZIP_LINK "https://zip.example/post form attached"
#define MEMBERS                                                                                    \
    ", invoice.pdf.exe executable disguised member, Überweisung.html html member password"

static void test_html_is_parsed_regardless_of_declared_type([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"a form",
         ATTACHMENT_HEADER("a.htm") "<form action=https://a.example/>Sign in<input type=password>",
         .text = "Sign in", .links = "https://a.example/ form attached",
         .files = "a.htm html password"},
        {"as a PDF",
         "Content-Type: application/pdf; name=a.pdf\n\n<html><a href=https://a.example/>x</a>",
         .links = "https://a.example/ [x] attached", .files = "a.pdf html disguised"},
        {"SVG",
         ATTACHMENT_HEADER("a.dat") "<?xml version='1.0'?><svg><a "
                                    "xlink:href='https://a.example/'><text>Play</text></a></svg>",
         .links = "https://a.example/ [Play] attached", .files = "a.dat html"},
        {"a script",
         ATTACHMENT_HEADER(
             "a.svg") "<svg><script><![CDATA[location=atob('aHR0cHM6Ly9hLmV4YW1wbGUv')]]></"
                      "script></svg>",
         .links = "https://a.example/ refresh attached", .files = "a.svg html script"},
        {"a table exported for Excel", ATTACHMENT_HEADER("a.xls") "<table><td>1</table>",
         .files = "a.xls html"},
        {"a log",
         "Content-Type: text/plain\nContent-Disposition: attachment; filename=a.log\n\nGET "
         "https://a.example/",
         .text = "", .links = "https://a.example/ text attached", .files = "a.log"},
        {"a shortcut", ATTACHMENT_HEADER("a.url") "[InternetShortcut]\nURL=https://a.example/",
         .links = "https://a.example/ text attached", .files = "a.url executable"},
    };
    CHECK_CASES(rows);
}

static void test_disguised_file_names_are_flagged([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"double", ATTACHMENT_HEADER("a.pdf.exe"), .files = "a.pdf.exe executable disguised"},
        {"padded", ATTACHMENT_HEADER("a.PDF   .Html."), .files = "a.PDF .Html. html disguised"},
        {"reversed",
         "Content-Type: a/b\nContent-Disposition: attachment; "
         "filename*=utf-8''a%E2%80%AEfdp.exe\n\n",
         // NOLINTNEXTLINE(misc-misleading-bidirectional): the disguise that is being tested
         .files = "a\xe2\x80\xae"
                  "fdp.exe executable disguised"},
        {"RFC 2231 continuations", "Content-Type: a/b; name*0=a.pd; name*1=f.js\n\n",
         .files = "a.pdf.js executable disguised"},
        {"encoded", ATTACHMENT_HEADER("=?utf-8?b?w6QuaXNv?="), .files = "ä.iso executable"},
        {"executable content", ATTACHMENT_HEADER("a.pdf") "\177ELF",
         .files = "a.pdf executable disguised"},
        {"benign multiple extensions", ATTACHMENT_HEADER("a.v2.tar.gz"),
         .files = "a.v2.tar.gz archive"},
        {"an emptied body", ATTACHMENT_HEADER("a.pdf"), .files = "a.pdf pdf"},
        {"an office document", ATTACHMENT_HEADER("a.docx") "PK\3\4", .files = "a.docx"},
    };
    CHECK_CASES(rows);
}

static void test_calendar_lines_are_unfolded([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"a folded link",
         CALENDAR "SUMMARY:Pay\\, now\r\nDESCRIPTION:Go\\nhttps://a.ex\r\n "
                  "ample/\\nsoon\r\nPRODID://b.example\r\n",
         .text = "Pay, now Go https://a.example/ soon",
         .links = "https://a.example/ calendar attached", .files = "- calendar"},
        {"other properties",
         CALENDAR "URL;VALUE=URI:https://a.example/\nLOCATION;ALTREP=\"https://b.example/\":Here\n",
         .text = "",
         .links = "https://a.example/ calendar attached, https://b.example/ calendar attached",
         .files = "- calendar"},
        {"HTML", CALENDAR "X-ALT-DESC;FMTTYPE=text/html:<a href=\"https://a.example/\">Join</a>\n",
         .links = "https://a.example/ [Join] attached", .files = "- calendar"},
    };
    CHECK_CASES(rows);
}

/* Checks `rows`, in which `mail` names a fixture file that is attached under the name "a". */
static void check_files(const Case *rows, size_t count)
{
    guint difference_count = 0;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) mail = g_string_new(nullptr);
        case_append_file(mail, "application/octet-stream", "a", case_get_file(rows[i].mail));
        difference_count += case_count_differences(&rows[i], bytes_from_gstring(mail));
    }
    assert_int_equal(difference_count, 0);
}

/* Checks that each fixture in `names` yields `expected_links` and `expected_files`. */
static void check_files_yield_link(const char *names, const char *expected_links,
                                   const char *expected_files)
{
    g_auto(GStrv) split = g_strsplit(names, " ", -1);
    for (char **name = split; *name; name++)
        check_files(&(Case){*name, *name, .links = expected_links, .files = expected_files}, 1);
}

static void test_pdf_links_are_extracted([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"escapes", PDF "1 0 obj<</A<</U#52I(https://pdf\\056exa\\\nmple/login)>>>>",
         .links = PDF_LINK, .files = "a.pdf pdf"},
        {"hex", PDF "1 0 obj<</URI<68747470 3a2f2f612e6578616d706c652f>>>",
         .links = "http://a.example/ pdf attached", .files = "a.pdf pdf"},
        {"indirect", PDF "1 0 obj<</URI 2 0 R>>endobj 2 0 obj(https://pdf.example/login)endobj",
         .links = PDF_LINK, .files = "a.pdf pdf"},
        {"after a broken object",
         PDF "1 0 obj<</T(((endobj 2 0 obj<</URI(https://pdf.example/login)>>", .links = PDF_LINK,
         .files = "a.pdf pdf"},
        {"a script", PDF "1 0 obj<</JS(app.launchURL\\('https://pdf.example/login'\\))>>",
         .links = PDF_LINK, .files = "a.pdf pdf"},
        {"kerned text",
         PDF "1 0 obj<<>>stream\nBT[(https://pdf.e)12(xample/login)-300(now)]TJ ET\nendstream",
         .links = PDF_LINK, .files = "a.pdf pdf"},
        {"metadata",
         PDF "1 0 obj<</Producer(https://b.example/)>>endobj 2 0 "
             "obj<</Type/Metadata>>stream\n(https://c.example/)",
         .files = "a.pdf pdf"},
    };
    if (!WITH_PDF)
        skip();
    CHECK_CASES(rows);
    check_files_yield_link(
        "link.pdf text.pdf packed.pdf rc4-40.pdf rc4-128.pdf aes-128.pdf aes-256.pdf", PDF_LINK,
        "a pdf");
    check_files_yield_link("locked.pdf", "", "a pdf encrypted");
    if (WITH_QR)
        check_files_yield_link("qr.pdf qr-inline.pdf qr-jpeg.pdf", QR_LINK, "a pdf");
}

static void test_qr_code_links_are_extracted([[maybe_unused]] void **state)
{
    if (!WITH_QR)
        skip();
    check_files_yield_link(
        "qr.png qr-tiny.png qr-transparent.png qr-inverted.png qr-turned.png qr-mirrored.png "
        "qr-interlaced.png qr-page.png qr.jpg qr-cmyk.jpg qr.gif qr-second-frame.gif",
        QR_LINK, "a image");
    check_files_yield_link("qr-two.png", "https://other.example/ qr attached, " QR_LINK, "a image");
    check_files_yield_link("qr-text.png", "http://qr.example/login qr attached", "a image");
    check_files_yield_link("qr-wifi.png", "", "a image");

    Bytes code = case_get_file("qr.png");
    g_autofree char *encoded = g_base64_encode((const guchar *)code.data, code.size);
    g_autofree char *mail =
        g_strconcat(HTML "<img src='data:image/png;base64,", encoded, "'>", nullptr);
    CHECK_CASES(((Case[]){
        {"data: URL", mail, .links = "https://qr.example/login qr", .counters = "images=1"}}));
}

static void test_archive_members_are_listed_and_parsed([[maybe_unused]] void **state)
{
    if (!WITH_ARCHIVES)
        skip();
    check_files_yield_link("lure.zip lure.7z lure.tar.gz", ZIP_LINK, "a archive" MEMBERS);
    check_files_yield_link(
        "locked.zip", "",
        "a archive encrypted, invoice.pdf.exe executable disguised encrypted member");
    if (WITH_PDF)
        check_files_yield_link("nested.zip", ZIP_LINK ", " PDF_LINK,
                               "a archive, inner.zip archive member" MEMBERS
                               ", link.pdf pdf member");

    g_autoptr(GString) mail = g_string_new(nullptr);
    case_append_file(mail, "application/gzip", "a.html.gz", case_get_file("page.html.gz"));
    CHECK_CASES(((Case[]){{"gzip", mail->str, .links = ZIP_LINK,
                           .files = "a.html.gz archive, a.html html member password"}}));
}

static void test_images_in_archives_are_decoded([[maybe_unused]] void **state)
{
    if (!WITH_ARCHIVES)
        skip();
    if (!WITH_QR)
        skip();
    g_autoptr(GString) mail = g_string_new(nullptr);
    case_append_file(mail, "application/zip", "a.zip", case_get_file("images.zip"));
    CHECK_CASES(((Case[]){
        {"a QR code and a page", mail->str, .links = ZIP_LINK ", " QR_LINK,
         .files = "a.zip archive, qr.png image member, Überweisung.html html member password"}}));
}

/* Appends a RAR5 block with a `header` of less than 128 bytes. */
static void append_rar5_block(GString *archive, Bytes header)
{
    g_autoptr(GString) block =
        bytes_append(g_string_append_c(g_string_new(nullptr), (char)header.size), header);
    guint32 crc = GUINT32_TO_LE((guint32)crc32(0, (const Bytef *)block->str, (uInt)block->len));
    bytes_append(bytes_append(archive, (Bytes){(const char *)&crc, sizeof crc}),
                 bytes_from_gstring(block));
}

static void check_rar5(const GString *archive, const char *expected_files)
{
    g_autoptr(GString) mail = g_string_new(nullptr);
    case_append_file(mail, "application/octet-stream", "a.rar", bytes_from_gstring(archive));
    CHECK_CASES(((Case[]){{"RAR5", mail->str, .files = expected_files}}));
}

static void test_rar5_encryption_is_flagged([[maybe_unused]] void **state)
{
#define LITERAL(text) ((Bytes){text, sizeof(text) - 1})
#define SIXTEEN_BYTES "0123456789abcdef"
    if (!WITH_ARCHIVES)
        skip();
    g_autoptr(GString) archive = bytes_append(g_string_new(nullptr), LITERAL("Rar!\x1a\7\1\0"));
    g_autoptr(GString) encrypted_headers = g_string_new_len(archive->str, (gssize)archive->len);
    append_rar5_block(encrypted_headers, LITERAL("\4\0\0\0\17" SIXTEEN_BYTES));
    check_rar5(g_string_append(encrypted_headers, SIXTEEN_BYTES SIXTEEN_BYTES),
               "a.rar archive encrypted");

    /* Append the main header, a stored file, and a stored file with an encryption record. */
    append_rar5_block(archive, LITERAL("\1\0\0"));
    append_rar5_block(archive, LITERAL("\2\2\20\0\20\40\0\0\5a.txt"));
    check_rar5(g_string_append(archive, SIXTEEN_BYTES), "a.rar archive, a.txt member");
    append_rar5_block(
        archive, LITERAL("\2\3\45\20\0\20\40\0\0\5b.exe\44\1\0\0\17" SIXTEEN_BYTES SIXTEEN_BYTES));
    append_rar5_block(g_string_append(archive, SIXTEEN_BYTES), LITERAL("\5\0\0"));
    check_rar5(archive, "a.rar archive encrypted, a.txt member, b.exe executable encrypted member");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_html_is_parsed_regardless_of_declared_type),
        cmocka_unit_test(test_disguised_file_names_are_flagged),
        cmocka_unit_test(test_calendar_lines_are_unfolded),
        cmocka_unit_test(test_pdf_links_are_extracted),
        cmocka_unit_test(test_qr_code_links_are_extracted),
        cmocka_unit_test(test_archive_members_are_listed_and_parsed),
        cmocka_unit_test(test_images_in_archives_are_decoded),
        cmocka_unit_test(test_rar5_encryption_is_flagged),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
