/* The hash function for all keys in a model file. Changing its output invalidates models. */
#pragma once

#include <glib.h>

/* Returns the 64-bit XXH3 hash of `size` bytes at `data`. */
guint64 hash_bytes(const void *data, size_t size, guint64 seed);

/* Hashes `text` for a GHashTable. It is faster than g_str_hash() on long strings. */
guint hash_string(gconstpointer text);
