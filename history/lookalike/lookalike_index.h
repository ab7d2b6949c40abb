/* A set of domains that is searched by the skeleton of their first label. */
#pragma once

#include "history/lookalike/domain_label.h"
#include "history/lookalike/domain_pool.h"
#include "history/lookalike/letter_filter.h"

/* Several threads may read an index, provided that none writes. */
typedef struct LookalikeIndex LookalikeIndex;
typedef struct LookalikeTable LookalikeTable;

LookalikeIndex *lookalike_index_new(void);
void lookalike_index_free(LookalikeIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LookalikeIndex, lookalike_index_free)

/*
 * Adds the canonical `domain` unless it is present, and returns its id, which is below 2^24 and
 * never changes. Returns 0 if domain_pool_append() does.
 */
guint32 lookalike_index_add(LookalikeIndex *index, const char *domain);

/* While `is_loading`, the table grows in large steps. It shrinks to fit when loading ends. */
void lookalike_index_set_loading(LookalikeIndex *index, bool is_loading);

/*
 * Returns a larger table with the domains of `index`, or nullptr if `domain_count` more fit. It
 * only reads `index`, so searches can continue while a large table is built.
 */
LookalikeTable *lookalike_index_prepare_table(const LookalikeIndex *index, size_t domain_count);

/* Takes ownership of `table`. No domain may have been added since it was prepared. */
void lookalike_index_install_table(LookalikeIndex *index, LookalikeTable *table);

/* Returns the filter of the domains' skeletons, which excludes their stems. */
const LetterFilter *lookalike_index_get_letter_filter(const LookalikeIndex *index);

/* Copies the domain `id`. Returns false if `id` is out of range. */
bool lookalike_index_get_domain(const LookalikeIndex *index, guint32 id,
                                char domain[static DOMAIN_POOL_DOMAIN_SIZE]);

typedef struct {
    guint32 id;
    char domain[DOMAIN_POOL_DOMAIN_SIZE];
    DomainLabel label;
    bool is_stem; /* The hash is that of `label` without its last word. */
} LookalikeEntry;

/* Returns true to end the search. */
typedef bool LookalikeVisitor(const LookalikeEntry *entry, void *context);

/*
 * Calls `visit` for each domain whose skeleton or stem has one of the `count` `hashes`, from
 * domain_label_compute_hash(). Returns whether `visit` ended the search.
 */
bool lookalike_index_visit(const LookalikeIndex *index, const guint64 *hashes, size_t count,
                           LookalikeVisitor *visit, void *context);
