/* Accounts for the pixels and buffers that all decoders of a message share. */
#include "features/message/budget.h"

bool budget_reserve_pixels(ParseContext *parser, guint64 pixel_count)
{
    if (!work_reserve(&parser->work, MIN(pixel_count, G_MAXUINT32) * BUDGET_PIXEL_COST))
        return false;
    parser->pixel_count += pixel_count;
    return true;
}

bool budget_retain_buffer(ParseContext *parser, GString **buffer, Bytes *bytes)
{
    if (bytes->data != (*buffer)->str)
        return true;
    if (parser->retained_bytes + bytes->size > LIMIT_RETAINED_BYTES) {
        parse_context_record_limit(parser, "large parts are nested too deeply");
        return false;
    }
    parser->retained_bytes += bytes->size;
    /* A GString's capacity is up to twice its length. */
    char *data = g_realloc(g_string_free(g_steal_pointer(buffer), false), bytes->size + 1);
    parser->retained_buffers = g_slist_prepend(parser->retained_buffers, data);
    bytes->data = data;
    return true;
}
