/* Writes the header fields of a MAPI message (MS-OXCMAIL). */
#pragma once

#include "features/containers/mapi.h"

/*
 * Appends the transport headers of `message` without those that describe its former MIME
 * structure, and derives each missing field from the properties.
 */
void mapi_headers_append(GString *out, const MapiObject *message, guint code_page);

/* Appends UTF-8 `text` as a quoted string, which contains an encoded word if `text` needs one. */
void mapi_headers_append_quoted(GString *out, const char *text);
