/* Joins flowed lines in place. A line is continued only by a line of the same quote depth. */
#include "features/text/flowed.h"

#include "features/util/bytes.h"

/* Consumes the quote marks, which some clients separate by spaces, and a stuffed space. */
static guint consume_quote_marks(Bytes *line)
{
    guint depth = 0;
    for (; bytes_has_prefix(*line, ">") || (depth && bytes_has_prefix(*line, " >")); depth++)
        bytes_split(line, '>');
    *line = bytes_skip(*line, bytes_has_prefix(*line, " "));
    return depth;
}

void flowed_join_lines(GString *text)
{
    size_t length = 0;
    guint previous_depth = 0;
    bool is_previous_flowed = false;
    for (Bytes rest = bytes_from_gstring(text); rest.size;) {
        const char *start = rest.data;
        Bytes content = bytes_split(&rest, '\n');
        guint depth = consume_quote_marks(&content);
        bool is_signature_separator = bytes_equal(content, "-- ");
        if (is_previous_flowed && depth == previous_depth && !is_signature_separator) {
            length -= strlen(" \n");
            start = content.data;
        }
        is_previous_flowed =
            content.size && bytes_get_end(content)[-1] == ' ' && !is_signature_separator;
        previous_depth = depth;
        memmove(text->str + length, start, (size_t)(rest.data - start));
        length += (size_t)(rest.data - start);
    }
    g_string_truncate(text, length);
}
