/* An open-addressing hash index over a constant table. */
#include "features/util/name_index.h"

static const char *get_row_name(const NameIndex *index, guint row)
{
    return *(const char *const *)((const char *)index->rows + row * index->row_size);
}

/* Returns the first eight bytes of `name`, with bit 5 set in each upper-case letter. */
static inline guint64 load_lower_case_prefix(Bytes name)
{
    constexpr guint64 BYTE_ONES = 0x0101010101010101U;
    guint64 prefix = simd_load_half(name.data, MIN(name.size, sizeof prefix));
    guint64 low_bits = prefix & 0x7f * BYTE_ONES;
    guint64 upper_case_mask =
        (low_bits + (0x80 - 'A') * BYTE_ONES) & ~(low_bits + (0x7f - 'Z') * BYTE_ONES) & ~prefix;
    return prefix | (upper_case_mask & 0x80 * BYTE_ONES) >> 2;
}

/* Returns the slot that contains `name`, or else the empty slot for inserting it. */
[[gnu::always_inline]] static inline guint8 *find_slot(NameIndex *index, Bytes name)
{
    guint64 prefix = load_lower_case_prefix(name);
    for (guint64 position = (prefix + name.size) * 0x9e3779b97f4a7c15U >> 54;; position++) {
        guint8 *slot = &index->slots[position % NAME_INDEX_SLOTS];
        guint row = *slot - 1U;
        if (!*slot || (index->name_prefixes[row] == prefix && index->name_sizes[row] == name.size &&
                       (name.size <= sizeof prefix ||
                        bytes_has_prefix(bytes_skip(name, sizeof prefix),
                                         get_row_name(index, row) + sizeof prefix))))
            return slot;
    }
}

int name_index_find(NameIndex *index, Bytes name)
{
    if (g_once_init_enter(&index->is_built)) {
        for (guint row = 0; row < index->row_count; row++) {
            Bytes row_name_bytes = bytes_from_string(get_row_name(index, row));
            index->name_prefixes[row] = load_lower_case_prefix(row_name_bytes);
            index->name_sizes[row] = (guint8)row_name_bytes.size;
            *find_slot(index, row_name_bytes) = (guint8)(row + 1);
        }
        g_once_init_leave(&index->is_built, true);
    }
    return *find_slot(index, name) - 1;
}
