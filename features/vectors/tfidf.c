/* Converts a message's words to terms, and terms to TF-IDF vectors. */
#include "features/vectors/tfidf.h"

#include "features/url/linkify.h"

#include <math.h>
#include <string.h>

constexpr int PREFETCH_DISTANCE = 8;

constexpr guint64 ADDRESS_HASH = 0x40c0ffee40c0ffee;

/* Replaces the tokens of each mail address, from index `first` on, with one ADDRESS_HASH token. */
static void mask_addresses(GArray *tokens, guint first, const char *text, size_t length)
{
    Token *elements = (Token *)tokens->data;
    const char *end = text + length;
    guint write_index = first;
    guint read_index = first;
    for (const char *cursor = text; (cursor = memchr(cursor, '@', end - cursor));) {
        const char *at_sign = cursor;
        const char *start = linkify_find_address_start(text, at_sign);
        for (cursor++; cursor < end && linkify_is_address_byte(*cursor);)
            cursor++;
        for (; read_index < tokens->len && text + elements[read_index].offset < start; read_index++)
            elements[write_index++] = elements[read_index];
        guint address_index = read_index;
        while (read_index < tokens->len && text + elements[read_index].offset < cursor)
            read_index++;
        if (read_index > address_index)
            elements[write_index++] = (Token){ADDRESS_HASH, at_sign - text, 1};
    }
    if (read_index > write_index)
        g_array_remove_range(tokens, write_index, read_index - write_index);
}

static void append_words(GArray *tokens, Tokeniser *tokeniser, const char *text, size_t length)
{
    guint first = tokens->len;
    tokeniser_run(tokeniser, text, length, tokens);
    mask_addresses(tokens, first, text, length);
}

void words_read(Words *words, Tokeniser *tokeniser, const Message *message)
{
    g_array_set_size(words->tokens, 0);
    append_words(words->tokens, tokeniser, message->subject, strlen(message->subject));
    words->subject_count = words->tokens->len;
    append_words(words->tokens, tokeniser, message->text->str, message->text->len);
}

/* g_utf8_strdown() is several times slower than g_ascii_strdown(). */
static char *copy_in_lower_case(Bytes text)
{
    return (bytes_count_non_ascii(text) ? g_utf8_strdown : g_ascii_strdown)(text.data, text.size);
}

char *words_get_text(const Words *words, const Message *message, guint position)
{
    const Token *token = &g_array_index(words->tokens, Token, position);
    const char *text = position < words->subject_count ? message->subject : message->text->str;
    return copy_in_lower_case((Bytes){text + token->offset, token->length});
}

char *words_get_bigram_text(const Words *words, const Message *message, guint position)
{
    constexpr size_t MAX_SPAN_BYTES = 40;
    const Token *last = &g_array_index(words->tokens, Token, position);
    const Token *first = last - 1;
    const char *text = position < words->subject_count ? message->subject : message->text->str;
    size_t size = (size_t)last->offset + last->length - first->offset;
    if (position != words->subject_count && size <= MAX_SPAN_BYTES &&
        !memchr(text + first->offset, '\n', size))
        return copy_in_lower_case((Bytes){text + first->offset, size});
    g_autofree char *first_word = words_get_text(words, message, position - 1);
    g_autofree char *last_word = words_get_text(words, message, position);
    return g_strconcat(first_word, " ... ", last_word, nullptr);
}

static guint32 find_term_number(const Vocabulary *vocabulary, guint64 term)
{
    guint32 number = lookup_find(&vocabulary->terms, term);
    return number <= vocabulary->size ? number : 0;
}

void vocabulary_encode_words(const Vocabulary *vocabulary, const Words *words, GArray *terms)
{
    g_array_set_size(terms, words->tokens->len);
    const Token *tokens = (const Token *)words->tokens->data;
    Terms *numbers = (Terms *)terms->data;
    for (guint i = 0, prefetch_index = 1; i < terms->len; i++) {
        for (; prefetch_index < MIN(i + PREFETCH_DISTANCE, terms->len); prefetch_index++) {
            lookup_prefetch(&vocabulary->terms, tokens[prefetch_index].hash);
            lookup_prefetch(&vocabulary->terms, tfidf_hash_bigram(tokens[prefetch_index - 1].hash,
                                                                  tokens[prefetch_index].hash));
        }
        numbers[i].word = find_term_number(vocabulary, tokens[i].hash);
        numbers[i].bigram =
            i ? find_term_number(vocabulary, tfidf_hash_bigram(tokens[i - 1].hash, tokens[i].hash))
              : 0;
    }
}

/* Returns 1 + ln(frequency), or 0 if `frequency` is 0. */
static float compute_sublinear_tf(guint32 frequency)
{
    static const float precomputed[] = {0,          1,          1.6931472F, 2.0986123F,
                                        2.3862944F, 2.6094379F, 2.7917595F};
    return frequency < G_N_ELEMENTS(precomputed) ? precomputed[frequency] : 1 + logf(frequency);
}

void tfidf_append(const Vocabulary *vocabulary, const Terms *terms, size_t count,
                  guint32 *term_counts, GArray *entries)
{
    guint start = entries->len;
    Entry *new_entries = entries_grow(entries, MIN(2 * count, vocabulary->size) + 1);
    size_t distinct_count = 0;
    term_counts[0] = 1; /* This excludes term 0, the unknown term, from the result. */
    for (size_t i = 0; i < count; i++) {
        new_entries[distinct_count].index = terms[i].word;
        distinct_count += term_counts[terms[i].word]++ == 0;
        new_entries[distinct_count].index = terms[i].bigram;
        distinct_count += term_counts[terms[i].bigram]++ == 0;
    }
    term_counts[0] = 0;

    float squared_norm = 0;
    for (size_t i = 0; i < distinct_count; i++) {
        guint32 frequency = term_counts[new_entries[i].index];
        term_counts[new_entries[i].index--] = 0;
        new_entries[i].value =
            vocabulary->idf[new_entries[i].index] * compute_sublinear_tf(frequency);
        squared_norm += new_entries[i].value * new_entries[i].value;
    }
    float scale = squared_norm > 0 ? 1 / sqrtf(squared_norm) : 0;
    for (size_t i = 0; i < distinct_count; i++)
        new_entries[i].value *= scale;
    g_array_set_size(entries, start + distinct_count);
}
