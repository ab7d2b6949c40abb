/* Detects a file's type from its first bytes, and decodes the rest only if a parser exists. */
#include "features/mime/attachment.h"

#include "base/hash.h"
#include "features/message/budget.h"
#include "features/message/message_text.h"
#include "features/mime/attachment_queue.h"
#include "features/mime/file_type.h"
#include "features/mime/mime_walk.h"
#include "features/mime/text.h"
#include "features/text/transfer_encoding.h"

constexpr int SNIFFED_BYTES = 8192;
constexpr int MAX_NAME_BYTES = 1024;

/* Costs in work units. */
constexpr int FILE_COST = 3000;
constexpr int SNIFFED_BYTE_COST = 4;
constexpr int DATA_URL_BYTE_COST = 2;

void attachment_free(Attachment *attachment)
{
    g_free(attachment->name);
    g_free(attachment);
}

AttachmentFlags attachment_decode(ParseContext *parser, PartContext part_context,
                                  const AttachedFile *file, const FileFormat *format)
{
    DecodeFunction *decode = format->decode;
    if (format->load_plugin) {
        const DecoderPlugin *plugin = format->load_plugin(parse_context_get_error_slot(parser));
        if (!plugin)
            return 0;
        decode = plugin->decode;
    }
    g_autoptr(GString) buffer = g_string_new(nullptr);
    AttachedFile decoded = *file;
    if (!format->keeps_encoding) {
        decoded.body = transfer_encoding_decode(file->body, file->encoding, &parser->work, buffer);
        decoded.encoding = bytes_from_string("");
    }
    if (format->retains_body && !part_context.is_bulk &&
        !budget_retain_buffer(parser, &buffer, &decoded.body))
        return 0;
    if (!part_context.document)
        part_context.document = message_text_add_document(parser, file->name);
    return decode(parser, part_context, &decoded);
}

static AttachmentFlags get_kind(const FileFormat *format)
{
    return format ? format->kind : 0;
}

/* Returns the flags of `file`, and sets `format` to the format to decode it as, or to nullptr. */
static AttachmentFlags classify_file(ParseContext *parser, const AttachedFile *file,
                                     const FileFormat **format)
{
    g_autoptr(GString) buffer = g_string_new(nullptr);
    size_t sniffed_size = parser->scope == MESSAGE_SCOPE_ALL ? SNIFFED_BYTES : 0;
    Bytes head = transfer_encoding_decode(bytes_get_prefix(file->body, sniffed_size),
                                          file->encoding, &parser->work, buffer);
    work_charge(&parser->work, FILE_COST + SNIFFED_BYTE_COST * head.size);
    FileType type = file_type_detect(file->name, file->type, head);
    /* A message has no signature, and its first lines may resemble another format. */
    if (get_kind(type.declared) == ATTACHMENT_MESSAGE && type.declared->is_signature_optional)
        type.detected = type.declared;

    /* The name selects the application that opens a file; the content determines its real type. */
    const FileFormat *claimed = type.named ? type.named : type.declared;
    const FileFormat *actual = type.detected ? type.detected : claimed;
    AttachmentFlags flags =
        get_kind(actual) | (type.name_flags & (ATTACHMENT_EXECUTABLE | ATTACHMENT_DISGUISED));
    bool claims_pdf_or_image = (get_kind(claimed) & (ATTACHMENT_PDF | ATTACHMENT_IMAGE)) != 0;
    bool has_benign_type =
        *file->name ? file_type_has_benign_extension(file->name) : claims_pdf_or_image;
    /* Reporting tools export HTML tables as ".xls" and ".doc", and ".txt" may quote markup. */
    if (has_benign_type &&
        (get_kind(type.detected) == ATTACHMENT_EXECUTABLE ||
         (get_kind(type.detected) & (ATTACHMENT_HTML | ATTACHMENT_ARCHIVE) && claims_pdf_or_image)))
        flags |= ATTACHMENT_DISGUISED;

    /* The original headers in a bounce contain host names that are not links. */
    bool is_plain_text =
        !strstr(file->type, "rfc822") &&
        (g_str_has_prefix(file->type, "text/") || file_type_has_text_extension(file->name) ||
         bytes_has_prefix(head, "[internetshortcut]"));
    if (head.size == 0)
        *format = nullptr;
    else if (type.detected || (claimed && claimed->is_signature_optional))
        *format = actual->decode || actual->load_plugin ? actual : nullptr;
    else
        *format = is_plain_text ? &file_format_plain_text : nullptr;
    return flags;
}

/* Decodes or queues `file`, and adds its flags to `attachment` unless that is nullptr. */
static void read_file(ParseContext *parser, PartContext part_context, const AttachedFile *file,
                      Attachment *attachment)
{
    const FileFormat *format;
    AttachmentFlags flags = file->flags | classify_file(parser, file, &format);
    if (format) {
        bool is_body = format->schedule == SCHEDULE_WITH_BODY && parser->deferred_parts;
        part_context.is_attached |= attachment && !is_body;
        if (part_context.is_bulk || format->schedule >= SCHEDULE_IMMEDIATE)
            flags |= attachment_decode(parser, part_context, file, format);
        else
            attachment_queue_add(parser, part_context, file, format, attachment);
    }
    if (attachment)
        attachment->flags |= flags;
}

void attachment_read(ParseContext *parser, PartContext part_context, const AttachedFile *file)
{
    Bytes name = bytes_get_utf8_prefix(bytes_from_string(file->name), MAX_NAME_BYTES);
    Attachment *attachment = g_new0(Attachment, 1);
    attachment->name = g_strndup(name.data, name.size);
    g_ptr_array_insert(parser->message->attachments, (gint)parser->attachment_index++, attachment);
    part_context.document = nullptr;
    read_file(parser, part_context, file, attachment);
}

static void read_embedded_file(ParseContext *parser, PartContext part_context,
                               const AttachedFile *file, EmbeddedRole role)
{
    part_context.depth++;
    if (!mime_walk_reserve_part(parser, part_context, file->body.size) ||
        !work_has_capacity(&parser->work, FILE_COST))
        return;
    g_autoptr(GString) buffer = g_string_new(nullptr);
    AttachedFile decoded = *file;
    decoded.encoding = bytes_from_string("");
    decoded.body = file->encoding.size
                       ? transfer_encoding_decode(file->body, file->encoding, &parser->work, buffer)
                       : file->body;
    /* Outside the queue, files are queued and parts are deferred, so they outlive this call. */
    bool is_retained =
        parser->retained_buffers && parser->retained_buffers->data == decoded.body.data;
    if (!part_context.is_bulk && !is_retained) {
        if (decoded.body.data != buffer->str)
            decoded.body = bytes_from_gstring(bytes_append(buffer, decoded.body));
        work_charge(&parser->work, decoded.body.size / 2);
        if (!budget_retain_buffer(parser, &buffer, &decoded.body))
            return;
    }
    Bytes charset = bytes_from_string(file->charset);
    if (role == EMBEDDED_ATTACHMENT)
        attachment_read(parser, part_context, &decoded);
    else if (role == EMBEDDED_MESSAGE)
        mime_walk_attached_message(parser, part_context, decoded.body);
    else if (role == EMBEDDED_ENTITY)
        mime_walk_embedded_entity(parser, part_context, decoded.body);
    else if (role == EMBEDDED_BODY && strcmp(file->type, "text/html") == 0)
        text_read_html(parser, part_context, decoded.body, charset);
    else if (role == EMBEDDED_BODY && strcmp(file->type, "text/plain") == 0)
        text_read_plain(parser, part_context, decoded.body, charset, false);
    else
        read_file(parser, part_context, &decoded, nullptr);
}

const EmbeddedReader attachment_embedded_reader = {read_embedded_file};

void attachment_read_data_url(ParseContext *parser, PartContext part_context, Bytes url)
{
    if (parser->scope != MESSAGE_SCOPE_ALL)
        return;
    Bytes header = bytes_split(&url, ',');
    part_context.depth++;
    bool is_html = bytes_find(header, "html") != nullptr;
    if ((url.size < BUDGET_MIN_IMAGE_BYTES && !is_html) ||
        !work_reserve(&parser->work, DATA_URL_BYTE_COST * url.size + 10 * bytes_count(url, "%")))
        return;
    /* Legitimate HTML repeats its icons many times, so duplicate images are skipped. */
    if (!is_html &&
        !g_hash_table_add(parser->seen_hashes, GSIZE_TO_POINTER(hash_bytes(url.data, url.size, 0))))
        return;
    if (part_context.depth > LIMIT_NESTING ||
        (!part_context.is_bulk && parser->embedded_file_count++ >= LIMIT_EMBEDDED_FILES)) {
        parse_context_record_limit(parser, "pages embed too many files");
        return;
    }
    g_autoptr(GString) buffer = g_string_sized_new(url.size);
    bytes_unescape(buffer, url, '%');
    AttachedFile file = {"",
                         is_html ? "text/html" : "",
                         "",
                         bytes_from_gstring(buffer),
                         bytes_from_string(bytes_find(header, ";base64") ? "base64" : ""),
                         0};
    part_context.is_links_only |= !is_html;
    if (part_context.is_bulk || budget_retain_buffer(parser, &buffer, &file.body))
        read_file(parser, part_context, &file, nullptr);
}
