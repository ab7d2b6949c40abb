/* Computes Snowball 2.2 stems, which models are trained on, with any release of libstemmer. */
#pragma once

#include "features/util/bytes.h"

constexpr int STEMMER_MAX_WORD_BYTES = 264;

/* A Stemmer is not thread-safe. */
typedef struct Stemmer Stemmer;

/* `language` is a code from features/text/languages.h. */
Stemmer *stemmer_new(const char *language);
void stemmer_free(Stemmer *stemmer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stemmer, stemmer_free)

/* Returns the stem of a lower-case UTF-8 `word`. The result is valid until the next call. */
Bytes stemmer_stem(Stemmer *stemmer, Bytes word);

/*
 * Returns false, with an `error` that names the language and word, if a probe word's stem differs
 * from Snowball 2.2's. In that case libstemmer has rule changes that this module does not mask.
 */
[[nodiscard]] bool stemmer_check_library(GError **error);
