/* Each container is converted to MIME, which the message parser then reads like other mail. */
#include "features/containers/containers.h"

#include "base/error.h"
#include "base/file_format.h"
#include "config.h"
#include "features/containers/msg_plugin.h"
#include "features/containers/smime_plugin.h"
#include "features/containers/tnef.h"
#include "features/message/budget.h"
#include "features/text/charset.h"

/* The tags and lengths before the content type, and the content type itself. */
constexpr size_t CONTENT_INFO_HEADER_BYTES = 32;
/* Size of the content that is read even if BUDGET_CONTAINER_BYTES is exhausted. */
constexpr size_t MIN_CONTENT_BYTES = LIMIT_MIB;
/* Size of the MIME message that a .msg input file is converted to. */
constexpr size_t MAX_CONVERTED_INPUT_BYTES = 60 * LIMIT_MIB;

bool containers_has_msg_header(Bytes head)
{
    static const char name[] = "_\0_\0s\0u\0b\0s\0t\0g";
    return file_format_is_ole(head.data, head.size) &&
           memmem(head.data, head.size, name, sizeof name);
}

bool containers_has_signed_data_header(Bytes head)
{
    /* The tag of a SEQUENCE is 0x30. */
    return head.size && *head.data == 0x30 &&
           memmem(head.data, MIN(head.size, CONTENT_INFO_HEADER_BYTES), SMIME_SIGNED_DATA_OID,
                  strlen(SMIME_SIGNED_DATA_OID));
}

/* Converts `input` with half of the remaining work, so that the rest can parse the result. */
static GString *convert_within_budget(ParseContext *parser, ConvertFunction *convert, Bytes input)
{
    size_t used_size = MIN(parser->container_bytes + input.size, BUDGET_CONTAINER_BYTES);
    size_t max_size = MAX(BUDGET_CONTAINER_BYTES - used_size, MIN_CONTENT_BYTES);
    WorkScope outer = work_begin_scope(&parser->work, work_get_remaining(&parser->work) / 2);
    GString *content = convert(input, max_size, &parser->work);
    work_end_scope(&parser->work, outer);
    return content;
}

/* Parses and frees the `content` of `container`, unless it is nullptr. */
static AttachmentFlags read_content(ParseContext *parser, PartContext part_context, Bytes container,
                                    const char *name, GString *content, EmbeddedRole role)
{
    if (!content)
        return 0;
    g_autoptr(GString) buffer = content;
    AttachedFile file = {name, "", "", bytes_from_gstring(buffer), bytes_from_string(""), 0};
    parser->container_bytes += container.size + file.body.size;
    /* Outside the queue, decoder_read_embedded() would copy a buffer that is not retained. */
    if (part_context.is_bulk || budget_retain_buffer(parser, &buffer, &file.body))
        decoder_read_embedded(parser, part_context, &file, role);
    parser->container_bytes -= container.size + (buffer ? file.body.size : 0);
    return 0;
}

AttachmentFlags containers_decode_msg(ParseContext *parser, PartContext part_context,
                                      const AttachedFile *file)
{
    const MsgPlugin *plugin = PLUGIN_LOAD(msg, parse_context_get_error_slot(parser));
    GString *message =
        plugin ? convert_within_budget(parser, plugin->convert_file, file->body) : nullptr;
    return read_content(parser, part_context, file->body, "", message, EMBEDDED_MESSAGE);
}

AttachmentFlags containers_decode_tnef(ParseContext *parser, PartContext part_context,
                                       const AttachedFile *file)
{
    return read_content(parser, part_context, file->body, "",
                        convert_within_budget(parser, tnef_convert, file->body), EMBEDDED_ENTITY);
}

AttachmentFlags containers_decode_signed_data(ParseContext *parser, PartContext part_context,
                                              const AttachedFile *file)
{
    const SmimePlugin *plugin = PLUGIN_LOAD(smime, parse_context_get_error_slot(parser));
    GString *content =
        plugin ? convert_within_budget(parser, plugin->extract_content, file->body) : nullptr;
    if (!content)
        return 0;
    /* A signed file, such as "invoice.pdf.p7m", contains the file itself instead of an entity. */
    Bytes name = bytes_from_string(file->name);
    bool is_entity = name.size == 0 || bytes_has_prefix(name, "smime.") ||
                     (g_ascii_isalpha(*content->str) && file_format_is_header_line(content->str));
    size_t suffix_offset = name.size - MIN(name.size, strlen(".p7m"));
    g_autofree char *inner_name =
        g_strndup(name.data,
                  bytes_equal(bytes_skip(name, suffix_offset), ".p7m") ? suffix_offset : name.size);
    return read_content(parser, part_context, file->body, inner_name, content,
                        is_entity ? EMBEDDED_ENTITY : EMBEDDED_ATTACHMENT);
}

bool containers_load_plugins(GError **error)
{
    return (!WITH_MSG || PLUGIN_LOAD(msg, error)) && (!WITH_SMIME || PLUGIN_LOAD(smime, error));
}

GString *containers_convert_msg(GBytes *file, GError **error)
{
    if (!WITH_MSG) {
        error_set(error, EX_DATAERR,
                  "this is an OLE file, and the program was configured with --disable-msg; save "
                  "the message as .eml or mbox");
        return nullptr;
    }
    const MsgPlugin *plugin = PLUGIN_LOAD(msg, error);
    if (!plugin)
        return nullptr;
    charset_init();
    WorkBudget work = {.limit = BUDGET_WORK};
    work_set_deadline(&work, BUDGET_CPU_TIME);
    Bytes bytes = {g_bytes_get_data(file, nullptr), g_bytes_get_size(file)};
    GString *message = plugin->convert_file(bytes, MAX_CONVERTED_INPUT_BYTES, &work);
    if (!message)
        error_set(error, EX_DATAERR,
                  "this is an OLE document or a damaged Outlook .msg file, not mail; save the "
                  "message as .eml or mbox");
    return message;
}
