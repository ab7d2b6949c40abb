/* Finds the uuencoded files in a plain text body, which mail clients display as attachments. */
#pragma once

#include "features/message/parse_context.h"

/*
 * Reads each file in `body` as an attachment, and returns the remaining text: `body` itself if it
 * has no file, and otherwise the content of a new `*buffer`, which the caller frees.
 */
Bytes uuencode_extract_files(ParseContext *parser, PartContext part_context, Bytes body,
                             Bytes charset, GString **buffer);
