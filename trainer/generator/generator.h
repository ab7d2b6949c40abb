/*
 * Generates synthetic ham, and phishing messages with the same wording, from phrase files. See
 * docs/training.md.
 */
#pragma once

#include <glib.h>

typedef struct {
    /* Directory of phrase files, or nullptr for the installed or build tree default. */
    const char *phrase_directory;
    guint32 seed;
    guint count;
    const GArray *brands; /* Array of ListedBrand. May be empty or nullptr. */
} GeneratorSettings;

/*
 * Appends `settings->count` messages to `samples`, an array of MailSample. Their source is
 * "model-written-KIND" or "model-written-lure-KIND". The same settings give the same bytes, and a
 * larger count only adds messages.
 */
[[nodiscard]] bool generator_run(GArray *samples, const GeneratorSettings *settings,
                                 GError **error);
