/* Properties of a sender's display name that need no list of brands. */
#pragma once

#include "features/reputation/phrase.h"
#include "features/reputation/reputation_table.h"

typedef enum {
    ROLE_NONE,
    ROLE_DEPARTMENT,  /* Support, billing, human resources and the like. */
    ROLE_MAIL_SYSTEM, /* The recipient's mail or IT administration. */
} Role;

/* Returns the role that the word at index `word` of `phrase` names. */
Role display_name_get_word_role(const Phrase *phrase, guint word);

/* Returns the highest role in `name`, whose words are `words`. */
Role display_name_find_role(const char *name, const Phrase *words);

/*
 * Returns the popularity of the site whose label is `words` without the stop words around them, as
 * "Blue Harbor Support" is blueharbor.com. Returns 0 if no such site is ranked.
 */
guint display_name_get_site_popularity(const ReputationTable *table, const Phrase *words);

/* Returns whether a word of `words`, its start or their initials occur in `address`. */
bool display_name_matches_address(const Phrase *words, const char *address);

/*
 * Returns whether `name` has a long word that is in the label of `registrable_domain`, and is
 * neither a role nor part of `brand`.
 */
bool display_name_has_other_owner(const char *name, const char *brand,
                                  const char *registrable_domain);
