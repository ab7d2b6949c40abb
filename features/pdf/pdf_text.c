/* Joins positioned glyphs into words and lines, in painting order. */
#include "features/pdf/pdf_content.h"

constexpr int MAX_RUNS = 100000;
/* Distances in ems. A space is at least 0.2 wide, and kerning rarely exceeds 0.1. */
constexpr double MIN_WORD_GAP = 0.15;
constexpr double MAX_OVERLAP = 1;
constexpr double MIN_LINE_GAP = 0.6;
constexpr gunichar FIRST_LIGATURE = 0xfb00;
constexpr gunichar SOFT_HYPHEN = 0xad;

/* The work for all visibility tests of one page. */
constexpr gint64 MAX_VISIBILITY_WORK = 30 * WORK_MILLISECOND;

PdfPage *pdf_page_new(void)
{
    PdfPage *page = g_new(PdfPage, 1);
    *page = (PdfPage){pdf_canvas_new(), g_array_new(false, false, sizeof(PdfTextRun)),
                      g_string_new(nullptr)};
    return page;
}

void pdf_page_free(PdfPage *page)
{
    g_clear_pointer(&page->canvas, pdf_canvas_free);
    g_array_unref(page->runs);
    g_string_free(page->text, true);
    g_free(page);
}

/* Returns the space or line feed that a reader sees between two runs, or 0. */
static char get_separator(const PdfTextRun *previous, const PdfTextRun *next)
{
    double dx = next->start.x - previous->end.x;
    double dy = next->start.y - previous->end.y;
    double gap = dx * previous->direction.x + dy * previous->direction.y;
    double size = MAX(previous->size, next->size);
    if (fabs(dx * previous->direction.y - dy * previous->direction.x) > MIN_LINE_GAP * size)
        return '\n';
    return gap > MIN_WORD_GAP * size || gap < -MAX_OVERLAP * size ? ' ' : 0;
}

/* Ligatures and soft hyphens are typography here, so they must not count as obfuscation. */
static void append_character(GString *text, gunichar character)
{
    static const char *const ligatures[] = {"ff", "fi", "fl", "ffi", "ffl", "st", "st"};
    if (character < 0x7f)
        g_string_append_c(text, (char)MAX(character, ' '));
    else if (character - FIRST_LIGATURE < G_N_ELEMENTS(ligatures))
        g_string_append(text, ligatures[character - FIRST_LIGATURE]);
    else if (character == SOFT_HYPHEN)
        g_string_append_c(text, '-');
    else if (g_unichar_validate(character))
        g_string_append_unichar(text, character);
}

void pdf_page_add_glyph(PdfPage *page, const PdfTextRun *run, const gunichar *characters,
                        size_t max_count)
{
    GArray *runs = page->runs;
    PdfTextRun *last = runs->len ? &g_array_index(runs, PdfTextRun, runs->len - 1) : nullptr;
    /* Visibility is tested once per run, so each word starts a new one. */
    bool is_word_start =
        page->text->len && page->text->str[page->text->len - 1] == ' ' && characters[0] != ' ';
    if (!last || is_word_start || last->is_hidden != run->is_hidden || last->gray != run->gray ||
        get_separator(last, run)) {
        if (runs->len >= MAX_RUNS)
            return;
        g_array_append_vals(runs, run, 1);
        last = &g_array_index(runs, PdfTextRun, runs->len - 1);
    }
    for (size_t i = 0; i < max_count && characters[i]; i++)
        append_character(page->text, characters[i]);
    last->end = run->end;
    last->text_end = (guint)page->text->len;
}

static void end_line(GString *text)
{
    if (text->len && text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
}

void pdf_page_extract_text(const PdfPage *page, WorkBudget *work, GString *visible_text,
                           GString *hidden_text)
{
    /* A separate budget, so that a page with many shapes does not count as partially read. */
    WorkBudget test_work = {.limit = MIN(MAX_VISIBILITY_WORK, work_get_remaining(work))};
    const PdfTextRun *previous_runs[2] = {};
    guint offset = 0;
    for (guint i = 0; i < page->runs->len; i++) {
        const PdfTextRun *run = &g_array_index(page->runs, PdfTextRun, i);
        bool is_visible =
            !run->is_hidden && pdf_canvas_is_visible(page->canvas, run->centre, run->gray,
                                                     run->shape_count, &test_work);
        GString *out = is_visible ? visible_text : hidden_text;
        char separator =
            previous_runs[is_visible] ? get_separator(previous_runs[is_visible], run) : 0;
        if (separator && out->len && out->str[out->len - 1] == ' ')
            g_string_truncate(out, out->len - 1);
        if (separator)
            g_string_append_c(out, separator);
        g_string_append_len(out, page->text->str + offset, run->text_end - offset);
        offset = run->text_end;
        previous_runs[is_visible] = run;
    }
    end_line(visible_text);
    end_line(hidden_text);
    work_charge(work, (size_t)test_work.used);
}
