/*
 * The letters that follow and precede each trigram in a set of skeletons. A search for typos tries
 * only the letters that fit both neighbours, which saves most of its probes.
 */
#pragma once

#include "features/util/bytes.h"

/* The letters that a skeleton can have. Bit i of a LetterSet stands for SKELETON_LETTERS[i]. */
constexpr char SKELETON_LETTERS[] = "abcdefghjklmnopqrstuvwxyz2679";
typedef guint32 LetterSet;

/* A trigram is three codes of 5 bits. */
constexpr size_t TRIGRAM_COUNT = 1 << 15;

/* A zeroed LetterFilter is empty. */
typedef struct {
    LetterSet following[TRIGRAM_COUNT], preceding[TRIGRAM_COUNT];
} LetterFilter;

void letter_filter_add(LetterFilter *filter, Bytes skeleton);

/* Returns a superset of the letters that follow `prefix` at the start of an added skeleton. */
LetterSet letter_filter_get_following(const LetterFilter *filter, Bytes prefix);

/* Returns a superset of the letters that make an added skeleton between `prefix` and `suffix`. */
LetterSet letter_filter_get_letters(const LetterFilter *filter, Bytes prefix, Bytes suffix);
