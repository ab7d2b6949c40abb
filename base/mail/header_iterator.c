/* Iterates over a message's header fields as raw bytes. */
#include "base/mail/header_iterator.h"

HeaderIterator header_iterator_from_message(GBytes *message)
{
    gsize size;
    const char *data = g_bytes_get_data(message, &size);
    const char *start = size ? data : "";
    return (HeaderIterator){.cursor = start, .end = start + size};
}

static const char *find_field_end(const char *start, const char *end)
{
    const char *line_feed = memchr(start, '\n', end - start);
    return line_feed ? header_iterator_skip_continuations(line_feed + 1, end) : end;
}

static bool is_name_in_list(const char *name, size_t length, const char *const *names)
{
    while (length > 0 && g_ascii_isspace(name[length - 1]))
        length--;
    for (; *names; names++)
        if (strlen(*names) == length && g_ascii_strncasecmp(name, *names, length) == 0)
            return true;
    return false;
}

bool header_iterator_find_next(HeaderIterator *iterator, const char *const *names)
{
    while (iterator->cursor < iterator->end && *iterator->cursor != '\r' &&
           *iterator->cursor != '\n') {
        const char *start = iterator->cursor;
        iterator->cursor = find_field_end(start, iterator->end);
        const char *colon = memchr(start, ':', iterator->cursor - start);
        if (colon && is_name_in_list(start, colon - start, names)) {
            iterator->name = start;
            iterator->value = colon + 1;
            iterator->value_size = iterator->cursor - iterator->value;
            return true;
        }
    }
    return false;
}
