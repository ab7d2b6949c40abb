/* Tests the text, links and embedded files that are extracted from office documents. */
#include "config.h"
#include "features/mime/message_parser.h"
#include "features/office/rtf_parser.h"
#include "tests/support/message_case.h"
#include "tests/support/zip_writer.h"

#define RELATIONSHIPS(name, list) MEMBER(name) "<Relationships>" list "</Relationships>"
#define INTERNAL(id, type, target)                                                                 \
    "<Relationship Id='" id "' Type='http://schemas.example/" type "' Target='" target "'/>"
#define EXTERNAL(id, type, target) INTERNAL(id, type, target "' TargetMode='External")
#define WORD(body)                                                                                 \
    MEMBER("word/document.xml")                                                                    \
    "<w:document xmlns:w='http://schemas.example/w'><w:body>" body "</w:body></w:document>"
#define WORD_RELATIONSHIPS(list) RELATIONSHIPS("word/_rels/document.xml.rels", list)
#define RUN(properties, text) "<w:r><w:rPr>" properties "</w:rPr><w:t>" text "</w:t></w:r>"
#define FIELD(type) "<w:r><w:fldChar w:fldCharType='" type "'/></w:r>"
#define INSTRUCTION(text) "<w:r><w:instrText>" text "</w:instrText></w:r>"
#define SHEET(rows) MEMBER("xl/worksheets/sheet1.xml") "<worksheet>" rows "</worksheet>"
#define ODF(body)                                                                                  \
    MEMBER("content.xml") "<office:document-content>" body "</office:document-content>"
#define RTF(body) "{\\rtf1\\ansi " body "}"

/* A nullptr `text` is not checked. Any other nullptr field expects an empty value. */
typedef struct {
    const char *name;
    /* The file itself, the members of a package, or the name of a fixture after "@". */
    const char *file;
    const char *text;
    const char *uncertain;
    const char *links; /* "URL [TEXT] FLAG..." per link, without "https://", joined by ", ". */
} OfficeCase;

static Message *parse_file(const char *name, Bytes file)
{
    g_autoptr(GString) mail = g_string_new(nullptr);
    case_append_file(mail, "application/octet-stream", name, file);
    return case_parse_message(bytes_from_gstring(mail));
}

static char *describe_links(const Message *message)
{
    GString *out = g_string_new(nullptr);
    for (guint i = 0; i < message->links->len; i++) {
        const Link *link = message->links->pdata[i];
        g_string_append_printf(out, "%s%s", i ? ", " : "", link->url->text);
        if (*link->visible_text)
            g_string_append_printf(out, " [%s]", link->visible_text);
        g_string_append(out, link->is_hidden ? " hidden" : link->is_image_link ? " image" : "");
    }
    g_string_replace(out, "https://", "", 0);
    return g_string_free(out, false);
}

static guint count_difference(const char *name, const char *expected, const char *text)
{
    g_autofree char *actual = case_collapse_whitespace(text);
    if (!expected || strcmp(expected, actual) == 0)
        return 0;
    print_error("%s:\n  expected %s\n  actual   %.400s\n", name, expected, actual);
    return 1;
}

/* The visible text of a file is its first Document, and the uncertain text is its second. */
static const char *get_document_text(const Message *message, guint index)
{
    const GPtrArray *documents = message->documents;
    return index < documents->len ? ((const Document *)documents->pdata[index])->text->str : "";
}

static void check_cases(const OfficeCase *rows, size_t count)
{
    guint difference_count = 0;
    for (const OfficeCase *row = rows; row < rows + count; row++) {
        Bytes file =
            *row->file == '@' ? case_get_file(row->file + 1) : bytes_from_string(row->file);
        g_autoptr(GString) zip = *row->file == '\f' ? zip_writer_pack(file) : nullptr;
        g_autoptr(Message) message = parse_file("a.docx", zip ? bytes_from_gstring(zip) : file);
        g_autofree char *links = describe_links(message);
        difference_count += count_difference(row->name, row->text, get_document_text(message, 0)) +
                            count_difference(row->name, row->uncertain ? row->uncertain : "",
                                             get_document_text(message, 1)) +
                            count_difference(row->name, row->links ? row->links : "", links);
        assert_null(message->exceeded_limit);
    }
    assert_int_equal(difference_count, 0);
}

static void skip_unless(bool is_supported)
{
    if (!is_supported)
        skip();
}

static void test_libreoffice_files([[maybe_unused]] void **state)
{
    skip_unless(WITH_OFFICE && WITH_QR);
    static const char text[] =
        "www.footer.example.com Grüße, пароль Sign in Report https://note.example/ Box";
    static const char uncertain[] = "carrots https://comment.example/";
    static const char text_links[] =
        "anchor.example/a?b=1&c=2#d [Sign in], box.example/ [Box], picture.example/ image, "
        "http://www.footer.example.com/, note.example/, comment.example/, qr.example/";
    static const char sheet_links[] =
        "anchor.example/ [Sign in], formula.example/ [Pay], comment.example/, qr.example/";
    static const OfficeCase rows[] = {
        {"DOCX", "@office-text.docx",
         "Grüße, пароль Sign in Report Box www.footer.example.com https://note.example/",
         "carrots Box https://comment.example/", text_links},
        {"ODT", "@office-text.odt", text, uncertain, text_links},
        {"flat ODT", "@office-text.fodt", text, uncertain, text_links},
        {"RTF, in which LibreOffice omits the picture's link", "@office-text.rtf", text, uncertain,
         "anchor.example/a?b=1&c=2#d [Sign in], box.example/ [Box], "
         "http://www.footer.example.com/, note.example/, comment.example/, qr.example/"},
        {"XLSX", "@office-sheet.xlsx", "Sign in Pay Total", "carrots Page https://comment.example/",
         sheet_links},
        {"ODS", "@office-sheet.ods", "Page Sign in Pay Total", uncertain, sheet_links},
        {"PPTX", "@office-slides.pptx", "Sign in", "carrots",
         "anchor.example/ [Sign in], picture.example/ image, qr.example/"},
        {"ODP", "@office-slides.odp", "Sign in", "carrots",
         "anchor.example/ [Sign in], picture.example/, qr.example/"},
    };
    check_cases(rows, G_N_ELEMENTS(rows));
}

static void test_word_documents([[maybe_unused]] void **state)
{
    skip_unless(WITH_OFFICE);
    static const OfficeCase rows[] = {
        {"a field that is split over runs",
         WORD(FIELD("begin") INSTRUCTION(" HYPER") INSTRUCTION("LINK \\o \"http://tip.example\"")
                  INSTRUCTION(" \"https://a.exa") INSTRUCTION("mple/\" \\l \"b\"") FIELD("separate")
                      RUN("", "Sign") RUN("", " in") FIELD("end") RUN("", " now")),
         "Sign in now", .links = "a.example/#b [Sign in]"},
        {"a field whose target is the result of a nested field",
         WORD(FIELD("begin") INSTRUCTION("HYPERLINK ") FIELD("begin") INSTRUCTION("REF b")
                  FIELD("separate") RUN("", "https://a.example/") FIELD("end") FIELD("separate")
                      RUN("", "Go") FIELD("end")),
         "Go", .links = "a.example/ [Go]"},
        {"a simple field",
         WORD("<w:fldSimple w:instr='hyperlink https://a.example'>" RUN("", "Go") "</w:fldSimple>"),
         "Go", .links = "a.example/ [Go]"},
        {"a displayed URL is not a link",
         WORD("<w:hyperlink r:id='a'>" RUN("", "https://bank.example/") "</w:hyperlink>")
             WORD_RELATIONSHIPS(EXTERNAL("a", "hyperlink", "https://a.example/")),
         .links = "a.example/ [bank.example/]"},
        {"a URL that is split over runs", WORD(RUN("", "https://a.exa") RUN("<w:b/>", "mple/b")),
         .links = "a.example/b"},
        {"remote templates and objects, but no local paths or remote pictures",
         WORD("") WORD_RELATIONSHIPS(
             EXTERNAL("a", "attachedTemplate", "https://a.example/t.dotm")
                 EXTERNAL("b", "oleObject", "mhtml:https://b.example/x!x-usc:https://b.example/x")
                     EXTERNAL("c", "attachedTemplate", "file:///C:\\Users\\ann\\Normal.dotm")
                         EXTERNAL("d", "hyperlink", "\\\\files.example.com\\share")
                             EXTERNAL("e", "hyperlink", "report.zip")
                                 EXTERNAL("f", "image", "https://f.example/logo.png")),
         .links = "a.example/t.dotm, b.example/x"},
        {"a VML shape",
         WORD("<v:rect href='https://a.example/'><w:txbxContent>" RUN("", "Go") "</w:txbxContent>"
                                                                                "</v:rect>"),
         "Go", .links = "a.example/ [Go]"},
        {"hidden, tiny, deleted and white text",
         WORD(RUN("<w:vanish/>", "one") RUN("<w:sz w:val='2'/>", "two") "<w:del>" RUN(
             "", "three") "</w:del>" RUN("<w:color w:val='FEFEFE'/>", "four")
                  RUN("<w:color w:val='FFFFFF'/><w:shd w:fill='000080'/>", "five ")
                      RUN("<w:vanish w:val='0'/>", "six")),
         "five six", .uncertain = "four"},
        {"foreign elements and attributes hide no text",
         WORD("<w:p xmlns:x='urn:example'>" RUN("<x:vanish/>", "one ")
                  RUN("<w:sz x:val='1' w:val='24'/>", "two ")
                      RUN("<vanish xmlns='urn:example'/>",
                          "three ") "<w:r><x:a><w:vanish/><w:fldChar "
                                    "w:fldCharType='begin'/></x:a><w:t>four</w:t></w:r></w:p>"),
         .text = "one two three four"},
        {"a namespace declaration ends with its element",
         WORD(RUN("<w:vanish xmlns:w='urn:example'/>", "one") RUN("<w:vanish/>", "two")
                  RUN("<x:vanish xmlns:x='http://schemas.example/w'/>", "three")),
         .text = "one"},
        {"text in a foreign element is uncertain",
         WORD(RUN("", "one") "<x:del xmlns:x='urn:example'>" RUN("", "two") "</x:del>"), "one",
         .uncertain = "two"},
        {"a hidden paragraph mark does not hide the paragraph",
         WORD("<w:p><w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>" RUN("", "one") "</w:p>"),
         .text = "one"},
        {"text that an inherited style hides",
         WORD(RUN("<w:rStyle w:val='b'/>", "one") RUN("", "two"))
             MEMBER("word/styles.xml") "<w:styles><w:style w:styleId='b'><w:basedOn "
                                       "w:val='a'/></w:style><w:style w:styleId='a'>"
                                       "<w:basedOn "
                                       "w:val='b'/><w:rPr><w:vanish/></w:rPr></w:style></w:styles>",
         .text = "two"},
        {"a link on hidden text",
         WORD("<w:hyperlink r:id='a'>" RUN("<w:vanish/>", "Go") "</w:hyperlink>")
             WORD_RELATIONSHIPS(EXTERNAL("a", "hyperlink", "https://a.example/")),
         "", .links = "a.example/ hidden"},
        {"a renamed main part is read, and an unreferenced part is uncertain",
         RELATIONSHIPS("_rels/.rels", INTERNAL("a", "officeDocument", "/A%20b.png"))
             MEMBER("a b.png") "<x:document><x:t>one</x:t></x:document>" WORD(RUN("", "two")),
         "one", .uncertain = "two"},
        {"altChunks",
         WORD("") WORD_RELATIONSHIPS(INTERNAL("a", "aFChunk", "a.htm")
                                         INTERNAL("b", "aFChunk", "../b.dat"))
             MEMBER("word/a.htm") "<a href=https://a.example>Go</a>" MEMBER("b.dat")
                 RTF("Please visit https://b.example/ today"),
         .links = "a.example/ [Go], b.example/"},
        {"text before a syntax error", WORD(RUN("", "https://a.example/") "<w:p></b>"),
         .links = "a.example/"},
        {"entities are not expanded",
         MEMBER("word/document.xml") "<!DOCTYPE d [<!ENTITY e 'https://a.example/'>]>"
                                     "<w:document><w:t>&e;</w:t></w:document>",
         .text = ""},
        {"Word 2003 XML",
         "<?xml version='1.0'?><w:wordDocument xmlns:w='w'><w:hlink "
         "w:dest='https://a.example/'>" RUN("", "Go") "</w:hlink></w:wordDocument>",
         "Go", .links = "a.example/ [Go]"},
    };
    check_cases(rows, G_N_ELEMENTS(rows));
}

static void test_spreadsheets_and_slides([[maybe_unused]] void **state)
{
    skip_unless(WITH_OFFICE);
    static const OfficeCase rows[] = {
        {"shared, inline and unused strings",
         SHEET("<row><c t='s'><v>1</v></c><c t='inlineStr'><is><t>three</t></is></c><c><v>4</v></c>"
               "<c t='s'><v>9</v></c></row>")
             MEMBER("xl/sharedStrings.xml") "<sst><si><t>one</t></si><si><r><t>t</t></r>"
                                            "<r><t>wo</t></r></si></sst>",
         .text = "two three 4"},
        {"a formula that joins strings and a later cell",
         SHEET("<c "
               "r='A1'><f>IF(1,HYPERLINK(CONCATENATE(\"https://\",$B$1)&amp;\".example/"
               "b\",\"Go\"))</f>"
               "<v>Go</v></c><c r='B1'><v>a</v></c>"),
         .links = "a.example/b [Go]"},
        {"a formula with an unknown operand is a link only if its host is known",
         SHEET("<c><f>HYPERLINK(\"https://www.a\"&amp;Data!A1)</f></c>"
               "<c><f>HYPERLINK(\"https://b.example/\"&amp;Data!A1)</f></c>"),
         .links = "b.example/"},
        {"a hidden column and a white font",
         SHEET("<col min='2' max='2' hidden='1'/><c r='A1'><v>1</v></c><c r='B1'><v>2</v></c>"
               "<c r='C1' s='1'><v>3</v></c><c r='D1' s='2'><v>4</v></c>")
             MEMBER("xl/styles.xml") "<styleSheet><fonts><font/><font><color theme='0'/></font>"
                                     "</fonts><fills><fill/><fill><patternFill>"
                                     "<fgColor rgb='FF000080'/></patternFill></fill></fills>"
                                     "<cellXfs><xf/><xf fontId='1'/><xf fontId='1' fillId='1'/>"
                                     "</cellXfs></styleSheet>",
         "1 4", .uncertain = "2 3"},
        {"a hidden sheet",
         SHEET("<c><v>1</v></c>") RELATIONSHIPS("xl/_rels/workbook.xml.rels",
                                                INTERNAL("a", "worksheet", "worksheets/sheet1.xml"))
             MEMBER("xl/workbook.xml") "<workbook><sheet state='hidden' "
                                       "r:id='a'/></workbook>" MEMBER(
                                           "xl/b.xml") "<worksheet><c><v>2</v></c></worksheet>",
         "2", .uncertain = "1"},
        {"a page footer",
         SHEET(
             "<c><v>1</v></c><oddFooter>&amp;C&amp;\"Arial\"&amp;12https://a.example/</oddFooter>"),
         "1", "https://a.example/", "a.example/"},
        {"a link over two runs of white text on a dark shape",
         MEMBER("s.xml") "<p:sld><p:sp><p:spPr><a:solidFill><a:srgbClr val='000080'/></a:solidFill>"
                         "</p:spPr><a:p><a:r><a:rPr><a:solidFill><a:srgbClr val='FFFFFF'/>"
                         "</a:solidFill><a:hlinkClick r:id='a'/></a:rPr><a:t>Sign </a:t></a:r><a:r>"
                         "<a:rPr><a:hlinkClick r:id='a'/></a:rPr><a:t>in</a:t></a:r></a:p></p:sp>"
                         "</p:sld>" RELATIONSHIPS("_rels/s.xml.rels",
                                                  EXTERNAL("a", "hyperlink", "https://a.example/")),
         "Sign in", .links = "a.example/ [Sign in]"},
        {"a hidden slide",
         MEMBER("s.xml") "<p:sld show='0'><a:t>one</a:t></p:sld>" MEMBER(
             "t.xml") "<p:sld><a:t>two</a:t></p:sld>",
         "two", .uncertain = "one"},
        {"a foreign ODF element hides no text",
         ODF("<text:p>one <x:title xmlns:x='urn:example'>two</x:title></text:p>"), "one",
         .uncertain = "two"},
        {"an ODF hidden section, tracked deletion and relative link",
         ODF("<text:section text:display='none'><text:p>one</text:p></text:section>"
             "<text:tracked-changes><text:p>two</text:p></text:tracked-changes>"
             "<text:p>three<text:s/><text:a xlink:href='../a.example.com'>four</text:a></text:p>"),
         .text = "three four"},
    };
    check_cases(rows, G_N_ELEMENTS(rows));
}

static void test_rtf([[maybe_unused]] void **state)
{
    static const OfficeCase rows[] = {
        {"a field that is split over groups, lines and escapes",
         RTF("{\\field{\\*\\fldinst{HYPER}{\\b LINK \"https://\\'61.exa\r\nmple/\\u98?\"}"
             "{\\*\\datafield 00ff}}{\\fldrslt Sign in}} now"),
         "Sign in now", .links = "a.example/b [Sign in]"},
        {"the document's and the fonts' code pages",
         RTF("\\ansicpg1251{\\fonttbl{\\f1\\fcharset128 A;}{\\f2\\fcharset0 B;}}\\'e4\\'e0 "
             "{\\f1\\'83p\\'83\\'58} {\\f2 caf\\'e9}"),
         .text = "да パス café"},
        {"Unicode escapes, fallbacks and surrogates",
         RTF("\\u233\\'e9{\\uc2\\u23433\\'b0\\'b2}{\\uc0\\u-10174\\u-8265} \\{\\\\\\}"),
         .text = "é安𠮷 {\\}"},
        {"skipped destinations",
         RTF("{\\info{\\title one}}{\\*\\xmlnstbl{\\xmlns1 http://schemas.example/}}"
             "{\\*\\unknown{\\field two}}{\\*\\template C:\\\\a.dot}three"),
         .text = "three"},
        {"binary data", RTF("one {\\*\\unknown\\bin3 }}\\}two\\bin999 three"), .text = "one two"},
        {"hidden, tiny, deleted and white text",
         RTF("{\\colortbl;\\red255\\green255\\blue255;\\red0\\green0\\blue0;}{\\v one}{\\fs2 two}"
             "{\\deleted three}{\\cf1 four}{\\cf1\\highlight2 five} \\v\\plain six"),
         "five six", .uncertain = "four"},
        {"a shape's link and a remote template",
         RTF("{\\*\\template https://a.example/}{\\shp{\\*\\shpinst{\\sp{\\sn pihlShape}"
             "{\\sv{\\*\\hl{\\hlfr x}{\\hlsrc https://b.example/}}}}{\\shptxt Go}}}"),
         "Go", .links = "a.example/, b.example/"},
        {"a packaged file",
         RTF("{\\object{\\*\\objdata 01050000 02000000 08000000 5061636b61676500 00000000 00000000"
             "34000000 0200 612e68746d00 00 00000300 00000000 1b000000"
             "3c6120687265663d68747470733a2f2f612e6578616d706c653e78}}"),
         .links = "a.example/ [x]"},
        {"a truncated file", "{\\rtf1{\\field{\\*\\fldinst HYPERLINK \"https://a.example/",
         .links = "a.example/"},
    };
    check_cases(rows, G_N_ELEMENTS(rows));
}

static void test_encapsulated_html([[maybe_unused]] void **state)
{
    WorkBudget work = {.limit = WORK_MILLISECOND};
    g_autoptr(GString) html = rtf_extract_html(
        bytes_from_string(
            RTF("\\fromhtml1{\\*\\htmltag84 <a href=x>}\\htmlrtf{\\field{\\*\\fldinst y}"
                "{\\fldrslt\\htmlrtf0 caf\\'e9}}\\htmlrtf0{\\*\\htmltag92 </a>}")),
        &work);
    assert_string_equal(html->str, "<a href=x>café</a>");
    assert_null(rtf_extract_html(bytes_from_string(RTF("one")), &work));
}

static void test_metafile_bitmap([[maybe_unused]] void **state)
{
    skip_unless(WITH_QR);
    /* LibreOffice follows each PNG picture with a WMF copy, which is all that WordPad writes. */
    g_autoptr(GString) rtf = bytes_append(g_string_new(nullptr), case_get_file("office-text.rtf"));
    assert_int_equal(g_string_replace(rtf, "\\shppict", "\\unknown", 0), 1);
    assert_int_equal(g_string_replace(rtf, "\\nonshppict", "", 0), 1);
    g_autoptr(Message) message = parse_file("a.rtf", bytes_from_gstring(rtf));
    g_autofree char *links = describe_links(message);
    assert_contains(links, "qr.example");
}

static void test_any_name_or_container([[maybe_unused]] void **state)
{
    skip_unless(WITH_OFFICE && WITH_ARCHIVES);
    static const char *const names[] = {"", "a.doc", "a.zip", "a.dotm", "a.pdf"};
    static const char *const fixtures[] = {"office-text.docx", "office-text.odt",
                                           "office-text.rtf"};
    for (size_t i = 0; i < G_N_ELEMENTS(names) * G_N_ELEMENTS(fixtures); i++) {
        g_autoptr(Message) message = parse_file(
            names[i / G_N_ELEMENTS(fixtures)], case_get_file(fixtures[i % G_N_ELEMENTS(fixtures)]));
        g_autofree char *links = describe_links(message);
        assert_contains(links, "anchor.example");
    }
}

static void test_missing_central_directory([[maybe_unused]] void **state)
{
    skip_unless(WITH_OFFICE);
    Bytes file = case_get_file("office-text.docx");
    g_autoptr(Message) message = parse_file(
        "a.docx", bytes_from_range(file.data, memmem(file.data, file.size, "PK\1\2", 4)));
    g_autofree char *links = describe_links(message);
    assert_contains(links, "anchor.example");
}

static AttachmentFlags get_flags(const char *name, Bytes file)
{
    g_autoptr(Message) message = parse_file(name, file);
    return ((const Attachment *)message->attachments->pdata[0])->flags;
}

static void test_encryption([[maybe_unused]] void **state)
{
    char compound_file[2048] = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
    Bytes file = {compound_file, sizeof compound_file};
    assert_int_equal(get_flags("a.docx", file), 0);
    const char *stream_name = "EncryptedPackage";
    for (size_t i = 0; stream_name[i]; i++)
        compound_file[1152 + 2 * i] = stream_name[i];
    assert_int_equal(get_flags("a.docx", file), ATTACHMENT_ENCRYPTED);

    skip_unless(WITH_OFFICE);
    g_autoptr(GString) zip = zip_writer_pack(bytes_from_string(
        MEMBER("META-INF/manifest.xml") "<m:manifest><m:encryption-data/></m:manifest>"));
    assert_int_equal(get_flags("a.odt", bytes_from_gstring(zip)), ATTACHMENT_ENCRYPTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_libreoffice_files),
        cmocka_unit_test(test_word_documents),
        cmocka_unit_test(test_spreadsheets_and_slides),
        cmocka_unit_test(test_rtf),
        cmocka_unit_test(test_encapsulated_html),
        cmocka_unit_test(test_metafile_bitmap),
        cmocka_unit_test(test_any_name_or_container),
        cmocka_unit_test(test_missing_central_directory),
        cmocka_unit_test(test_encryption),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
