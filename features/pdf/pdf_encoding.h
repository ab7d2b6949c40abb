/* The predefined encodings, glyph names and glyph widths of simple fonts (ISO 32000, annex D). */
#pragma once

#include "features/util/bytes.h"

/* Fills `characters` with the encoding `name`, or with StandardEncoding if it is unknown. */
void pdf_encoding_fill(Bytes name, gunichar characters[256]);

/* Appends the UTF-8 text of the glyph `name`, such as "eacute", "f_i" or "uni20AC", if known. */
void pdf_encoding_append_glyph(GString *out, const char *name);

/* Returns the width of `character` in the standard font `name`, in thousandths of an em. */
guint pdf_encoding_get_standard_width(Bytes name, gunichar character);
