/* Writes the bodies as alternatives, followed by the attachments, all in base64. */
#include "features/containers/mapi_mime.h"

#include "features/containers/compressed_rtf.h"
#include "features/containers/mapi_headers.h"
#include "features/message/budget.h"
#include "features/office/rtf_parser.h"

/* No line of base64 or of a header starts with "--", so no content can match a boundary. */
#define BOUNDARY_PREFIX "=_mapi_"

/* Costs in work units. */
constexpr int ENCODED_BYTE_COST = 3;
constexpr int BODY_BYTE_COST = 8;
constexpr int HEADER_BYTE_COST = 30;

typedef struct {
    GString *out;
    size_t max_size;
    WorkBudget *work;
    guint boundary_count;
} MimeWriter;

static void write_message(MimeWriter *writer, const MapiObject *message, guint code_page);

/* Starts a multipart entity, and returns the index of its boundary. */
static guint begin_multipart(MimeWriter *writer, const char *subtype)
{
    g_string_append_printf(writer->out,
                           "Content-Type: multipart/%s; boundary=\"" BOUNDARY_PREFIX "%u_\"\n",
                           subtype, ++writer->boundary_count);
    return writer->boundary_count;
}

/* Starts a part of the multipart entity `boundary`. Does nothing if `boundary` is 0. */
static void begin_part(MimeWriter *writer, guint boundary)
{
    if (boundary)
        g_string_append_printf(writer->out, "\n--" BOUNDARY_PREFIX "%u_\n", boundary);
}

static void end_multipart(MimeWriter *writer, guint boundary)
{
    if (boundary)
        g_string_append_printf(writer->out, "\n--" BOUNDARY_PREFIX "%u_--\n", boundary);
}

/* Returns the maximum size of a part's content. It leaves space for base64 and for later parts. */
static size_t get_capacity(const MimeWriter *writer)
{
    return (writer->max_size - MIN(writer->out->len, writer->max_size)) * 2 / 3;
}

/* Reserves and returns the prefix of `bytes` that fits, and costs at most half of the work left. */
static Bytes reserve_prefix(MimeWriter *writer, Bytes bytes, size_t byte_cost)
{
    WorkBudget *work = writer->work;
    Bytes prefix = bytes_get_prefix(bytes, (size_t)work_get_remaining(work) / 2 / byte_cost);
    prefix = bytes_get_prefix(prefix, get_capacity(writer));
    work->is_exceeded |= prefix.size < bytes.size;
    work_charge(work, byte_cost * prefix.size);
    return prefix;
}

/* Ends the header block of a part, and writes its `content`. */
static void write_content(MimeWriter *writer, Bytes content)
{
    content = reserve_prefix(writer, content, ENCODED_BYTE_COST);
    GString *out = g_string_append(writer->out, "Content-Transfer-Encoding: base64\n\n");
    size_t length = out->len;
    g_string_set_size(out, length + (content.size / 3 + 2) * 4 * 73 / 72 + 8);
    int state = 0;
    int saved = 0;
    length += g_base64_encode_step((const guchar *)content.data, content.size, true,
                                   out->str + length, &state, &saved);
    length += g_base64_encode_close(true, out->str + length, &state, &saved);
    g_string_truncate(out, length);
}

static void write_body(MimeWriter *writer, guint boundary, const char *type, const char *charset,
                       Bytes content)
{
    if (content.size == 0)
        return;
    begin_part(writer, boundary);
    g_string_append_printf(writer->out, "Content-Type: %s%s%s\n", type,
                           *charset ? "; charset=" : "", charset);
    write_content(writer, content);
}

/* Returns the string property `id` as UTF-8, truncated to what the budget covers. */
static char *convert_body(MimeWriter *writer, const MapiObject *message, MapiId id, guint code_page)
{
    MapiProperty property = mapi_get_property(message, id);
    property.value = reserve_prefix(writer, property.value, BODY_BYTE_COST);
    return mapi_convert_string(property, code_page);
}

static void write_plain_body(MimeWriter *writer, guint boundary, const MapiObject *message,
                             guint code_page)
{
    g_autofree char *text = convert_body(writer, message, MAPI_PLAIN_BODY, code_page);
    write_body(writer, boundary, "text/plain", "utf-8", bytes_from_string(text));
}

static void write_html_body(MimeWriter *writer, guint boundary, const MapiObject *message)
{
    MapiProperty html = mapi_get_property(message, MAPI_HTML_BODY);
    guint code_page = (guint)mapi_get_integer(message, MAPI_INTERNET_CODE_PAGE);
    if (html.type == MAPI_TYPE_BINARY) {
        g_autofree char *charset = mapi_get_charset(code_page);
        write_body(writer, boundary, "text/html", charset, html.value);
        return;
    }
    g_autofree char *text = convert_body(writer, message, MAPI_HTML_BODY, code_page);
    write_body(writer, boundary, "text/html", "utf-8", bytes_from_string(text));
}

static void write_rtf_body(MimeWriter *writer, guint boundary, const MapiObject *message)
{
    WorkBudget *work = writer->work;
    g_autoptr(GString) rtf = g_string_new(nullptr);
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) / 4);
    compressed_rtf_decode(rtf, mapi_get_property(message, MAPI_RTF_BODY).value,
                          MIN(get_capacity(writer), LIMIT_TEXT_BYTES / 2), work);
    work_end_scope(work, outer);
    outer = work_begin_scope(work, work_get_remaining(work) / 3);
    g_autoptr(GString) html = rtf_extract_html(bytes_from_gstring(rtf), work);
    work_end_scope(work, outer);
    if (html)
        write_body(writer, boundary, "text/html", "utf-8", bytes_from_gstring(html));
    else
        write_body(writer, boundary, "application/rtf", "", bytes_from_gstring(rtf));
}

static guint count_bodies(const MapiObject *message)
{
    return (mapi_get_property(message, MAPI_PLAIN_BODY).value.size > 0) +
           (mapi_get_property(message, MAPI_RTF_BODY).value.size > 0) +
           (mapi_get_property(message, MAPI_HTML_BODY).value.size > 0);
}

static void write_bodies(MimeWriter *writer, const MapiObject *message, guint code_page)
{
    size_t initial_length = writer->out->len;
    guint boundary = count_bodies(message) > 1 ? begin_multipart(writer, "alternative") : 0;
    write_plain_body(writer, boundary, message, code_page);
    write_rtf_body(writer, boundary, message);
    write_html_body(writer, boundary, message);
    end_multipart(writer, boundary);
    if (writer->out->len == initial_length)
        g_string_append(writer->out, "Content-Type: text/plain\n\n");
}

/* Returns the lower-case media type of `attachment`, without parameters. */
static char *get_media_type(const MapiObject *attachment)
{
    if (attachment->embedded_message)
        return g_strdup("message/rfc822");
    g_autofree char *type = mapi_get_string(attachment, MAPI_MEDIA_TYPE, 0);
    size_t length = strspn(type, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/.+-");
    return memchr(type, '/', length) ? g_ascii_strdown(type, (gssize)length)
                                     : g_strdup("application/octet-stream");
}

static char *get_file_name(const MapiObject *attachment, guint code_page)
{
    static const MapiId ids[] = {MAPI_LONG_FILE_NAME, MAPI_SHORT_FILE_NAME, MAPI_DISPLAY_NAME};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        g_autofree char *name = mapi_get_string(attachment, ids[i], code_page);
        if (*name)
            return g_steal_pointer(&name);
    }
    return g_strdup("");
}

static void write_attachment(MimeWriter *writer, const MapiObject *attachment, guint code_page)
{
    GString *out = writer->out;
    Bytes data = mapi_get_property(attachment, MAPI_ATTACHMENT_DATA).value;
    g_autofree char *type = get_media_type(attachment);
    /* Outlook stores a clear-signed message as an attachment with the whole entity (MS-OXOSMIME).
     */
    bool is_entity = g_str_has_prefix(type, "multipart/");
    if (is_entity && bytes_has_prefix(data, "content-") && !bytes_find(data, BOUNDARY_PREFIX)) {
        bytes_append(out, reserve_prefix(writer, data, ENCODED_BYTE_COST));
        return;
    }
    g_autofree char *name = get_file_name(attachment, code_page);
    g_string_append_printf(out, "Content-Type: %s\nContent-Disposition: attachment; filename=",
                           is_entity ? "message/rfc822" : type);
    /* The display name of an embedded message is its subject, which may end like an extension. */
    mapi_headers_append_quoted(out, attachment->embedded_message ? "" : name);
    g_string_append_c(out, '\n');
    if (!attachment->embedded_message) {
        write_content(writer, data);
        return;
    }
    g_string_append_c(out, '\n');
    write_message(writer, attachment->embedded_message, code_page);
}

/* Returns the cost of the properties that become header fields, including the recipients'. */
static size_t get_header_cost(const MapiObject *object)
{
    size_t cost = 0;
    for (guint i = 0; i < object->properties->len; i++) {
        const MapiProperty *property = &g_array_index(object->properties, MapiProperty, i);
        if (!mapi_is_content_property(property->id))
            cost += HEADER_BYTE_COST * property->value.size;
    }
    for (guint i = 0; i < object->recipients->len; i++)
        cost += get_header_cost(object->recipients->pdata[i]);
    return cost;
}

/* `code_page` is that of the enclosing message, and applies if `message` declares none. */
static void write_message(MimeWriter *writer, const MapiObject *message, guint code_page)
{
    guint64 declared = mapi_get_integer(message, MAPI_MESSAGE_CODE_PAGE);
    declared = declared ? declared : mapi_get_integer(message, MAPI_INTERNET_CODE_PAGE);
    code_page = declared ? (guint)declared : code_page;
    if (work_reserve(writer->work, get_header_cost(message)))
        mapi_headers_append(writer->out, message, code_page);
    g_string_append(writer->out, "MIME-Version: 1.0\n");

    const GPtrArray *attachments = message->attachments;
    bool has_body = count_bodies(message) > 0 || attachments->len == 0;
    guint boundary = has_body + attachments->len > 1 ? begin_multipart(writer, "mixed") : 0;
    if (has_body) {
        begin_part(writer, boundary);
        write_bodies(writer, message, code_page);
    }
    for (guint i = 0; i < attachments->len; i++) {
        if (!work_reserve(writer->work, get_header_cost(attachments->pdata[i])))
            continue;
        begin_part(writer, boundary);
        write_attachment(writer, attachments->pdata[i], code_page);
    }
    end_multipart(writer, boundary);
}

GString *mapi_mime_write(const MapiObject *message, size_t max_size, WorkBudget *work)
{
    MimeWriter writer = {g_string_new(nullptr), max_size, work, 0};
    write_message(&writer, message, 0);
    return writer.out;
}
