/* Reads a file or standard input, and transparently decompresses gzip data. */
#pragma once

#include <glib.h>

typedef struct InputStream InputStream;

/* Opens `path`, or standard input if `path` is "-". */
[[nodiscard]] InputStream *input_open(const char *path, GError **error);
void input_free(InputStream *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputStream, input_free)

/*
 * Appends the next line and its line feed to `out`, discarding bytes that would make `out` longer
 * than `limit`. Returns false at the end of the input or after a read error.
 */
bool input_read_line(InputStream *input, GString *out, size_t limit);

/* Returns up to 64 KiB of input without consuming it. The data is valid until the next read. */
const char *input_peek(InputStream *input, size_t *size);

/* Appends the remaining input to `out`, until `out` is `limit` bytes long. */
void input_read_remaining(InputStream *input, GString *out, size_t limit);

/* Returns false, with an error that names the file, if any previous read failed. */
[[nodiscard]] bool input_check_error(const InputStream *input, GError **error);
