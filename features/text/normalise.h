/* Normalises obfuscated Unicode text to the words that the recipient sees. */
#pragma once

#include <glib.h>

typedef struct {
    guint invisible_count;      /* Zero-width characters removed from inside words. */
    guint homoglyph_word_count; /* Words whose homoglyphs or styled letters became Latin. */
} NormalisationCounts;

/*
 * Appends the normalised form of UTF-8 `text` to `out`, preserving case and accents. `counts` may
 * be nullptr.
 */
void normalise_append(GString *out, const char *text, size_t length, NormalisationCounts *counts);

/*
 * Returns an upper estimate of the work units (see work.h) for normalise_append(), excluding NFKC
 * expansion.
 */
size_t normalise_get_cost(const char *text, size_t length);

/*
 * Returns `text` as lower-case ASCII for comparing names, with accents removed and every homoglyph
 * mapped to its Latin letter.
 */
char *normalise_to_ascii(const char *text);
