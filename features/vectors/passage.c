/* Finds the worst passage of a message with a scan statistic over prefix sums. */
#include "features/vectors/passage.h"

#include <math.h>
#include <string.h>

/* This many words are added to a passage's length, so that one word alone cannot decide. */
constexpr float PRIOR_WORD_COUNT = 10;
/* A passage is extended by at most this many words on each side, since they may be padding. */
constexpr guint MAX_CONTEXT_WORDS = 20;
/* A window at the start of the text includes this many bytes of stop words before it. */
constexpr size_t MAX_LEADING_BYTES = 40;

float passage_get_scale(guint word_count)
{
    return 1 / sqrtf((float)word_count + PRIOR_WORD_COUNT);
}

/* `last_positions` holds the 1-based position of each term's last occurrence. */
static guint32 remove_repeat(guint32 term, guint32 position, guint32 *last_positions)
{
    guint32 last_position = last_positions[term];
    last_positions[term] = position;
    /* A branch on `last_position` would keep the cache misses of successive terms from overlapping.
     */
    return term * ((last_position == 0) | (position - last_position >= PASSAGE_MAX_WORDS));
}

void passage_remove_repeats(const Terms *terms, guint count, guint32 *scratch, Terms *distinct)
{
    for (guint i = 0; i < count; i++)
        distinct[i] = (Terms){remove_repeat(terms[i].word, i + 1, scratch),
                              remove_repeat(terms[i].bigram, i + 1, scratch)};
    for (guint i = 0; i < count; i++)
        scratch[terms[i].word] = scratch[terms[i].bigram] = 0;
}

static float get_word_weight(const float *weights, Terms terms)
{
    return weights[terms.word] + weights[terms.bigram];
}

/* Returns the highest sum of a run of words, by Kadane's algorithm, and sets `range`. */
static float find_max_run(const float *weights, const Terms *terms, guint count, WordRange *range)
{
    float max_sum = 0, sum = 0;
    for (guint start = 0, i = 0; i < count; i++) {
        if (sum <= 0) {
            start = i;
            sum = 0;
        }
        sum += get_word_weight(weights, terms[i]);
        if (sum > max_sum) {
            max_sum = sum;
            *range = (WordRange){start, i + 1 - start};
        }
    }
    return max_sum;
}

static float find_max_window_sum(const float *prefix_sums, size_t count, size_t length)
{
    /* Independent maxima let the compiler use vector instructions. */
    constexpr size_t LANE_COUNT = 8;
    float lanes[LANE_COUNT];
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        lanes[lane] = -G_MAXFLOAT;
    size_t start = 0;
    for (; start + LANE_COUNT + length <= count + 1; start += LANE_COUNT)
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            lanes[lane] =
                MAX(prefix_sums[start + lane + length] - prefix_sums[start + lane], lanes[lane]);
    float max_sum = -G_MAXFLOAT;
    for (; start + length <= count; start++)
        max_sum = MAX(prefix_sums[start + length] - prefix_sums[start], max_sum);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        max_sum = MAX(lanes[lane], max_sum);
    return max_sum;
}

Passage passage_find_worst(const float *weights, const Terms *distinct, guint subject_count,
                           guint count)
{
    Passage worst = {};
    float subject_sum = find_max_run(weights, distinct, subject_count, &worst.subject);
    worst.evidence = subject_sum * passage_get_scale(worst.subject.word_count);

    guint text_count = count - subject_count;
    g_autofree float *prefix_sums = g_new(float, text_count + 1);
    prefix_sums[0] = 0;
    for (guint i = 0; i < text_count; i++)
        prefix_sums[i + 1] = prefix_sums[i] + get_word_weight(weights, distinct[subject_count + i]);

    /* The lengths grow geometrically, which approximates the maximum over all lengths. */
    float worst_sum = 0;
    for (guint length = 1; length <= MIN(text_count, PASSAGE_MAX_WORDS); length += 1 + length / 4) {
        float sum = find_max_window_sum(prefix_sums, text_count, length);
        float evidence = (subject_sum + sum) * passage_get_scale(worst.subject.word_count + length);
        if (evidence > worst.evidence) {
            worst.evidence = evidence;
            worst.text.word_count = length;
            worst_sum = sum;
        }
    }
    guint start = 0, length = worst.text.word_count;
    while (start + length < text_count &&
           prefix_sums[start + length] - prefix_sums[start] < worst_sum)
        start++;
    worst.text.first_word = subject_count + start;
    return worst;
}

static bool is_line_start(const Token *token, const char *text)
{
    return token[-1].offset < token->offset &&
           memchr(text + token[-1].offset, '\n', token->offset - token[-1].offset);
}

static void extend_to_lines(Passage *passage, const Words *words, const char *text)
{
    const Token *tokens = (const Token *)words->tokens->data;
    guint first = passage->text.first_word, end = first + passage->text.word_count;
    for (guint added_count = 0; added_count < MAX_CONTEXT_WORDS; added_count++) {
        first -= first > words->subject_count && !is_line_start(&tokens[first], text);
        end += end < words->tokens->len && !is_line_start(&tokens[end], text);
    }
    passage->text = (WordRange){first, end - first};
}

static TextRange find_worst_window(const float *weights, const Words *words, const Terms *distinct)
{
    guint first = words->subject_count, end = words->tokens->len;
    guint length = MIN(end - first, PASSAGE_WINDOW_WORDS), worst_first = first;
    if (length == 0)
        return (TextRange){};
    /* `gain` is the difference between the sums of the current window and the worst one. */
    float gain = 0;
    for (guint i = first; i + length < end; i++) {
        gain +=
            get_word_weight(weights, distinct[i + length]) - get_word_weight(weights, distinct[i]);
        if (gain > 0) {
            gain = 0;
            worst_first = i + 1;
        }
    }
    const Token *tokens = (const Token *)words->tokens->data;
    const Token *last = &tokens[worst_first + length - 1];
    size_t offset = tokens[worst_first].offset;
    if (worst_first == first && offset <= MAX_LEADING_BYTES)
        offset = 0;
    return (TextRange){offset, last->offset + last->length - offset};
}

Passage passage_select(const Vocabulary *vocabulary, const Words *words, const Terms *terms,
                       const char *text, guint32 *scratch)
{
    guint count = words->tokens->len;
    g_assert(words->subject_count <= count);
    g_autofree Terms *distinct = g_new(Terms, count + 1);
    passage_remove_repeats(terms, count, scratch, distinct);
    Passage passage =
        passage_find_worst(vocabulary->evidence_weights, distinct, words->subject_count, count);
    if (passage.text.word_count)
        extend_to_lines(&passage, words, text);
    passage.window = find_worst_window(vocabulary->evidence_weights, words, distinct);
    return passage;
}

guint passage_copy_words(const Passage *passage, const Terms *terms, Terms *selected)
{
    WordRange subject = passage->subject, text = passage->text;
    memcpy(selected, terms + subject.first_word, subject.word_count * sizeof *terms);
    memcpy(selected + subject.word_count, terms + text.first_word, text.word_count * sizeof *terms);
    return subject.word_count + text.word_count;
}
