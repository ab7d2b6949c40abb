/* Selects the images that have the most text, and recognises the lines that the budget covers. */
#include "features/ocr/ocr.h"

#include "config.h"
#include "features/message/budget.h"
#include "features/message/decoder.h"
#include "features/message/links.h"
#include "features/ocr/cover_note.h"
#include "features/ocr/ocr_plugin.h"
#include "features/ocr/text_lines.h"

constexpr guint MAX_CANDIDATE_COUNT = 2;
/* Logos, banners and signatures are smaller. */
constexpr int MIN_IMAGE_WIDTH = 300;
constexpr int MIN_IMAGE_HEIGHT = 120;
constexpr int MIN_IMAGE_PIXELS = 80000;
/* An image needs this many lines of several words, with this many characters in total. */
constexpr int MIN_PHRASE_COUNT = 3;
constexpr int MIN_PHRASE_LENGTH = 12;
constexpr int MIN_TEXT_LENGTH = 100;
/* Images with more characters rank equally, so that the first page of a scan is preferred. */
constexpr int MAX_RANK = 600;

/* Work units for recognising a line: per line height of its width, and per pixel. */
constexpr int LINE_ASPECT_COST = 862500;
constexpr int LINE_PIXEL_COST = 70;
/* Work units that remain for adding the text and links of one image. */
constexpr gint64 OUTPUT_WORK = 5 * WORK_MILLISECOND;

/* Lines with a lower mean confidence are graphics, handwriting or another script. */
constexpr int MIN_LINE_CONFIDENCE = 50;
constexpr int MIN_URL_CONFIDENCE = 80;

typedef struct {
    PixelView image; /* Owns its pixels. */
    TextLayout layout;
    PartContext part_context;
    int rank;
} Candidate;

static void free_candidate(Candidate *candidate)
{
    g_free((guint8 *)candidate->image.pixels);
    g_array_unref(candidate->layout.lines);
    g_free(candidate);
}

/* Returns the estimated length of the text in `lines`, or 0 if it is too short for a message. */
static int compute_rank(const GArray *lines)
{
    int phrase_count = 0;
    int text_length = 0;
    for (guint i = 0; i < lines->len; i++) {
        int length = text_lines_estimate_length(&g_array_index(lines, TextBox, i));
        phrase_count += length >= MIN_PHRASE_LENGTH;
        text_length += length >= MIN_PHRASE_LENGTH ? length : 0;
    }
    return phrase_count >= MIN_PHRASE_COUNT && text_length >= MIN_TEXT_LENGTH
               ? MIN(text_length, MAX_RANK)
               : 0;
}

/* Returns the rank that an image must exceed to join `candidates`, which may be nullptr. */
static int get_rank_threshold(const GPtrArray *candidates)
{
    return candidates && candidates->len == MAX_CANDIDATE_COUNT
               ? ((const Candidate *)candidates->pdata[MAX_CANDIDATE_COUNT - 1])->rank
               : 0;
}

static bool is_candidate(const GPtrArray *candidates, PixelView image)
{
    for (guint i = 0; candidates && i < candidates->len; i++) {
        PixelView other = ((const Candidate *)candidates->pdata[i])->image;
        if (other.width == image.width && other.height == image.height &&
            memcmp(other.pixels, image.pixels, (size_t)image.width * image.height) == 0)
            return true;
    }
    return false;
}

static int compare_ranks_descending(const void *first, const void *second)
{
    return (*(Candidate *const *)second)->rank - (*(Candidate *const *)first)->rank;
}

void ocr_offer_image(ParseContext *parser, PartContext part_context, const guint8 *pixels,
                     int width, int height)
{
    PixelView image = {pixels, width, height};
    size_t size = (size_t)width * height;
    int rank_threshold = get_rank_threshold(parser->ocr_candidates);
    if (!WITH_OCR || width < MIN_IMAGE_WIDTH || height < MIN_IMAGE_HEIGHT ||
        size < MIN_IMAGE_PIXELS || rank_threshold == MAX_RANK ||
        !cover_note_is_detected(parser->message) ||
        !work_reserve(&parser->work, TEXT_LINES_PIXEL_COST * size) ||
        is_candidate(parser->ocr_candidates, image))
        return;
    Candidate candidate = {image, text_lines_find(image), part_context, 0};
    work_charge(&parser->work, candidate.layout.cost);
    candidate.rank = compute_rank(candidate.layout.lines);
    if (candidate.rank <= rank_threshold) {
        g_array_unref(candidate.layout.lines);
        return;
    }
    candidate.image.pixels = g_memdup2(pixels, size);
    if (!parser->ocr_candidates)
        parser->ocr_candidates = g_ptr_array_new_with_free_func((GDestroyNotify)free_candidate);
    GPtrArray *candidates = parser->ocr_candidates;
    g_ptr_array_add(candidates, g_memdup2(&candidate, sizeof candidate));
    g_ptr_array_sort(candidates, compare_ranks_descending);
    g_ptr_array_set_size(candidates, (int)MIN(candidates->len, MAX_CANDIDATE_COUNT));
}

static gint64 get_line_cost(const TextBox *line)
{
    gint64 width = line->right - line->left;
    gint64 height = line->bottom - line->top;
    return LINE_ASPECT_COST * (width + 2 * height) / height +
           LINE_PIXEL_COST * (width + height) * height;
}

static int compare_heights_descending(const void *first, const void *second)
{
    const TextBox *first_line = *(const TextBox *const *)first;
    const TextBox *second_line = *(const TextBox *const *)second;
    return (second_line->bottom - second_line->top) - (first_line->bottom - first_line->top);
}

static void free_words(void *words)
{
    if (words)
        g_array_unref(words);
}

/*
 * Returns the words of each line of `candidate`, or nullptr for a line that is skipped. Lines are
 * recognised tallest first, so that small print cannot displace prominent text when `max_work` or
 * the deadline is reached.
 */
static GPtrArray *recognise_lines(ParseContext *parser, const OcrPlugin *plugin,
                                  const Candidate *candidate, gint64 max_work)
{
    const GArray *lines = candidate->layout.lines;
    const TextBox *boxes = (const TextBox *)lines->data;
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(lines->len);
    for (guint i = 0; i < lines->len; i++)
        g_ptr_array_add(sorted, (TextBox *)&boxes[i]);
    g_ptr_array_sort(sorted, compare_heights_descending);

    GPtrArray *line_words = g_ptr_array_new_with_free_func(free_words);
    g_ptr_array_set_size(line_words, (int)lines->len);
    /* The deadline has its own budget, so that the text read before it expires is kept. */
    WorkBudget deadline_budget = {0};
    work_set_deadline(&deadline_budget, BUDGET_OCR_MAX_SLOWDOWN * max_work);
    WorkScope outer = work_begin_scope(&parser->work, max_work);
    for (guint i = 0;
         i < lines->len && work_poll_deadline(&deadline_budget, WORK_POLL_INTERVAL_BYTES); i++) {
        const TextBox *box = sorted->pdata[i];
        if (!work_reserve(&parser->work, get_line_cost(box)))
            continue;
        PixelView line = text_lines_crop(candidate->image, candidate->layout.slope, box);
        GArray *words = plugin->recognise_line(line, parse_context_get_error_slot(parser));
        g_free((guint8 *)line.pixels);
        if (!words)
            break;
        line_words->pdata[box - boxes] = words;
    }
    work_end_scope(&parser->work, outer);
    return line_words;
}

/* Appends the `words` of a line to `text`, and those that are explicit URLs to `urls`. */
static void append_line(const GArray *words, GString *text, GString *urls)
{
    size_t length = 0;
    size_t weighted_confidence = 0;
    for (guint i = 0; i < words->len; i++) {
        const OcrWord *word = &g_array_index(words, OcrWord, i);
        length += strlen(word->text);
        weighted_confidence += strlen(word->text) * word->confidence;
    }
    if (weighted_confidence < MIN_LINE_CONFIDENCE * length)
        return;
    for (guint i = 0; i < words->len; i++) {
        const OcrWord *word = &g_array_index(words, OcrWord, i);
        g_string_append_printf(text, "%s%c", word->text, i + 1 < words->len ? ' ' : '\n');
        /* A bare host name may be two words around a misread space. */
        Bytes bytes = bytes_from_string(word->text);
        if (word->confidence >= MIN_URL_CONFIDENCE &&
            (bytes_has_prefix(bytes, "http") || bytes_has_prefix(bytes, "www.")))
            g_string_append_printf(urls, "%s\n", word->text);
    }
}

static void read_candidate(ParseContext *parser, const OcrPlugin *plugin,
                           const Candidate *candidate, gint64 max_work)
{
    g_autoptr(GPtrArray) line_words =
        recognise_lines(parser, plugin, candidate, max_work - OUTPUT_WORK);
    g_autoptr(GString) text = g_string_new(nullptr);
    g_autoptr(GString) urls = g_string_new(nullptr);
    for (guint i = 0; i < line_words->len; i++)
        if (line_words->pdata[i])
            append_line(line_words->pdata[i], text, urls);
    decoder_add_text(parser, candidate->part_context, bytes_from_gstring(text));
    links_add_from_text(parser, candidate->part_context, bytes_from_gstring(urls), LINK_OCR);
}

void ocr_read_images(ParseContext *parser, const OcrFilter *filter)
{
    g_autoptr(GPtrArray) candidates = g_steal_pointer(&parser->ocr_candidates);
    if (!candidates || (filter && !filter->should_recognise(parser->message, filter->data)))
        return;
    const OcrPlugin *plugin = PLUGIN_LOAD(ocr, parse_context_get_error_slot(parser));
    if (!plugin)
        return;
    /* The decoders cannot use the work above BUDGET_WORK, so padding files cannot prevent OCR. */
    WorkBudget *work = &parser->work;
    work->used = MIN(work->used, BUDGET_WORK);
    work->limit = BUDGET_WORK_WITH_OCR;
    /* The shortest text is read first, so that the others inherit the work that it leaves. */
    for (guint count = candidates->len; count > 0; count--)
        read_candidate(parser, plugin, candidates->pdata[count - 1],
                       work_get_remaining(work) / count);
}

bool ocr_load_plugin(GError **error)
{
    if (!WITH_OCR)
        return true;
    const OcrPlugin *plugin = PLUGIN_LOAD(ocr, error);
    return plugin && plugin->map_language_data(error);
}
