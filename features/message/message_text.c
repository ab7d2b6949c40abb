/* Normalises text in chunks, and stops at the budget of its TextKind. */
#include "features/message/message_text.h"

#include "features/message/budget.h"
#include "features/text/bidi.h"

constexpr size_t CHUNKS_PER_BUDGET = 8;

typedef struct {
    GString *out;
    NormalisationCounts *counts; /* May be nullptr. */
    size_t *scored_bytes;        /* The part of `max_bytes` that is used. */
    size_t max_bytes;
} TextSink;

static inline SimdVector mark_alphanumeric(SimdVector block, [[maybe_unused]] const char *set)
{
    return simd_match_lower_case(block | 0x20) | simd_match_digits(block);
}

/* Counts the bytes of letters and digits in UTF-8 `text`. Other characters produce no tokens. */
static size_t count_word_bytes(Bytes text)
{
    size_t count = simd_count_matches(text.data, text.size, mark_alphanumeric, "");
    while ((text = bytes_skip(text, bytes_count_leading_ascii(text))).size) {
        size_t length = (size_t)g_utf8_skip[(guchar)*text.data];
        count += g_unichar_isalnum(g_utf8_get_char(text.data)) ? length : 0;
        text = bytes_skip(text, length);
    }
    return count;
}

/* Appends normalised `chunk` to `sink`, and counts its alphanumeric bytes. */
static void normalise_chunk(WorkBudget *work, const TextSink *sink, Bytes chunk)
{
    GString *out = sink->out;
    size_t start = out->len;
    if (!work_reserve(work, normalise_get_cost(chunk.data, chunk.size)))
        return;
    normalise_append(out, chunk.data, chunk.size, sink->counts);
    Bytes normalised = bytes_skip(bytes_from_gstring(out), start);
    /* NFKC can expand the input by a factor of up to 11. */
    work_charge(work, normalise_get_cost(normalised.data,
                                         normalised.size - MIN(normalised.size, chunk.size)));
    /* Output below one chunk is far under the budget, so an upper bound suffices. */
    *sink->scored_bytes += out->len < sink->max_bytes / CHUNKS_PER_BUDGET
                               ? normalised.size
                               : count_word_bytes(normalised);
}

/*
 * Normalises `text` until `sink` reaches its `max_bytes`, and then only its tail. Only
 * letters and digits count, so padding with whitespace, punctuation or symbols displaces no text.
 */
static void normalise_within_budget(WorkBudget *work, const TextSink *sink, Bytes text)
{
    size_t tail_size = MIN(OVERFLOW_TEXT_BYTES, sink->max_bytes / 4);
    Bytes tail = bytes_skip_utf8(text, text.size - MIN(text.size, tail_size));
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) / 2);
    while (text.size && *sink->scored_bytes < sink->max_bytes && !work->is_exceeded) {
        Bytes chunk = bytes_get_utf8_prefix(text, sink->max_bytes / CHUNKS_PER_BUDGET);
        const char *space = chunk.size < text.size ? memrchr(chunk.data, ' ', chunk.size) : nullptr;
        if (space && space > chunk.data + chunk.size / 2)
            chunk = bytes_from_range(chunk.data, space + 1);
        normalise_chunk(work, sink, chunk);
        text = bytes_skip(text, work->is_exceeded ? 0 : chunk.size);
    }
    work_end_scope(work, outer);
    if (text.size && *sink->scored_bytes < sink->max_bytes * 3 / 2) {
        g_string_append_c(sink->out, ' ');
        normalise_chunk(work, sink, text.size < tail.size ? text : tail);
    }
}

static void append_line(WorkBudget *work, const TextSink *sink, Bytes text)
{
    GString *out = sink->out;
    size_t initial_length = out->len;
    if (initial_length)
        g_string_append_c(out, '\n');
    size_t start = out->len;
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) / 2);
    g_autoptr(GString) reordered = bidi_reorder(text, work);
    work_end_scope(work, outer);
    normalise_within_budget(work, sink,
                            bytes_trim(reordered ? bytes_from_gstring(reordered) : text));
    size_t end = out->len;
    while (end > start && g_ascii_isspace(out->str[end - 1]))
        end--;
    g_string_truncate(out, end > start ? end : initial_length);
}

void message_text_append(ParseContext *parser, GString *out, Bytes text, TextKind kind)
{
    NormalisationCounts *counts = kind <= TEXT_ATTACHED || kind == TEXT_UNCERTAIN
                                      ? &parser->message->body_normalisation
                                      : nullptr;
    append_line(&parser->work,
                &(TextSink){out, counts, &parser->scored_bytes[kind], BUDGET_SCORED_TEXT_BYTES},
                text);
}

void message_text_append_to_document(ParseContext *parser, Document *document, Bytes text)
{
    size_t other_bytes = parser->scored_bytes[TEXT_DOCUMENT] - document->scored_bytes;
    if (other_bytes >= 2 * BUDGET_SCORED_TEXT_BYTES)
        return;
    size_t max_bytes = other_bytes < BUDGET_SCORED_TEXT_BYTES ? BUDGET_DOCUMENT_TEXT_BYTES
                                                              : BUDGET_LATE_DOCUMENT_TEXT_BYTES;
    append_line(&parser->work,
                &(TextSink){document->text, nullptr, &document->scored_bytes, max_bytes}, text);
    parser->scored_bytes[TEXT_DOCUMENT] = other_bytes + document->scored_bytes;
}

void message_text_clear_document(ParseContext *parser, Document *document)
{
    parser->scored_bytes[TEXT_DOCUMENT] -= document->scored_bytes;
    document->scored_bytes = 0;
    g_string_free(document->text, true);
    document->text = g_string_new(nullptr);
}

Document *message_text_add_document(ParseContext *parser, const char *name)
{
    Document *document = g_new(Document, 1);
    *document = (Document){.name = g_strdup(name), .text = g_string_new(nullptr)};
    g_ptr_array_add(parser->message->documents, document);
    return document;
}

void document_free(Document *document)
{
    g_free(document->name);
    g_string_free(document->text, true);
    g_free(document);
}
