/* The UTF-8 byte order mark (BOM), which Windows programs write at the start of a text file. */
#pragma once

#include <glib.h>

#define BOM "\xef\xbb\xbf"

/* Returns the length of the BOM at the start of `text`, or 0 if there is none. */
static inline size_t bom_get_length(const char *text)
{
    return g_str_has_prefix(text, BOM) ? sizeof BOM - 1 : 0;
}
