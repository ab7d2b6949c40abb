/*
 * A set of domains: an open-addressing table of ids in a DomainPool. A search probes hundreds of
 * absent labels, so the table keeps 16-bit fingerprints apart from the ids and compares them in
 * groups. A group also has a filter of the entries that overflowed it, so that most probes read
 * only one cache line although the table is nearly full.
 */
#include "history/lookalike/lookalike_index.h"

#include "features/util/simd.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>

constexpr size_t GROUP_SIZE = 15;
constexpr size_t MAX_ENTRIES_PER_GROUP = 14;
constexpr size_t MAX_ENTRIES_PER_DOMAIN = 2; /* The label and its stem. */
constexpr size_t INITIAL_GROUP_COUNT = 16;
/* The cache misses of this many probes overlap. */
constexpr size_t PROBES_PER_BATCH = 256;
constexpr size_t HUGE_PAGE_SIZE = 2 << 20;
constexpr size_t ID_SIZE = DOMAIN_POOL_ID_BITS / 8;
constexpr size_t MIN_STEM_LENGTH = 5;
/* A stem that more domains share is a generic word, and would make one long probe sequence. */
constexpr guint MAX_DOMAINS_PER_STEM = 4;

typedef guint16 FingerprintVector __attribute__((vector_size(SIMD_BYTES)));

typedef union {
    struct {
        guint16 slots[GROUP_SIZE]; /* Filled from the start. 0 marks a free slot. */
        guint16 overflow_bits;     /* get_overflow_bit() of each entry that found the group full. */
    };
    FingerprintVector halves[2];
} Group;

struct LookalikeTable {
    void *mapping; /* It contains `groups` and `ids`. */
    Group *groups;
    guint8 (*ids)[ID_SIZE];
    size_t group_count;
    size_t entry_count;
};

struct LookalikeIndex {
    DomainPool *pool;
    LookalikeTable table;
    bool is_loading;
    /* The latest result of lookalike_index_add(). A correspondent's records are adjacent. */
    guint32 last_id;
    LetterFilter letters;
};

typedef struct {
    guint32 group;
    guint16 fingerprint;
} Probe;

static Probe start_probe(const LookalikeTable *table, guint64 hash)
{
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
    guint16 fingerprint = hash >> 16;
    return (Probe){(hash >> 32) * table->group_count >> 32, fingerprint + !fingerprint};
}

/* A match with `overflow_bits` is a false positive, which visit_group() discards. */
static bool has_fingerprint(const Group *group, guint16 fingerprint)
{
    return simd_mask_to_bits(
        (SimdVector)((group->halves[0] == fingerprint) | (group->halves[1] == fingerprint)));
}

static guint16 get_overflow_bit(guint16 fingerprint)
{
    return 1 << fingerprint % 16;
}

/* Returns whether an entry with `fingerprint` may be in a group after `group`. */
static bool has_overflowed(const Group *group, guint16 fingerprint)
{
    return group->overflow_bits & get_overflow_bit(fingerprint);
}

static void advance_probe(const LookalikeTable *table, Probe *probe)
{
    probe->group = probe->group + 1 == table->group_count ? 0 : probe->group + 1;
}

static void insert_id(LookalikeTable *table, guint64 hash, guint32 id, guint max_equal_count)
{
    guint equal_count = 0;
    for (Probe probe = start_probe(table, hash);; advance_probe(table, &probe)) {
        Group *group = &table->groups[probe.group];
        bool is_full = group->slots[GROUP_SIZE - 1];
        bool needs_scan = !is_full || has_fingerprint(group, probe.fingerprint);
        for (size_t i = 0; needs_scan && i < GROUP_SIZE; i++) {
            equal_count += group->slots[i] == probe.fingerprint;
            if (equal_count == max_equal_count)
                return;
            if (group->slots[i])
                continue;
            group->slots[i] = probe.fingerprint;
            for (size_t byte = 0; byte < ID_SIZE; byte++)
                table->ids[probe.group * GROUP_SIZE + i][byte] = id >> 8 * byte;
            table->entry_count++;
            return;
        }
        group->overflow_bits |= get_overflow_bit(probe.fingerprint);
    }
}

static void insert_label(LookalikeTable *table, const DomainLabel *label, guint32 id)
{
    insert_id(table, domain_label_compute_hash(label->skeleton, label->length), id, G_MAXUINT);
    size_t stem_length = domain_label_get_stem_length(label);
    if (stem_length >= MIN_STEM_LENGTH)
        insert_id(table, domain_label_compute_hash(label->skeleton, stem_length), id,
                  MAX_DOMAINS_PER_STEM);
}

static bool load_entry(const LookalikeIndex *index, guint32 id, LookalikeEntry *entry)
{
    entry->id = id;
    if (!domain_pool_get(index->pool, id, entry->domain))
        return false;
    domain_label_init(&entry->label, entry->domain);
    return true;
}

static size_t get_table_size(size_t group_count)
{
    return group_count * (sizeof(Group) + GROUP_SIZE * ID_SIZE);
}

static void unmap_table(const LookalikeTable *table)
{
    if (table->mapping)
        munmap(table->mapping, get_table_size(table->group_count) + HUGE_PAGE_SIZE);
}

/* Huge pages save a TLB miss per probe. The padding for their alignment is never resident. */
static void map_table(LookalikeTable *table, size_t group_count)
{
    size_t size = get_table_size(group_count);
    char *mapping = mmap(nullptr, size + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        g_error("cannot allocate %zu bytes for the look-alike index: %s", size, g_strerror(errno));
    table->mapping = mapping;
    table->groups = (void *)(mapping + -(uintptr_t)mapping % HUGE_PAGE_SIZE);
    table->ids = (void *)(table->groups + group_count);
    madvise(table->groups, size, MADV_HUGEPAGE);
}

static LookalikeTable build_table(const LookalikeIndex *index, size_t group_count)
{
    LookalikeTable table = {.group_count = group_count};
    map_table(&table, group_count);
    LookalikeEntry entry = {};
    while (load_entry(index, domain_pool_get_next(index->pool, entry.id), &entry))
        insert_label(&table, &entry.label, entry.id);
    return table;
}

/* The table is rebuilt from the pool, so the old and the new table need not coexist. */
static void rebuild_table(LookalikeIndex *index, size_t group_count)
{
    unmap_table(&index->table);
    index->table = build_table(index, group_count);
}

/*
 * Returns the number of groups to grow to before `domain_count` domains are added, or 0 if they
 * fit. Growth by an eighth keeps the table small, at the cost of more rebuilds.
 */
static size_t compute_grown_group_count(const LookalikeTable *table, size_t domain_count)
{
    size_t entry_count = table->entry_count + MAX_ENTRIES_PER_DOMAIN * domain_count;
    size_t needed_count = entry_count / MAX_ENTRIES_PER_GROUP + 1;
    return needed_count > table->group_count ? needed_count + needed_count / 8 : 0;
}

LookalikeTable *lookalike_index_prepare_table(const LookalikeIndex *index, size_t domain_count)
{
    size_t group_count = compute_grown_group_count(&index->table, domain_count);
    if (!group_count)
        return nullptr;
    LookalikeTable table = build_table(index, group_count);
    return g_memdup2(&table, sizeof table);
}

void lookalike_index_install_table(LookalikeIndex *index, LookalikeTable *table)
{
    unmap_table(&index->table);
    index->table = *table;
    g_free(table);
}

LookalikeIndex *lookalike_index_new(void)
{
    LookalikeIndex *index = g_new0(LookalikeIndex, 1);
    index->pool = domain_pool_new();
    rebuild_table(index, INITIAL_GROUP_COUNT);
    return index;
}

void lookalike_index_set_loading(LookalikeIndex *index, bool is_loading)
{
    index->is_loading = is_loading;
    /* The spare groups postpone the next rebuild by a few percent of the entries. */
    size_t needed_count = index->table.entry_count / MAX_ENTRIES_PER_GROUP;
    if (!is_loading)
        rebuild_table(index, INITIAL_GROUP_COUNT + needed_count + needed_count / 32);
}

void lookalike_index_free(LookalikeIndex *index)
{
    domain_pool_free(index->pool);
    unmap_table(&index->table);
    g_free(index);
}

static bool visit_group(const LookalikeIndex *index, Probe probe, guint64 hash,
                        LookalikeVisitor *visit, void *context)
{
    for (size_t i = 0; i < GROUP_SIZE; i++) {
        if (index->table.groups[probe.group].slots[i] != probe.fingerprint)
            continue;
        const guint8 *id = index->table.ids[probe.group * GROUP_SIZE + i];
        LookalikeEntry entry;
        if (!load_entry(index, id[0] | id[1] << 8 | id[2] << 16, &entry))
            continue;
        const DomainLabel *label = &entry.label;
        entry.is_stem = domain_label_compute_hash(label->skeleton, label->length) != hash;
        if ((!entry.is_stem || domain_label_compute_hash(
                                   label->skeleton, domain_label_get_stem_length(label)) == hash) &&
            visit(&entry, context))
            return true;
    }
    return false;
}

static bool visit_hash(const LookalikeIndex *index, guint64 hash, LookalikeVisitor *visit,
                       void *context)
{
    Probe probe = start_probe(&index->table, hash);
    /* In a small table, every group may have overflowed. */
    for (size_t i = 0; i < index->table.group_count; i++, advance_probe(&index->table, &probe)) {
        const Group *group = &index->table.groups[probe.group];
        if (has_fingerprint(group, probe.fingerprint) &&
            visit_group(index, probe, hash, visit, context))
            return true;
        if (!has_overflowed(group, probe.fingerprint))
            break;
    }
    return false;
}

/*
 * Copies to `candidates` those of the `count` `hashes` that their first group does not rule out,
 * and returns their number. No branch depends on the table, so no cache miss stalls the next probe.
 */
static size_t select_candidates(const LookalikeIndex *index, const guint64 *hashes, size_t count,
                                guint64 candidates[static PROBES_PER_BATCH])
{
    Probe probes[PROBES_PER_BATCH];
    for (size_t i = 0; i < count; i++) {
        probes[i] = start_probe(&index->table, hashes[i]);
        __builtin_prefetch(&index->table.groups[probes[i].group]);
    }
    size_t candidate_count = 0;
    for (size_t i = 0; i < count; i++) {
        const Group *group = &index->table.groups[probes[i].group];
        bool is_match = has_fingerprint(group, probes[i].fingerprint);
        bool may_follow = has_overflowed(group, probes[i].fingerprint);
        /* Two groups share a cache line, so this is the next line if the probe continues. */
        __builtin_prefetch(group + 2 * may_follow);
        candidates[candidate_count] = hashes[i];
        candidate_count += is_match | may_follow;
    }
    return candidate_count;
}

bool lookalike_index_visit(const LookalikeIndex *index, const guint64 *hashes, size_t count,
                           LookalikeVisitor *visit, void *context)
{
    for (size_t start = 0; start < count; start += PROBES_PER_BATCH) {
        guint64 candidates[PROBES_PER_BATCH];
        size_t candidate_count = select_candidates(
            index, hashes + start, MIN(count - start, PROBES_PER_BATCH), candidates);
        for (size_t i = 0; i < candidate_count; i++)
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): each counted element is set
            if (visit_hash(index, candidates[i], visit, context))
                return true;
    }
    return false;
}

typedef struct {
    const char *domain;
    guint32 id;
} DomainSearch;

static bool match_domain(const LookalikeEntry *entry, void *context)
{
    DomainSearch *search = context;
    search->id = entry->id;
    return strcmp(entry->domain, search->domain) == 0;
}

static guint32 add_domain(LookalikeIndex *index, const char *domain)
{
    DomainLabel label;
    domain_label_init(&label, domain);
    guint64 hash = domain_label_compute_hash(label.skeleton, label.length);
    DomainSearch search = {domain, 0};
    if (visit_hash(index, hash, match_domain, &search))
        return search.id;
    size_t group_count = compute_grown_group_count(&index->table, 1);
    if (group_count)
        rebuild_table(index, index->is_loading ? 3 * index->table.group_count : group_count);
    guint32 id = domain_pool_append(index->pool, domain);
    if (id) {
        insert_label(&index->table, &label, id);
        letter_filter_add(&index->letters, (Bytes){label.skeleton, label.length});
    }
    return id;
}

guint32 lookalike_index_add(LookalikeIndex *index, const char *domain)
{
    char last_domain[DOMAIN_POOL_DOMAIN_SIZE];
    if (!domain_pool_get(index->pool, index->last_id, last_domain) ||
        strcmp(last_domain, domain) != 0)
        index->last_id = add_domain(index, domain);
    return index->last_id;
}

const LetterFilter *lookalike_index_get_letter_filter(const LookalikeIndex *index)
{
    return &index->letters;
}

bool lookalike_index_get_domain(const LookalikeIndex *index, guint32 id,
                                char domain[static DOMAIN_POOL_DOMAIN_SIZE])
{
    return domain_pool_get(index->pool, id, domain);
}
