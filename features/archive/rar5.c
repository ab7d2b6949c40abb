/* Parses the block structure of the RAR 5.0 archive format (rarlab.com/technote.htm). */
#include "features/archive/rar5.h"

#define SIGNATURE "Rar!\x1a\x07\x01" /* The signature includes the terminating NUL. */
constexpr int CRC_BYTES = 4;
constexpr int BLOCK_TYPE_FILE = 2;
constexpr int BLOCK_TYPE_ENCRYPTION = 4;
constexpr int BLOCK_TYPE_END = 5;
constexpr int BLOCK_HAS_EXTRA_AREA = 1;
constexpr int BLOCK_HAS_DATA_AREA = 2;
constexpr int RECORD_TYPE_ENCRYPTION = 1;
constexpr int BLOCK_COST = 40;
constexpr int EXTRA_BYTE_COST = 4;

/* Consumes a variable-length integer from `rest`: 7 bits per byte, least significant first. */
static guint64 consume_varint(Bytes *rest)
{
    guint64 value = 0;
    for (guint shift = 0; rest->size && shift < 64; shift += 7) {
        guchar byte = (guchar)rest->data[0];
        *rest = bytes_skip(*rest, 1);
        value |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* Consumes a length-prefixed record from `rest` and returns its content. */
static Bytes consume_record(Bytes *rest)
{
    guint64 size = consume_varint(rest);
    Bytes record = bytes_get_prefix(*rest, MIN(size, rest->size));
    *rest = bytes_skip(*rest, record.size);
    return record;
}

static bool has_encryption_record(Bytes extra_area)
{
    while (extra_area.size) {
        Bytes record = consume_record(&extra_area);
        if (consume_varint(&record) == RECORD_TYPE_ENCRYPTION)
            return true;
    }
    return false;
}

Bytes rar5_get_blocks(Bytes archive)
{
    bool is_rar5 =
        archive.size >= sizeof SIGNATURE && memcmp(archive.data, SIGNATURE, sizeof SIGNATURE) == 0;
    return bytes_skip(archive, is_rar5 ? sizeof SIGNATURE : archive.size);
}

bool rar5_consume_file(Bytes *blocks, WorkBudget *work, bool *encrypted)
{
    while (blocks->size && work_reserve(work, BLOCK_COST)) {
        *blocks = bytes_skip(*blocks, CRC_BYTES);
        Bytes header = consume_record(blocks);
        guint64 type = consume_varint(&header);
        guint64 flags = consume_varint(&header);
        guint64 extra_size = flags & BLOCK_HAS_EXTRA_AREA ? consume_varint(&header) : 0;
        guint64 data_size = flags & BLOCK_HAS_DATA_AREA ? consume_varint(&header) : 0;
        bool is_last = type == BLOCK_TYPE_ENCRYPTION || type == BLOCK_TYPE_END;
        *blocks = bytes_skip(*blocks, is_last ? blocks->size : MIN(data_size, blocks->size));
        if (type != BLOCK_TYPE_FILE && type != BLOCK_TYPE_ENCRYPTION)
            continue;
        Bytes extra_area = bytes_skip(header, header.size - MIN(extra_size, header.size));
        *encrypted = type == BLOCK_TYPE_ENCRYPTION ||
                     (work_reserve(work, EXTRA_BYTE_COST * extra_area.size) &&
                      has_encryption_record(extra_area));
        return true;
    }
    return false;
}
