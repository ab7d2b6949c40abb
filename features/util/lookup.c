/* A hash table from 64-bit keys to 32-bit values that is read directly from a mapped file. */
#include "features/util/lookup.h"

/*
 * Keys are stored in ascending order, each at or shortly after its initial index. A search
 * therefore ends at the first larger key, and stays short at a load factor of 5/6.
 */
constexpr size_t OVERFLOW_SLOTS = 256;

typedef struct {
    guint64 key;
    guint32 value;
} KeyValuePair;

static size_t compute_initial_index(guint64 key, size_t slot_count)
{
    return slot_count > OVERFLOW_SLOTS ? ((key >> 32) * (slot_count - OVERFLOW_SLOTS)) >> 32 : 0;
}

void lookup_prefetch(const LookupTable *lookup, guint64 key)
{
    if (lookup->count <= OVERFLOW_SLOTS)
        return;
    const LookupSlot *slot = &lookup->slots[compute_initial_index(key, lookup->count)];
    __builtin_prefetch(slot);
    __builtin_prefetch(slot + 5); /* Prefetch the next cache line too. */
}

guint32 lookup_find(const LookupTable *lookup, guint64 key)
{
    size_t index = compute_initial_index(key, lookup->count);
    /*
     * Three branchless probes skip up to seven smaller keys. Subtracting 1 wraps an empty slot's
     * key around to the maximum value.
     */
    guint32 high = (guint32)(key >> 32) - 1;
    if (lookup->count > OVERFLOW_SLOTS && high != G_MAXUINT32) {
        index += 4 * (lookup->slots[index + 3].key_high - 1 < high);
        index += 2 * (lookup->slots[index + 1].key_high - 1 < high);
        index += lookup->slots[index].key_high - 1 < high;
    }
    for (; index < lookup->count; index++) {
        const LookupSlot *slot = &lookup->slots[index];
        guint64 slot_key = (guint64)slot->key_high << 32 | slot->key_low;
        if (slot->value == 0 || slot_key >= key)
            return slot_key == key ? slot->value : 0;
    }
    return 0;
}

static int compare_pairs(const void *left, const void *right)
{
    guint64 a = ((const KeyValuePair *)left)->key;
    guint64 b = ((const KeyValuePair *)right)->key;
    return (a > b) - (a < b);
}

/* Stores the sorted `pairs` in `slots`. Returns false if they overflow `slot_count`. */
[[nodiscard]] static bool insert_pairs(const KeyValuePair *pairs, size_t pair_count,
                                       LookupSlot *slots, size_t slot_count)
{
    size_t next_index = 0;
    for (size_t i = 0; i < pair_count; i++) {
        next_index = MAX(next_index, compute_initial_index(pairs[i].key, slot_count));
        if (next_index == slot_count)
            return false;
        slots[next_index++] =
            (LookupSlot){pairs[i].key >> 32, (guint32)pairs[i].key, pairs[i].value};
    }
    return true;
}

GBytes *lookup_build(const guint64 *keys, const guint32 *values, size_t count)
{
    g_autofree KeyValuePair *pairs = g_new(KeyValuePair, count + 1);
    for (size_t i = 0; i < count; i++)
        pairs[i] = (KeyValuePair){keys[i], values[i]};
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    for (size_t slot_count = count + count / 5 + OVERFLOW_SLOTS;; slot_count *= 2) {
        g_autofree LookupSlot *slots = g_new0(LookupSlot, slot_count);
        if (insert_pairs(pairs, count, slots, slot_count))
            return g_bytes_new_take(g_steal_pointer(&slots), slot_count * sizeof(LookupSlot));
    }
}

LookupTable lookup_from_bytes(GBytes *slots)
{
    return (LookupTable){g_bytes_get_data(slots, nullptr),
                         g_bytes_get_size(slots) / sizeof(LookupSlot)};
}
