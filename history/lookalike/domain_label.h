/* The first label of a domain, in the form in which look-alikes are compared. */
#pragma once

#include "features/util/bytes.h"

constexpr size_t LABEL_MAX_LENGTH = 63;

/* A polynomial hash, so that the hash of an edited label is derived in constant time. */
constexpr guint64 LABEL_HASH_BASE = 0x9e3779b97f4a7c15;

typedef struct {
    char letters[LABEL_MAX_LENGTH + 1];  /* In ASCII and without hyphens. */
    char skeleton[LABEL_MAX_LENGTH + 1]; /* `letters` with each homoglyph mapped separately. */
    size_t length;
    guint64 word_starts; /* Bit i is set if a hyphen precedes letters[i]. */
} DomainLabel;

/* Parses the first label of the canonical host `domain`. */
void domain_label_init(DomainLabel *label, const char *domain);

guint64 domain_label_compute_hash(const char *skeleton, size_t length);

/* Returns the length of `label` without its last word, or 0 if it has only one. */
size_t domain_label_get_stem_length(const DomainLabel *label);

/* Returns the number of insertions, deletions, substitutions and swaps between two skeletons. */
size_t domain_label_count_edits(const DomainLabel *first, const DomainLabel *second);

typedef enum {
    LABEL_WORD_DISTINCTIVE,
    LABEL_WORD_TRADE, /* It describes many firms, as "logistics" does. */
    /* A legal form, a country or a department, which a firm adds to its own name. */
    LABEL_WORD_QUALIFIER,
} LabelWordKind;

LabelWordKind domain_label_classify_word(Bytes word);
