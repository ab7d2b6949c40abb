/* The letters that follow and precede each trigram in a set of skeletons. */
#include "history/lookalike/letter_filter.h"

constexpr guint CODE_BITS = 5;
constexpr guint TRIGRAM_LENGTH = 3;

/* A letter's code is its low bits. A digit shares a letter's code, which only admits more. */
static guint get_last_trigram(Bytes prefix)
{
    guint trigram = 0;
    for (size_t i = prefix.size - MIN(prefix.size, TRIGRAM_LENGTH); i < prefix.size; i++)
        trigram = trigram << CODE_BITS | (guchar)prefix.data[i] % (1 << CODE_BITS);
    return trigram;
}

static guint get_first_trigram(Bytes suffix)
{
    return get_last_trigram(bytes_get_prefix(suffix, TRIGRAM_LENGTH));
}

void letter_filter_add(LetterFilter *filter, Bytes skeleton)
{
    for (size_t i = 0; i < skeleton.size; i++) {
        const char *letter = strchr(SKELETON_LETTERS, skeleton.data[i]);
        LetterSet bit = letter ? 1U << (letter - SKELETON_LETTERS) : 0;
        filter->following[get_last_trigram(bytes_get_prefix(skeleton, i))] |= bit;
        filter->preceding[get_first_trigram(bytes_skip(skeleton, i + 1))] |= bit;
    }
}

LetterSet letter_filter_get_following(const LetterFilter *filter, Bytes prefix)
{
    return filter->following[get_last_trigram(prefix)];
}

LetterSet letter_filter_get_letters(const LetterFilter *filter, Bytes prefix, Bytes suffix)
{
    return letter_filter_get_following(filter, prefix) &
           filter->preceding[get_first_trigram(suffix)];
}
