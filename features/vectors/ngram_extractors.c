/* Extracts hashed character n-grams from a message, as inputs of the linear networks. */
#include "features/vectors/ngram_extractors.h"

#include "features/url/unwrap.h"
#include "features/util/bytes.h"

#include <string.h>

constexpr int MAX_FIELD_LENGTH = 120;
constexpr int MAX_TEXT_PREFIX_LENGTH = 300;

/*
 * Returns whether `byte` is a UTF-8 lead byte of the scripts from Greek to Korean. Almost all
 * training text in these scripts is phishing.
 */
static bool is_excluded_script(guchar byte)
{
    return byte >= 0xce && byte <= 0xed && byte != 0xe1 && byte != 0xe2;
}

/*
 * Normalises digits to "0" and addresses to "@", so that the networks cannot learn dates or
 * recipients. Returns the output length.
 */
static size_t normalise_ngram_text(char *normalised, size_t capacity, const char *text,
                                   size_t length)
{
    size_t size = 0;
    for (size_t i = 0; i < MIN(length, 8 * capacity) && size < capacity; i++) {
        if (text[i] == '@') {
            while (size > 0 && normalised[size - 1] != ' ')
                size--;
            normalised[size++] = '@';
            i += strcspn(text + i, " ,\n") - 1;
        } else if (is_excluded_script(text[i])) {
            i += g_utf8_skip[(guchar)text[i]] - 1;
        } else {
            normalised[size++] = g_ascii_isdigit(text[i]) ? '0' : text[i];
            if (text[i] == ' ' || text[i] == '\n' || text[i] == '\t') {
                normalised[size - 1] = ' ';
                if ((guchar)text[i + 1] <= ' ')
                    i += strspn(text + i + 1, " \n\t");
            }
        }
    }
    return size;
}

static void add_field_ngrams(const NgramWriter *writer, char field, const char *text, size_t length,
                             float weight)
{
    char normalised[MAX_FIELD_LENGTH];
    ngrams_add_substrings(writer, field, normalised,
                          normalise_ngram_text(normalised, sizeof normalised, text, length), 2, 4,
                          weight);
}

static void add_mailbox_ngrams(const Mailbox *from, const NgramWriter *writer)
{
    add_field_ngrams(writer, 'n', from->name, strlen(from->name), 0.7F);
    add_field_ngrams(writer, 'l', from->address, strcspn(from->address, "@"), 0.5F);
    add_field_ngrams(writer, 'h', from->host, strlen(from->host), 0.5F);
}

/* A known sender's address is the same in its ham and in forgeries, so it is no evidence. */
static const char *extract_address_ngrams(const NgramSource *source, const NgramWriter *writer)
{
    const Mailbox *from = &source->message->from;
    if (!*from->address || source->is_sender_known)
        return nullptr;
    add_mailbox_ngrams(from, writer);
    return from->address;
}

/* Skips the tags, such as "[users]", that mailing lists put at the start of a subject. */
static const char *skip_list_tags(const char *subject)
{
    while (*subject == '[' && subject[strcspn(subject, " ]")] == ']') {
        subject = strchr(subject, ']') + 1;
        subject += *subject == ' ';
    }
    return subject;
}

static const char *extract_subject_ngrams(const NgramSource *source, const NgramWriter *writer)
{
    const char *subject = skip_list_tags(source->message->subject);
    add_field_ngrams(writer, 'j', subject, strlen(subject), 1);
    return subject;
}

static const char *extract_sender_ngrams(const NgramSource *source, const NgramWriter *writer)
{
    extract_subject_ngrams(source, writer);
    add_mailbox_ngrams(&source->message->from, writer);
    return source->message->from.address;
}

static const char *extract_link_ngrams(const NgramSource *source, const NgramWriter *writer)
{
    const Link *link = source->link;
    if (!link)
        return nullptr;
    const Url *url = link->url;
    add_field_ngrams(writer, 'h', url->host, strlen(url->host), 0.7F);
    /* Any sender can edit the parameters of an opaque wrapper without changing its target. */
    add_field_ngrams(writer, 'p', url->path, strcspn(url->path, unwrap_is_opaque(url) ? "?#" : ""),
                     1);
    ngrams_add_word(writer, link->is_image_link ? 'i' : 'a', "", 0, 0.1F);
    if (!link->displayed_url)
        add_field_ngrams(writer, 's', link->visible_text, strlen(link->visible_text), 0.5F);
    return url->host;
}

/* Extracts the features that stemming discards: misspellings, punctuation and stop words. */
static const char *extract_spelling_ngrams(const NgramSource *source, const NgramWriter *writer)
{
    const GString *text = source->message->text;
    char normalised[MAX_TEXT_PREFIX_LENGTH];
    size_t size = normalise_ngram_text(normalised, sizeof normalised, text->str, text->len);
    ngrams_add_substrings(writer, 'o', normalised, size, 4, 5, 1);
    return size ? "" : nullptr;
}

/* Appends `text` with digits as "0", addresses as "@", single spaces, and without URLs. */
static size_t append_window_text(char *output, size_t size, size_t capacity, Bytes text)
{
    bool follows_space = output[size - 1] == ' ';
    for (size_t i = 0; i < text.size && size < capacity; i++) {
        guchar byte = text.data[i];
        if (byte == '@' || (byte == ':' && bytes_has_prefix(bytes_skip(text, i), "://"))) {
            while (output[size - 1] != ' ')
                size--;
            if (byte == '@')
                output[size++] = '@';
            follows_space = byte != '@';
            i += bytes_count_until(bytes_skip(text, i), " \n") - 1;
            continue;
        }
        /* This has no branch, since one would be mispredicted at every word. */
        bool is_space = byte <= ' ';
        guchar digit = byte - '0';
        output[size] = bytes_char_to_lower(MAX(byte, ' ')) - digit * (digit <= 9);
        size += !(is_space & follows_space);
        follows_space = is_space;
    }
    return size;
}

/*
 * Adds the distinct n-grams of `name`, the subject and at most `max_length` bytes from `range` of
 * the text. They keep what stemming discards, such as misspellings, punctuation and stop words.
 */
static const char *add_window_ngrams(const NgramWriter *writer, const Message *message,
                                     const char *name, TextRange range, size_t max_length)
{
    char text[NGRAMS_MAX_DISTINCT_LENGTH];
    text[0] = ' ';
    size_t size = append_window_text(text, 1, MAX_FIELD_LENGTH, bytes_from_string(name));
    if (*name)
        text[size++] = ' ';
    size = append_window_text(text, size, size + MAX_FIELD_LENGTH,
                              bytes_from_string(skip_list_tags(message->subject)));
    text[size++] = ' ';
    size = append_window_text(text, size, MIN(size + max_length, sizeof text),
                              (Bytes){message->text->str + range.offset, range.length});
    ngrams_add_distinct(writer, text, size);
    return range.length ? "" : nullptr;
}

static const char *extract_window_ngrams(const NgramSource *source, const NgramWriter *writer)
{
    return add_window_ngrams(writer, source->message, "", source->window,
                             NGRAMS_MAX_DISTINCT_LENGTH);
}

/* Extracts what a mail client's message list shows, which appended text does not change. */
static const char *extract_opening_ngrams(const NgramSource *source, const NgramWriter *writer)
{
    const Message *message = source->message;
    return add_window_ngrams(writer, message, message->from.name,
                             (TextRange){0, message->text->len}, MAX_TEXT_PREFIX_LENGTH);
}

const NgramExtractor ngram_extractors[NGRAM_EXTRACTOR_COUNT] = {
    [NGRAM_EXTRACTOR_SENDER] = {"sender", SIGNAL_SENDER_NGRAMS, extract_sender_ngrams},
    [NGRAM_EXTRACTOR_ADDRESS] = {"address", SIGNAL_SENDER_NGRAMS, extract_address_ngrams},
    [NGRAM_EXTRACTOR_SUBJECT] = {"subject", SIGNAL_SUBJECT_NGRAMS, extract_subject_ngrams},
    [NGRAM_EXTRACTOR_LINK] = {"link", SIGNAL_LINK_NGRAMS, extract_link_ngrams},
    [NGRAM_EXTRACTOR_SPELLING] = {"spelling", SIGNAL_SPELLING, extract_spelling_ngrams},
    [NGRAM_EXTRACTOR_WINDOW] = {"window", SIGNAL_SPELLING, extract_window_ngrams},
    [NGRAM_EXTRACTOR_OPENING] = {"opening", SIGNAL_TEXT_OPENING, extract_opening_ngrams},
};

void ngram_extractors_append_identity(const Message *message, const NgramWriter *writer)
{
    const Mailbox *from = &message->from;
    add_field_ngrams(writer, 'j', message->subject, strlen(message->subject), 0.5F);
    if (*from->address)
        ngrams_add_word(writer, 'a', from->address, strlen(from->address), 0.4F);
    /*
     * Hash each link with the sender's domain, so that a forgery with other links matches little.
     */
    for (guint i = 0; i < message->links->len; i++) {
        const Link *link = message->links->pdata[i];
        g_autofree char *pair =
            g_strconcat(from->registrable_domain, " ", link->url->registrable_domain, nullptr);
        ngrams_add_word(writer, 'k', pair, strlen(pair), 0.8F / message->links->len);
    }
}
