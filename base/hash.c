/* The hash function for all keys in a model file. */
#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

guint64 hash_bytes(const void *data, size_t size, guint64 seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

guint hash_string(gconstpointer text)
{
    return (guint)hash_bytes(text, strlen(text), 0);
}
