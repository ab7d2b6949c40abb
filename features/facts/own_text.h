/* Finds what the sender of a body wrote: the text before a quotation, and the signature. */
#pragma once

#include "features/util/bytes.h"

/* Returns the offset of the line that introduces a quoted or forwarded message, or `text.size`. */
size_t own_text_find_quote(Bytes text);

/*
 * Returns the signature in the opening of `text`: the short line that starts with a word of
 * `sender_name` and the next lines, or else the last lines. The result may be empty.
 */
Bytes own_text_find_signature(Bytes text, Bytes sender_name);
