/* Parses the start header and encoded header of the 7z format (DOC/7zFormat.txt in 7-Zip). */
#include "features/archive/sevenzip.h"

#define SIGNATURE "7z\xbc\xaf\x27\x1c"
constexpr int HEADER_POINTER_OFFSET = 12;
constexpr int START_HEADER_BYTES = 32;
constexpr int CRC_BYTES = 4;
constexpr int MAX_CODERS = 4;
constexpr int CODER_ID_SIZE_MASK = 0x0f;
constexpr int CODER_HAS_PROPERTIES = 0x20;
constexpr int CODER_UNSUPPORTED_FLAGS = 0xd0;
constexpr guint32 UNKNOWN_SIZE = G_MAXUINT32;

enum {
    ID_END = 0x00,
    ID_PACK_INFO = 0x06,
    ID_UNPACK_INFO = 0x07,
    ID_SIZE = 0x09,
    ID_CRC = 0x0a,
    ID_FOLDER = 0x0b,
    ID_UNPACK_SIZE = 0x0c,
    ID_ENCODED_HEADER = 0x17,
};

/* Consumes a little-endian integer of `size` bytes. Bytes past the end of `rest` are 0. */
static guint64 consume_integer(Bytes *rest, guint size)
{
    guint64 value = 0;
    for (guint i = 0; i < MIN(size, rest->size); i++)
        value |= (guint64)(guchar)rest->data[i] << 8 * i;
    *rest = bytes_skip(*rest, size);
    return value;
}

/* Consumes a variable-length integer: each leading 1 bit indicates one additional byte. */
static guint64 consume_varint(Bytes *rest)
{
    guint64 first = consume_integer(rest, 1);
    guint size = 0;
    while (size < 8 && first & 0x80U >> size)
        size++;
    return consume_integer(rest, size) | (size < 8 ? (first & 0x7fU >> size) << 8 * size : 0);
}

static void skip_bytes(Bytes *rest, guint64 size)
{
    *rest = bytes_skip(*rest, MIN(size, rest->size));
}

/* Consumes the next byte of `rest` if it equals `id`, and returns whether it did. */
static bool consume_id(Bytes *rest, guchar id)
{
    bool found = rest->size && (guchar)rest->data[0] == id;
    skip_bytes(rest, found);
    return found;
}

[[nodiscard]] static bool skip_pack_info(Bytes *rest)
{
    if (!consume_id(rest, ID_PACK_INFO))
        return false;
    consume_varint(rest);
    if (consume_varint(rest) != 1 || !consume_id(rest, ID_SIZE))
        return false;
    consume_varint(rest);
    if (consume_id(rest, ID_CRC) && consume_id(rest, true))
        skip_bytes(rest, CRC_BYTES);
    return consume_id(rest, ID_END);
}

/*
 * Returns the largest coder output size. Archivers write one packed stream and a chain of simple
 * coders; any other layout returns UNKNOWN_SIZE.
 */
static guint64 get_unpacked_size(Bytes rest)
{
    if (!skip_pack_info(&rest) || !consume_id(&rest, ID_UNPACK_INFO) ||
        !consume_id(&rest, ID_FOLDER) || consume_varint(&rest) != 1 || !consume_id(&rest, false))
        return UNKNOWN_SIZE;
    guint64 coder_count = consume_varint(&rest);
    if (coder_count > MAX_CODERS)
        return UNKNOWN_SIZE;
    for (guint i = 0; i < coder_count; i++) {
        guint64 flags = consume_integer(&rest, 1);
        if (flags & CODER_UNSUPPORTED_FLAGS)
            return UNKNOWN_SIZE;
        skip_bytes(&rest, flags & CODER_ID_SIZE_MASK);
        if (flags & CODER_HAS_PROPERTIES)
            skip_bytes(&rest, consume_varint(&rest));
    }
    /* A pair of stream indices binds each coder to the previous one. */
    for (guint i = 2; i < 2 * coder_count; i++)
        consume_varint(&rest);
    if (!consume_id(&rest, ID_UNPACK_SIZE))
        return UNKNOWN_SIZE;
    guint64 max_size = 0;
    for (guint i = 0; i < coder_count; i++) {
        guint64 size = consume_varint(&rest);
        max_size = MAX(max_size, size);
    }
    return max_size;
}

size_t sevenzip_get_header_size(Bytes archive)
{
    if (archive.size < START_HEADER_BYTES ||
        memcmp(archive.data, SIGNATURE, strlen(SIGNATURE)) != 0)
        return 0;
    Bytes pointer = bytes_skip(archive, HEADER_POINTER_OFFSET);
    Bytes header = bytes_skip(archive, START_HEADER_BYTES);
    skip_bytes(&header, consume_integer(&pointer, sizeof(guint64)));
    guint64 size = consume_integer(&pointer, sizeof(guint64));
    header = bytes_get_prefix(header, MIN(size, header.size));
    size = consume_id(&header, ID_ENCODED_HEADER) ? get_unpacked_size(header) : header.size;
    return MIN(size, G_MAXUINT32);
}
