/* Converts a URL's original text to a sequence of tokens, or of words with their subwords. */
#include "features/text/tokeniser.h"
#include "features/vectors/url_reader.h"

#include <string.h>

constexpr int MAX_URL_BYTES = 512;
constexpr int MAX_TOKEN_COUNT = 64;
constexpr int MAX_WORD_COUNT = 40;
constexpr int MAX_SUBWORD_BYTES = 24; /* Only this prefix of a word produces n-grams. */
constexpr int MAX_PUNCTUATION_BYTES = 3;

static size_t get_run_length(const char *text, size_t length)
{
    size_t size = 1;
    while (size < length && g_ascii_isalnum(text[size]) == g_ascii_isalnum(text[0]))
        size++;
    return size;
}

/* Adds the character classes and log length of `token`, which generalise to unseen tokens. */
static void add_token_shape(const NgramWriter *writer, const char *token, size_t size, float weight)
{
    char shape[] = {'0', '0' + g_bit_storage(size * size)};
    for (size_t i = 0; i < size; i++)
        shape[0] |= g_ascii_isdigit(token[i]) | g_ascii_islower(token[i]) << 1 |
                    g_ascii_isupper(token[i]) << 2;
    ngrams_add_word(writer, 's', shape, sizeof shape, weight);
}

static void read_tokens(const UrlQuery *query, const NgramWriter *writer,
                        [[maybe_unused]] float *dense)
{
    const char *text = url_query_get_text(query);
    size_t length = strnlen(text, MAX_URL_BYTES);
    for (size_t offset = 0, size, step_count = 0; offset < length && step_count < MAX_TOKEN_COUNT;
         offset += size, step_count++) {
        size = get_run_length(text + offset, length - offset);
        ngrams_add_word(writer, 't', text + offset, size, 1);
        add_token_shape(writer, text + offset, size, 1);
        if (size > 2 && g_ascii_isalnum(text[offset]))
            ngrams_add_substrings(writer, 'n', text + offset, MIN(size, MAX_SUBWORD_BYTES), 3, 4,
                                  1);
        *entries_grow(writer->entries, 1) = STEP_END;
    }
}

const UrlReader url_token_reader = {"tokens", 0, read_tokens};

/* Returns this thread's tokeniser. It keeps stop words, since "de", "in" and "it" are TLDs. */
static Tokeniser *get_thread_tokeniser(void)
{
    static GPrivate thread_tokeniser = G_PRIVATE_INIT((GDestroyNotify)tokeniser_free);
    if (!g_private_get(&thread_tokeniser))
        g_private_set(&thread_tokeniser,
                      tokeniser_new(&(TokeniserSettings){1, MAX_URL_BYTES, true, false}));
    return g_private_get(&thread_tokeniser);
}

static void read_subwords(const UrlQuery *query, const NgramWriter *writer,
                          [[maybe_unused]] float *dense)
{
    const char *text = url_query_get_text(query);
    size_t length = strnlen(text, MAX_URL_BYTES);
    char normalised[MAX_URL_BYTES + 1] = {0};
    for (size_t i = 0; i < length; i++)
        normalised[i] = g_ascii_isalnum(text[i]) ? g_ascii_tolower(text[i]) : ' ';
    g_autoptr(GArray) words = g_array_sized_new(false, false, sizeof(Token), MAX_WORD_COUNT);
    tokeniser_run(get_thread_tokeniser(), normalised, length, words);
    for (guint i = 0; i < MIN(words->len, MAX_WORD_COUNT); i++) {
        const Token *word = &g_array_index(words, Token, i);
        size_t end = word->offset + word->length;
        *entries_grow(writer->entries, 1) = (Entry){word->hash >> (64 - writer->bits), 0.5F};
        ngrams_add_substrings(writer, 'n', text + word->offset,
                              MIN(word->length, MAX_SUBWORD_BYTES), 3, 5, 1);
        add_token_shape(writer, text + word->offset, word->length, 0.5F);
        ngrams_add_word(writer, 'm', text + end,
                        MIN(strspn(normalised + end, " "), MAX_PUNCTUATION_BYTES), 0.5F);
        *entries_grow(writer->entries, 1) = STEP_END;
    }
}

const UrlReader url_subword_reader = {"subwords", 0, read_subwords};
