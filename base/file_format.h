/* Detects input files that are not in the text or mail format that a command expects. */
#pragma once

#include <glib.h>

/* The functions examine at most this many bytes from the start of a file. */
constexpr size_t FILE_FORMAT_HEAD_BYTES = 4096;

#define FILE_FORMAT_OLE_SIGNATURE "\xd0\xcf\x11\xe0"

/* Returns true if `head` is the start of an OLE compound file, such as an Outlook .msg file. */
bool file_format_is_ole(const char *head, size_t size);

/*
 * Checks that `head` is the start of 8-bit text. Otherwise returns false, with an error that names
 * `path` and the detected format.
 */
[[nodiscard]] bool file_format_check_text(const char *path, const char *head, size_t size,
                                          GError **error);

/*
 * Checks that `head` is the start of a message, an mbox or headerless text, with LF or CRLF line
 * ends. Fails like file_format_check_text().
 */
[[nodiscard]] bool file_format_check_mail(const char *path, const char *head, size_t size,
                                          GError **error);

/* Returns true if the NUL-terminated `line` starts with a header field name and a colon. */
bool file_format_is_header_line(const char *line);
