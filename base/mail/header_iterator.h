/* Iterates over a message's header fields as raw bytes. Only a sandboxed worker parses mail. */
#pragma once

#include <glib.h>
#include <string.h>

/*
 * Returns the first line at or after `line` that is not a continuation line (RFC 5322 folding), or
 * `end`. Every reader of header fields finds the end of a field with it.
 */
static inline const char *header_iterator_skip_continuations(const char *line, const char *end)
{
    while (line < end && (*line == ' ' || *line == '\t')) {
        const char *line_feed = memchr(line, '\n', (size_t)(end - line));
        line = line_feed ? line_feed + 1 : end;
    }
    return line;
}

typedef struct {
    /* Start of the next field; after the last, the empty line before the body. */
    const char *cursor;
    const char *end;
    const char *name;  /* Start of the current field's name. */
    const char *value; /* Value of the current field, not unfolded. */
    size_t value_size;
} HeaderIterator;

/* Returns an iterator positioned before the first field. `message` must outlive it. */
HeaderIterator header_iterator_from_message(GBytes *message);

/*
 * Advances to the next field whose name is in `names`, ignoring case. Returns false if there is
 * none.
 */
bool header_iterator_find_next(HeaderIterator *iterator, const char *const *names);
