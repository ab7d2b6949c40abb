/* Adds the text and links of a plain text attachment. */
#include "features/mime/text_file.h"

#include "features/message/budget.h"
#include "features/message/links.h"
#include "features/mime/text.h"
#include "features/text/transfer_encoding.h"

static void read_slice(ParseContext *parser, PartContext part_context, const AttachedFile *file,
                       Bytes slice)
{
    g_autoptr(GString) buffer = g_string_new(nullptr);
    Bytes bytes = transfer_encoding_decode(slice, file->encoding, &parser->work, buffer);
    g_autoptr(GString) text =
        text_decode(parser, part_context, bytes, bytes_from_string(file->charset));
    decoder_add_text(parser, part_context, bytes_from_gstring(text));
    links_add_from_text(parser, part_context, bytes_from_gstring(text), LINK_TEXT);
    text_read_block_codes(parser, part_context, bytes_from_gstring(text));
    parser->link_search_bytes += slice.size;
}

AttachmentFlags text_file_decode(ParseContext *parser, PartContext part_context,
                                 const AttachedFile *file)
{
    size_t max_size = parser->link_search_bytes < BUDGET_TOTAL_LINK_SEARCH_BYTES
                          ? BUDGET_LINK_SEARCH_BYTES
                          : OVERFLOW_TEXT_BYTES;
    if (file->body.size <= max_size) {
        read_slice(parser, part_context, file, file->body);
        return 0;
    }
    read_slice(parser, part_context, file, bytes_get_prefix(file->body, max_size / 2));
    Bytes tail = bytes_skip(file->body, file->body.size - max_size / 2);
    /* Base64 decoding resynchronises at the start of a line. */
    if (bytes_has_prefix(file->encoding, "base64"))
        bytes_split(&tail, '\n');
    read_slice(parser, part_context, file, tail);
    return 0;
}
