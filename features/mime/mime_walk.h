/* Traverses a message's MIME structure as a mail client does, and dispatches each part. */
#pragma once

#include "features/message/parse_context.h"
#include "features/mime/mime.h"

/* Parses the body of `entity` before its attachments, so they cannot exhaust the body's budget. */
void mime_walk_message(ParseContext *parser, const MimeEntity *entity);

/* Parses the attached message in `bytes`. Its subject is added as text; no header is trusted. */
void mime_walk_attached_message(ParseContext *parser, PartContext part_context, Bytes bytes);

/* Parses the MIME entity in `bytes` as a part at `part_context`. */
void mime_walk_embedded_entity(ParseContext *parser, PartContext part_context, Bytes bytes);

/* Counts a part of `size` bytes. Returns false if the depth or part count limit excludes it. */
[[nodiscard]] bool mime_walk_reserve_part(ParseContext *parser, PartContext part_context,
                                          size_t size);
