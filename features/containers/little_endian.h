/* Reads the little-endian fields of Microsoft's mail formats. */
#pragma once

#include "features/util/bytes.h"

/* Consumes and returns the first `size` bytes of `rest`, or all of them if there are fewer. */
static inline Bytes little_endian_consume_bytes(Bytes *rest, size_t size)
{
    Bytes field = bytes_get_prefix(*rest, size);
    *rest = bytes_skip(*rest, size);
    return field;
}

/* Consumes an unsigned integer of `size` bytes, at most 8. Missing bytes are read as 0. */
static inline guint64 little_endian_consume_integer(Bytes *rest, size_t size)
{
    Bytes field = little_endian_consume_bytes(rest, size);
    guint64 value = 0;
    for (size_t i = 0; i < field.size; i++)
        value |= (guint64)(guchar)field.data[i] << 8 * i;
    return value;
}
