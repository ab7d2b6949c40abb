/* Finds the known domain that a new domain resembles. */
#pragma once

#include "history/lookalike/lookalike_index.h"

typedef enum {
    LOOKALIKE_NONE,
    LOOKALIKE_HOMOGLYPH, /* The labels differ only in homoglyphs, accents or hyphens. */
    LOOKALIKE_SUFFIX,
    LOOKALIKE_TYPO, /* A letter is changed, added, dropped or swapped, or two words are swapped. */
    LOOKALIKE_ADDED_QUALIFIER, /* See LABEL_WORD_QUALIFIER. */
    LOOKALIKE_ADDED_WORD,
    LOOKALIKE_OTHER_WORD, /* The last word is dropped or replaced. */
    LOOKALIKE_SUBDOMAIN,  /* The known domain or its label is a subdomain of the new one. */
} LookalikeKind;

typedef struct {
    LookalikeKind kind;
    /* Unrelated firms rarely have such similar names. A short or generic label is not strong. */
    bool is_strong;
    char domain[DOMAIN_POOL_DOMAIN_SIZE];
} Lookalike;

/* Returns whether the indexed `domain` may be the result of a search. */
typedef bool LookalikeFilter(const char *domain, const void *context);

/*
 * Returns the accepted domain that the canonical `host` resembles most, other than `domain`, which
 * is the registrable domain of `host`. The number of probes is linear in the length of `host`, and
 * does not depend on the size of `index`.
 */
Lookalike lookalike_find(const LookalikeIndex *index, const char *host, const char *domain,
                         LookalikeFilter *accept, const void *context);

/*
 * Returns an accepted domain whose long first label is two edits from that of `domain`, as a weak
 * LOOKALIKE_TYPO. The number of probes is at most quadratic in the length.
 */
Lookalike lookalike_find_double_typo(const LookalikeIndex *index, const char *domain,
                                     LookalikeFilter *accept, const void *context);

/*
 * Returns an accepted domain whose first label is the ASCII `name`, if that is distinctive. With
 * `may_be_short`, an abbreviation or the label without its last word suffices.
 */
Lookalike lookalike_find_label(const LookalikeIndex *index, const char *name, bool may_be_short,
                               LookalikeFilter *accept, const void *context);
