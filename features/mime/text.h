/* Adds a plain or HTML part's text, links and counts to the message. */
#pragma once

#include "features/message/parse_context.h"

/*
 * Adds a plain text part. In all functions of this header, `bytes` is already transfer-decoded, and
 * `charset` may be empty.
 */
void text_read_plain(ParseContext *parser, PartContext part_context, Bytes bytes, Bytes charset,
                     bool has_delsp);

/* Adds an HTML part. Returns ATTACHMENT_SCRIPT and ATTACHMENT_PASSWORD where applicable. */
AttachmentFlags text_read_html(ParseContext *parser, PartContext part_context, Bytes bytes,
                               Bytes charset);

/* Returns `bytes` converted to UTF-8, truncated to LIMIT_TEXT_BYTES and the work budget. */
GString *text_decode(ParseContext *parser, PartContext part_context, Bytes bytes, Bytes charset);

/* Appends the UTF-8 `text` to the message's visible text as a separate line. */
void text_add(ParseContext *parser, PartContext part_context, Bytes text);

/* Adds the links of the QR codes that block characters draw in the UTF-8 `text`. */
void text_read_block_codes(ParseContext *parser, PartContext part_context, Bytes text);
