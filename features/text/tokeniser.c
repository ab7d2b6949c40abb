/* Splits text into words, detects its language from stop words, and stems through a cache. */
#include "features/text/tokeniser.h"

#include "features/text/languages.h"
#include "features/text/stemmer.h"
#include "features/util/bytes.h"

#include <stdatomic.h>
#include <unicode/uchar.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static_assert(LANGUAGE_COUNT <= 8);

constexpr int WINDOW_BYTES = 64;
constexpr int STOP_WORD_SLOTS = 4096;
constexpr int STEM_SLOTS = 65536;
/* A stem's cache slot is prefetched this many words before it is read. */
constexpr int PREFETCH_DISTANCE = 12;
/* Upper bound on TokeniserSettings.max_length. */
constexpr int MAX_WORD_CHARACTERS = 64;
constexpr int MAX_WORD_BYTES = 4 * MAX_WORD_CHARACTERS;
/* Longer numbers are truncated to this many digits, so they all have the same hash. */
constexpr int MAX_NUMBER_DIGITS = 8;

typedef struct {
    guint64 hash;
    guint64 language_mask;
} StopWordSlot;

/*
 * A lock-free cache slot. If two threads write it concurrently, the XOR of its fields no longer
 * equals the key, so the torn entry is a cache miss.
 */
typedef struct {
    _Atomic guint64 stem;
    _Atomic guint64 key_xor_stem;
} StemSlot;

/* The cache is shared by all threads. A new entry overwrites the slot's previous entry. */
static StemSlot stem_cache[STEM_SLOTS];

struct Tokeniser {
    TokeniserSettings settings;
    Stemmer *stemmers[LANGUAGE_COUNT];
    StopWordSlot stop_words[STOP_WORD_SLOTS]; /* Open-addressing hash table. */
    GByteArray *stop_word_masks;              /* Language mask of each word in the current text. */
};

typedef enum {
    CHARACTER_BREAK,
    CHARACTER_WORD,
    CHARACTER_UNSPACED, /* A character of a script without spaces between words. */
} CharacterKind;

typedef struct {
    char text[MAX_WORD_BYTES + 8];
    size_t size;
    guint character_count;
} Word;

static StopWordSlot *find_stop_word(Tokeniser *tokeniser, guint64 hash)
{
    size_t index = hash % STOP_WORD_SLOTS;
    while (tokeniser->stop_words[index].language_mask && tokeniser->stop_words[index].hash != hash)
        index = (index + 1) % STOP_WORD_SLOTS;
    return &tokeniser->stop_words[index];
}

Tokeniser *tokeniser_new(const TokeniserSettings *settings)
{
    Tokeniser *tokeniser = g_new0(Tokeniser, 1);
    tokeniser->stop_word_masks = g_byte_array_new();
    tokeniser->settings = *settings;
    tokeniser->settings.max_length = MIN(settings->max_length, MAX_WORD_CHARACTERS);
    for (guint i = 0; i < LANGUAGE_COUNT; i++) {
        tokeniser->stemmers[i] = stemmer_new(languages[i].code);
        for (Bytes rest = bytes_from_string(languages[i].stop_words); rest.size;) {
            Bytes word = bytes_split(&rest, ' ');
            guint64 hash = XXH3_64bits(word.data, word.size);
            StopWordSlot *slot = find_stop_word(tokeniser, hash);
            *slot = (StopWordSlot){hash, slot->language_mask | 1U << i};
        }
    }
    return tokeniser;
}

void tokeniser_free(Tokeniser *tokeniser)
{
    if (!tokeniser)
        return;
    for (guint i = 0; i < LANGUAGE_COUNT; i++)
        stemmer_free(tokeniser->stemmers[i]);
    g_byte_array_unref(tokeniser->stop_word_masks);
    g_free(tokeniser);
}

static CharacterKind classify_character(const char *cursor)
{
    if ((guchar)*cursor < 0x80)
        return g_ascii_isalnum(*cursor) ? CHARACTER_WORD : CHARACTER_BREAK;
    UChar32 c = (UChar32)g_utf8_get_char(cursor);
    if (c == 0xfe0f || !(U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK)))
        return c == 0x200c ? CHARACTER_WORD : CHARACTER_BREAK;
    int32_t line_break_class =
        c < 0xe00 ? U_LB_ALPHABETIC : u_getIntPropertyValue(c, UCHAR_LINE_BREAK);
    return line_break_class == U_LB_IDEOGRAPHIC || line_break_class == U_LB_COMPLEX_CONTEXT ||
                   line_break_class == U_LB_CONDITIONAL_JAPANESE_STARTER ||
                   line_break_class == U_LB_NONSTARTER
               ? CHARACTER_UNSPACED
               : CHARACTER_WORD;
}

/* Reads the word at `cursor` in lower case, with "0" for each digit. Returns its end. */
static const char *read_word(const char *cursor, const char *end, Word *word)
{
    size_t size = 0;
    guint character_count = 0;
    guint digit_count = 0;
    for (; cursor < end; character_count++) {
        size = MIN(size, MAX_WORD_BYTES);
        if (g_ascii_isalpha(*cursor)) {
            word->text[size++] = (char)(*cursor++ | 0x20);
        } else if (g_ascii_isdigit(*cursor)) {
            word->text[size++] = '0';
            digit_count++;
            cursor++;
        } else if ((guchar)*cursor >= 0x80 && classify_character(cursor) == CHARACTER_WORD) {
            gunichar lower = (gunichar)u_tolower((UChar32)g_utf8_get_char(cursor));
            size += (size_t)g_unichar_to_utf8(lower, word->text + size);
            cursor = g_utf8_next_char(cursor);
        } else {
            break;
        }
    }
    word->size = digit_count == character_count ? MIN(size, MAX_NUMBER_DIGITS) : size;
    word->character_count = character_count;
    return cursor;
}

/* Batches tokens for `array`, because a GArray append costs more than parsing a word. */
typedef struct {
    GArray *array;
    guint count;
    Token pending[64];
} TokenBuffer;

static void flush_tokens(TokenBuffer *tokens)
{
    g_array_append_vals(tokens->array, tokens->pending, tokens->count);
    tokens->count = 0;
}

static inline void add_token(TokenBuffer *tokens, const char *text, Bytes original,
                             Bytes normalised)
{
    if (tokens->count == G_N_ELEMENTS(tokens->pending))
        flush_tokens(tokens);
    tokens->pending[tokens->count++] =
        (Token){XXH3_64bits(normalised.data, normalised.size), (guint32)(original.data - text),
                (guint32)original.size};
}

/* Adds each bigram of the unspaced run at `start`, or its only character. Returns the run's end. */
static const char *add_bigrams(TokenBuffer *tokens, const char *text, const char *start,
                               const char *end)
{
    const char *first = start;
    const char *second = g_utf8_next_char(first);
    for (; second < end && classify_character(second) == CHARACTER_UNSPACED;
         second = g_utf8_next_char(first)) {
        Bytes bigram = bytes_from_range(first, g_utf8_next_char(second));
        add_token(tokens, text, bigram, bigram);
        first = second;
    }
    if (first == start)
        add_token(tokens, text, bytes_from_range(first, second), bytes_from_range(first, second));
    return second;
}

/* Adds the word or unspaced run at `cursor`, or skips one separator. Returns the end position. */
static const char *add_next_tokens(const TokeniserSettings *settings, Bytes text,
                                   const char *cursor, TokenBuffer *tokens)
{
    CharacterKind kind = classify_character(cursor);
    if (kind == CHARACTER_BREAK)
        return g_utf8_next_char(cursor);
    if (kind == CHARACTER_UNSPACED)
        return add_bigrams(tokens, text.data, cursor, bytes_get_end(text));
    Word word;
    Bytes original = bytes_from_range(cursor, read_word(cursor, bytes_get_end(text), &word));
    if (word.character_count >= settings->min_length &&
        word.character_count <= settings->max_length)
        add_token(tokens, text.data, original, (Bytes){word.text, word.size});
    return bytes_get_end(original);
}

/*
 * Fast path for words of ASCII letters, which are located with a bit mask of the next WINDOW_BYTES
 * bytes. Returns the start of the first token that has other characters or may extend past the
 * window.
 */
static const char *add_ascii_words(const TokeniserSettings *settings, Bytes text,
                                   const char *cursor, TokenBuffer *tokens)
{
    SimdVector lowered[WINDOW_BYTES / SIMD_BYTES];
    guint64 letter_bits = 0;
    guint64 other_bits = 0; /* One bit for each digit or non-ASCII byte. */
    for (size_t i = 0; i < G_N_ELEMENTS(lowered); i++) {
        Bytes rest = bytes_skip(bytes_from_range(cursor, bytes_get_end(text)), i * SIMD_BYTES);
        SimdVector block = simd_load(rest.data, rest.size);
        lowered[i] = block | 0x20;
        letter_bits |= (guint64)simd_mask_to_bits(simd_match_lower_case(lowered[i]))
                       << i * SIMD_BYTES;
        other_bits |= (guint64)simd_mask_to_bits(block | simd_match_digits(block))
                      << i * SIMD_BYTES;
    }
    guint end_offset = (guint)__builtin_ctzll(other_bits | 1ULL << (WINDOW_BYTES - 1));
    guint64 starts = letter_bits & ~(letter_bits << 1);
    for (guint64 ends = letter_bits & ~(letter_bits >> 1); starts;
         starts &= starts - 1, ends &= ends - 1) {
        guint start = (guint)__builtin_ctzll(starts);
        guint size = (guint)__builtin_ctzll(ends) + 1 - start;
        if (start + size >= end_offset)
            return cursor + MIN(start, end_offset);
        if (size >= settings->min_length && size <= settings->max_length)
            add_token(tokens, text.data, (Bytes){cursor + start, size},
                      (Bytes){(const char *)lowered + start, size});
    }
    return cursor + MIN(end_offset, (size_t)(bytes_get_end(text) - cursor));
}

static void add_words(const TokeniserSettings *settings, Bytes text, GArray *array)
{
    TokenBuffer tokens;
    tokens.array = array;
    tokens.count = 0;
    for (const char *cursor = text.data; cursor < bytes_get_end(text);) {
        const char *next =
            (guchar)*cursor < 0x80 ? add_ascii_words(settings, text, cursor, &tokens) : cursor;
        cursor = next > cursor ? next : add_next_tokens(settings, text, cursor, &tokens);
    }
    flush_tokens(&tokens);
}

/*
 * Fills `stop_word_masks`. Returns the index of the language with the highest stop word count, or
 * -1 if there are no stop words.
 */
static int detect_language(Tokeniser *tokeniser, const Token *tokens, guint count)
{
    guint8 *stop_word_masks = g_byte_array_set_size(tokeniser->stop_word_masks, count)->data;
    guint stop_word_counts[LANGUAGE_COUNT] = {0};
    for (guint i = 0; i < count; i++) {
        guint bits = stop_word_masks[i] =
            (guint8)find_stop_word(tokeniser, tokens[i].hash)->language_mask;
#pragma GCC unroll 8
        for (guint language = 0; language < LANGUAGE_COUNT; language++)
            stop_word_counts[language] += bits >> language & 1;
    }
    int best = 0;
    for (int language = 1; language < LANGUAGE_COUNT; language++)
        if (stop_word_counts[language] > stop_word_counts[best])
            best = language;
    return stop_word_counts[best] ? best : -1;
}

static StemSlot *get_stem_slot(guint64 key)
{
    return &stem_cache[key % STEM_SLOTS];
}

static guint64 get_stem_hash(Tokeniser *tokeniser, guint language, const char *text,
                             const Token *token)
{
    guint64 key = token->hash + language;
    StemSlot *slot = get_stem_slot(key);
    guint64 hash = atomic_load_explicit(&slot->stem, memory_order_relaxed);
    if ((atomic_load_explicit(&slot->key_xor_stem, memory_order_relaxed) ^ hash) == key)
        return hash;

    Word word;
    read_word(text + token->offset, text + token->offset + token->length, &word);
    hash = token->hash;
    if (word.character_count && !memchr(word.text, '0', word.size)) {
        Bytes stem = stemmer_stem(tokeniser->stemmers[language], (Bytes){word.text, word.size});
        hash = XXH3_64bits(stem.data, stem.size);
    }
    atomic_store_explicit(&slot->stem, hash, memory_order_relaxed);
    atomic_store_explicit(&slot->key_xor_stem, key ^ hash, memory_order_relaxed);
    return hash;
}

const char *tokeniser_run(Tokeniser *tokeniser, const char *text, size_t length, GArray *tokens)
{
    guint first_index = tokens->len;
    add_words(&tokeniser->settings, (Bytes){text, length}, tokens);
    if (tokens->len == first_index)
        return "";
    Token *added = &g_array_index(tokens, Token, first_index);
    int detected_language = detect_language(tokeniser, added, tokens->len - first_index);
    guint language = (guint)MAX(detected_language, 0);

    /* English occurs in messages of every language, so its stop words are removed as well. */
    guint64 drop_mask = tokeniser->settings.drop_stop_words ? 1U << language | 1U : 0;
    guint kept_count = 0;
    for (guint i = 0, count = tokens->len - first_index; i < count; i++) {
        added[kept_count] = added[i];
        kept_count += !(tokeniser->stop_word_masks->data[i] & drop_mask);
    }
    for (guint i = 0; tokeniser->settings.stem && i < kept_count; i++) {
        __builtin_prefetch(
            get_stem_slot(added[MIN(i + PREFETCH_DISTANCE, kept_count - 1)].hash + language));
        added[i].hash = get_stem_hash(tokeniser, language, text, &added[i]);
    }
    g_array_set_size(tokens, first_index + kept_count);
    return detected_language < 0 ? "" : languages[detected_language].code;
}
