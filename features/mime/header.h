/* Parses header fields, encoded words, parameters and addresses. */
#pragma once

#include "features/message/message.h"

#include "features/util/bytes.h"

/* Maximum number of parameter bytes parsed in a Content-Type or Content-Disposition field. */
constexpr int HEADER_MAX_PARAMETER_BYTES = 8192;

typedef struct {
    Bytes name;  /* Field name; empty for a malformed line. */
    Bytes value; /* Raw value including folding whitespace, or the whole malformed line. */
} HeaderField;

/* A parsed Content-Type or Content-Disposition field. No string is nullptr. */
typedef struct {
    char *kind; /* Lower-case type, such as "text/html" or "attachment". */
    char *boundary;
    char *charset;
    char *name;     /* The decoded file name. */
    bool has_delsp; /* Whether the delsp=yes parameter of format=flowed is present. */
} HeaderContent;

void header_init(void);

/* Returns `message` without the byte order mark, empty lines and mbox line before its header. */
Bytes header_skip_preamble(Bytes message);

/* Consumes the next field from `rest`. Returns false at an empty line or the end of input. */
[[nodiscard]] bool header_read_field(Bytes *rest, HeaderField *field);

/* Returns the trimmed value of the first field with one of the space-separated `names`, if any. */
Bytes header_find_value(const GString *headers, const char *names);

/* Returns `value` as one line of UTF-8, with its encoded words (RFC 2047) decoded. */
char *header_decode(Bytes value);

/* Returns the result of header_decode() after text normalisation, and updates `counts`. */
char *header_decode_normalised(Bytes value, NormalisationCounts *counts);

/* Returns `value` as one line of UTF-8, without decoding its encoded words. */
char *header_unfold(Bytes value);

void header_parse_content(Bytes value, bool is_type, HeaderContent *content);
void header_content_clear(HeaderContent *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeaderContent, header_content_clear)

/* Returns the maximum nesting depth of the address groups in `value`. */
guint header_get_group_depth(Bytes value);

/*
 * Appends a Mailbox for each address in `value`. If `value` has no address, appends one Mailbox
 * with only a name.
 */
void header_parse_mailboxes(Bytes value, GArray *mailboxes, NormalisationCounts *counts);

void header_mailbox_clear(Mailbox *mailbox);
