/* Lists the file formats. To support another one, write its DecodeFunction and add a row. */
#include "features/mime/file_formats.h"

#include "base/file_format.h"
#include "config.h"
#include "features/containers/containers.h"
#include "features/containers/tnef.h"
#include "features/image/image.h"
#include "features/image/qr_plugin.h"
#include "features/image/webp_plugin.h"
#include "features/mime/archive_reader.h"
#include "features/mime/calendar.h"
#include "features/mime/mime_walk.h"
#include "features/mime/text.h"
#include "features/mime/text_file.h"
#include "features/ocr/ocr.h"
#include "features/office/office.h"
#include "features/pdf/pdf.h"

/* A FileSignature. The string literal `magic` may contain NUL bytes. */
#define SIGNATURE(offset, magic) {offset, {magic, sizeof(magic) - 1}}

/* Defines load_NAME_plugin() for FileFormat.load_plugin. */
#define DEFINE_PLUGIN_LOADER(name)                                                                 \
    [[maybe_unused]] static const DecoderPlugin *load_##name##_plugin(GError **error)              \
    {                                                                                              \
        return PLUGIN_LOAD(name, error);                                                           \
    }

DEFINE_PLUGIN_LOADER(archive)
DEFINE_PLUGIN_LOADER(office)

static bool has_html_prefix(Bytes head)
{
    static const char *const tags[] = {"<html",   "<!doctype html", "<svg",   "<body",
                                       "<script", "<form",          "<meta ", "<a ",
                                       "<iframe", "<div",           "<table", "<p>"};
    char ascii[4096];
    size_t size = 0;
    /* Removing the byte order mark and NUL bytes converts UTF-16 markup to ASCII. */
    for (size_t i = 0; i < head.size && size < sizeof ascii; i++)
        if (head.data[i] && (size || g_ascii_isgraph(head.data[i])))
            ascii[size++] = head.data[i];
    Bytes text = {ascii, size};
    if (!bytes_has_prefix(text, "<"))
        return false;
    /* XML matches only the first 3 tags (XHTML, SVG). An unterminated comment may be padding. */
    size_t count = bytes_has_prefix(text, "<?xml") ? 3 : G_N_ELEMENTS(tags);
    for (size_t i = 0; i < count; i++)
        if (bytes_find(text, tags[i]))
            return true;
    return bytes_has_prefix(text, "<!--") && !bytes_find(text, "-->");
}

/* The signature "BM" also starts text, so the size of the info header must be plausible too. */
static bool has_bmp_header(Bytes head)
{
    return head.size >= 26 && memcmp(head.data, "BM", 2) == 0 && (guchar)head.data[14] >= 12 &&
           memcmp(head.data + 15, "\0\0", 3) == 0;
}

static bool has_dos_header(Bytes head)
{
    return head.size >= 64 && memcmp(head.data, "MZ", 2) == 0 && memchr(head.data, 0, 64);
}

/* PDF viewers accept arbitrary bytes before the header. */
static bool has_pdf_header(Bytes head)
{
    return bytes_find(bytes_get_prefix(head, 1024), "%pdf-") != nullptr;
}

static bool has_calendar_prefix(Bytes head)
{
    return bytes_has_prefix(bytes_trim(head), "begin:vcalendar");
}

static AttachmentFlags decode_html(ParseContext *parser, PartContext part_context,
                                   const AttachedFile *file)
{
    return text_read_html(parser, part_context, file->body, bytes_from_string(file->charset));
}

static AttachmentFlags decode_message(ParseContext *parser, PartContext part_context,
                                      const AttachedFile *file)
{
    mime_walk_attached_message(parser, part_context, file->body);
    return 0;
}

static AttachmentFlags decode_calendar(ParseContext *parser, PartContext part_context,
                                       const AttachedFile *file)
{
    calendar_read(parser, part_context, file->body, bytes_from_string(file->charset));
    return 0;
}

#if WITH_QR
static AttachmentFlags decode_image(ParseContext *parser, PartContext part_context,
                                    const AttachedFile *file)
{
    image_read(parser, part_context, file->body);
    return 0;
}
#endif

/* A format inside a container precedes that container, and exact signatures precede heuristics. */
const FileFormat file_formats[] = {
    {
        .kind = ATTACHMENT_IMAGE,
        .extensions = "png jpg jpeg gif bmp webp tif tiff heic",
        .media_types = "image/png image/jpeg image/jpg image/gif image/bmp image/webp image/tiff",
        .signatures = {SIGNATURE(0, "\x89PNG\r\n"), SIGNATURE(0, "\xff\xd8\xff"),
                       SIGNATURE(0, "GIF87a"), SIGNATURE(0, "GIF89a"), SIGNATURE(8, "WEBPVP8")},
        .matches_head = has_bmp_header,
        .schedule = SCHEDULE_IMAGE,
        .min_byte_cost = 8,
#if WITH_QR
        .decode = decode_image,
#endif
    },
    {
        /* OOXML and ODF. Under another name, a package arrives through the archive decoder. */
        .extensions = "docx docm dotx dotm xlsx xlsm xltx xltm xlsb xlam pptx pptm ppsx ppsm potx "
                      "potm ppam odt ott ods ots odp otp odg otg odm fodt fods fodp fodg",
        .media_types =
            "application/vnd.openxmlformats-officedocument.* application/vnd.oasis.opendocument.*",
        .signatures = {SIGNATURE(0, "PK\3\4")},
        .has_shared_signature = true,
        .matches_head = office_is_flat_xml,
        .load_plugin = WITH_OFFICE ? load_office_plugin : nullptr,
    },
    {
        /* Other documents in a ZIP container, which do not count as archives. */
        .extensions = "epub pages numbers key vsdx xps pkpass",
        .signatures = {SIGNATURE(0, "PK\3\4")},
        .has_shared_signature = true,
    },
    {
        /* Word accepts this truncated signature. */
        .extensions = "rtf",
        .signatures = {SIGNATURE(0, "{\\rt")},
        .decode = office_decode_rtf,
    },
    {
        .kind = ATTACHMENT_ARCHIVE,
        .extensions = "zip 7z rar tar gz tgz bz2 xz cab lzh arj ace svgz",
        .media_types = "application/zip application/x-zip-compressed application/gzip "
                       "application/x-7z-compressed application/x-rar-compressed "
                       "application/vnd.rar application/x-tar",
        .signatures = {SIGNATURE(0, "PK\3\4"), SIGNATURE(0, "7z\xbc\xaf\x27\x1c"),
                       SIGNATURE(0, "Rar!\x1a\x07"), SIGNATURE(0, "\x1f\x8b\x08"),
                       SIGNATURE(0, "\3757zXZ"), SIGNATURE(4, "1AY&SY"), SIGNATURE(0, "MSCF"),
                       SIGNATURE(257, "ustar")},
        .load_plugin = WITH_ARCHIVES ? load_archive_plugin : nullptr,
    },
    {
        .kind = ATTACHMENT_MESSAGE,
        .extensions = "msg oft",
        .media_types = "application/vnd.ms-outlook application/x-msg",
        .signatures = {SIGNATURE(0, FILE_FORMAT_OLE_SIGNATURE)},
        .has_shared_signature = true,
        .matches_head = containers_has_msg_header,
        .decode = WITH_MSG ? containers_decode_msg : nullptr,
    },
    {
        .signatures = {SIGNATURE(0, TNEF_SIGNATURE)},
        .decode = containers_decode_tnef,
    },
    {
        .extensions = "p7m",
        .media_types = "application/pkcs7-mime application/x-pkcs7-mime",
        .matches_head = containers_has_signed_data_header,
        .schedule = SCHEDULE_WITH_BODY,
        .decode = WITH_SMIME ? containers_decode_signed_data : nullptr,
    },
    {
        .kind = ATTACHMENT_EXECUTABLE,
        .extensions =
            "exe com scr pif cpl dll msi msix appx msc bat cmd ps1 vbs vbe js jse wsf wsh hta jar "
            "apk lnk url scf reg chm iso img vhd vhdx one docm dotm xlsm xlam xll pptm ppam iqy",
        .media_types = "application/x-msdownload application/x-dosexec application/hta",
        /* An ELF file and a Windows shortcut (.lnk). */
        .signatures = {SIGNATURE(0, "\177ELF"), SIGNATURE(4, "\x01\x14\x02")},
        .matches_head = has_dos_header,
    },
    {
        /* Any OLE compound file that no earlier row recognises. */
        .signatures = {SIGNATURE(0, FILE_FORMAT_OLE_SIGNATURE)},
        .decode = office_decode_compound_file,
    },
    {
        .kind = ATTACHMENT_HTML,
        .extensions = "html htm shtml shtm xhtml xht svg",
        .media_types = "text/html application/xhtml+xml image/svg+xml",
        .matches_head = has_html_prefix,
        .is_signature_optional = true,
        .schedule = SCHEDULE_IMMEDIATE,
        .decode = decode_html,
    },
    {
        .kind = ATTACHMENT_PDF,
        .extensions = "pdf",
        .media_types = "application/pdf application/x-pdf",
        .matches_head = has_pdf_header,
        .schedule = SCHEDULE_DOCUMENT,
        .min_byte_cost = 3,
#if WITH_PDF
        .decode = pdf_decode,
#endif
    },
    {
        .kind = ATTACHMENT_CALENDAR,
        .extensions = "ics vcs ical",
        .media_types = "text/calendar application/ics text/x-vcalendar",
        .matches_head = has_calendar_prefix,
        .is_signature_optional = true,
        .decode = decode_calendar,
    },
    {
        .kind = ATTACHMENT_MESSAGE,
        .extensions = "eml mht mhtml",
        .media_types = "message/rfc822 message/global message/news",
        .is_signature_optional = true,
        .schedule = SCHEDULE_IMMEDIATE,
        .retains_body = true,
        .decode = decode_message,
    },
};
const size_t file_format_count = G_N_ELEMENTS(file_formats);

const FileFormat file_format_plain_text = {.keeps_encoding = true, .decode = text_file_decode};

bool file_formats_load_decoders(GError **error)
{
    if (!containers_load_plugins(error))
        return false;
    for (size_t i = 0; i < file_format_count; i++)
        if (file_formats[i].load_plugin && !file_formats[i].load_plugin(error))
            return false;
    return !WITH_QR || (PLUGIN_LOAD(qr, error) && PLUGIN_LOAD(webp, error));
}

bool file_formats_load_plugins(GError **error)
{
    return file_formats_load_decoders(error) && ocr_load_plugin(error);
}
