/* Converts normalised text to stems: lower-casing, word breaking, stop word removal, stemming. */
#pragma once

#include <glib.h>

/* A model file carries the settings that it was trained with. */
typedef struct {
    /* Word length limits in characters. Scripts without spaces yield bigrams instead. */
    guint min_length;
    guint max_length;
    bool stem;
    bool drop_stop_words;
} TokeniserSettings;

#define TOKENISER_DEFAULTS ((TokeniserSettings){2, 32, true, true})

typedef struct {
    guint64 hash;   /* XXH3 hash of the stem. Each digit is hashed as "0". */
    guint32 offset; /* Byte offset of the word in the text. */
    guint32 length;
} Token;

/* A Tokeniser contains stemmers, so each thread needs its own instance. */
typedef struct Tokeniser Tokeniser;

Tokeniser *tokeniser_new(const TokeniserSettings *settings);
void tokeniser_free(Tokeniser *tokeniser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokeniser, tokeniser_free)

/*
 * Appends a Token to `tokens` for each word, in order. Returns the detected language code, such as
 * "en", or "" if there is none.
 */
const char *tokeniser_run(Tokeniser *tokeniser, const char *text, size_t length, GArray *tokens);
