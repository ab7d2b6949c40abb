/* The languages that have a stemmer and stop words. */
#pragma once

constexpr int LANGUAGE_COUNT = 7;

typedef struct {
    const char *code;       /* ISO 639-1 code, which libstemmer also accepts. */
    const char *stop_words; /* Lower-case words, separated by spaces. */
} Language;

/* English is at index 0. */
extern const Language languages[LANGUAGE_COUNT];
