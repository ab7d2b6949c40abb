/* Converts bytes to UTF-8, interpreting charset labels as mail clients do. */
#pragma once

#include "features/util/bytes.h"

/* Disables ICU's file access, since all its tables are in its data library. */
void charset_init(void);

/*
 * Appends `bytes` to `out` as valid UTF-8, converting CRLF to LF and removing NUL. The charset
 * `label` may be empty.
 */
void charset_append(GString *out, Bytes bytes, Bytes label);
