/* Draws each character as four quadrants, so that full, half and quarter blocks need no modes. */
#include "features/image/block_text.h"

constexpr int QUADRANT_COUNT = 4;
constexpr int MAX_LINE_CHARACTERS = 1024;
/* The dark modules of the smallest QR code need more characters than this. */
constexpr int MIN_BLOCK_CHARACTERS = 64;
constexpr int CHARACTER_COST = 40; /* Work units per character. */

/* A glyph is a bit mask of the upper left, upper right, lower left and lower right quadrant. */
enum {
    GLYPH_ZERO_WIDTH = -2,
    GLYPH_PROSE = -1,
    GLYPH_BLANK = 0,
    GLYPH_FULL = 15,
};

static int get_glyph(gunichar c)
{
    /* U+2580 to U+259F. An eighth block or a shade is rounded to the nearest quadrants. */
    static const guint8 block_elements[] = {3, 0, 0, 12, 12, 12, 15, 15, 15, 15, 15,
                                            5, 5, 5, 0,  0,  10, 0,  15, 15, 0,  0,
                                            4, 8, 1, 13, 9,  7,  11, 2,  6,  14};
    if (c - 0x2580 < G_N_ELEMENTS(block_elements))
        return block_elements[c - 0x2580];
    switch (c) {
    case '#':    /* qrencode's ASCII format. */
    case 0x25a0: /* Black squares. */
    case 0x25fc:
    case 0x25fe:
    case 0x2b1b:
        return GLYPH_FULL;
    case ' ':
    case '>':    /* The prefix of a quoted line. */
    case 0x25a1: /* White squares. */
    case 0x25fb:
    case 0x25fd:
    case 0x2b1c:
    case 0x2800: /* The blank Braille pattern. */
        return GLYPH_BLANK;
    default:
        if (c < 0x80)
            return c < ' ' ? GLYPH_ZERO_WIDTH : GLYPH_PROSE;
        return g_unichar_isspace(c)       ? GLYPH_BLANK
               : g_unichar_iszerowidth(c) ? GLYPH_ZERO_WIDTH
                                          : GLYPH_PROSE;
    }
}

/* Adds the upper and lower half of the current line to the grid, after `indentation` blanks. */
static void draw_line(BlockText *block_text, size_t indentation)
{
    const GByteArray *cells = block_text->cells;
    ModuleGrid *grid = &block_text->grid;
    for (guint half = 0; half < 2; half++) {
        module_grid_add_run(grid, 2.0 * (double)indentation, block_text->margin_level);
        for (guint i = 2 * half; cells && i < cells->len; i += QUADRANT_COUNT) {
            module_grid_add_run(grid, 1, cells->data[i]);
            module_grid_add_run(grid, 1, cells->data[i + 1]);
        }
        module_grid_end_row(grid, block_text->margin_level);
    }
}

void block_text_break_line(BlockText *block_text)
{
    GByteArray *cells = block_text->cells;
    if (cells && cells->len) {
        /*
         * If the light modules are not ASCII spaces, leading spaces are the indentation of HTML
         * source, which is not rendered.
         */
        if (block_text->grid.row_count || cells->len >= QUADRANT_COUNT * GRAY_IMAGE_MIN_SIDE / 2)
            draw_line(block_text, block_text->has_inner_space ? block_text->indentation : 0);
        g_byte_array_set_size(cells, 0);
    } else if (block_text->has_prose) {
        module_grid_flush(&block_text->grid);
    }
    block_text->indentation = 0;
    block_text->has_inner_space &= block_text->grid.row_count > 0;
    block_text->has_space = block_text->has_prose = false;
}

static bool is_line_blank(const BlockText *block_text)
{
    return !block_text->cells || block_text->cells->len == 0;
}

static void append_character(BlockText *block_text, gunichar c, guint8 foreground,
                             guint8 background)
{
    int glyph = get_glyph(c);
    if (glyph == GLYPH_ZERO_WIDTH)
        return;
    if (glyph == GLYPH_PROSE) {
        block_text->has_prose = true;
        return;
    }
    if (!block_text->cells)
        block_text->cells = g_byte_array_new();
    if (block_text->cells->len == 0 && block_text->indentation == 0)
        block_text->margin_level = background;
    guint8 levels[QUADRANT_COUNT];
    for (int i = 0; i < QUADRANT_COUNT; i++)
        levels[i] = glyph >> i & 1 ? foreground : background;
    g_byte_array_append(block_text->cells, levels, QUADRANT_COUNT);
    block_text->has_inner_space |=
        c == ' ' ? background != block_text->margin_level : block_text->has_space;
    block_text->has_space |= c == ' ';
    block_text->has_prose = block_text->cells->len >= QUADRANT_COUNT * MAX_LINE_CHARACTERS;
}

static inline SimdVector match_non_space(SimdVector block, [[maybe_unused]] const char *set)
{
    return block != ' ';
}

void block_text_append(BlockText *block_text, Bytes text, guint8 foreground, guint8 background)
{
    WorkBudget *work = block_text->grid.work;
    while (text.size) {
        size_t size = 1;
        if (*text.data == '\n') {
            /* A line of spaces that is as wide as a code is a row of light modules. */
            if (block_text->grid.row_count && is_line_blank(block_text) &&
                block_text->indentation >= GRAY_IMAGE_MIN_SIDE)
                draw_line(block_text, block_text->indentation);
            block_text_break_line(block_text);
        } else if (block_text->has_prose || g_ascii_isalnum(*text.data)) {
            block_text->has_prose = true;
            size = bytes_count_until(text, "\n");
        } else if (*text.data == ' ' && is_line_blank(block_text) &&
                   (block_text->indentation == 0 || background == block_text->margin_level)) {
            size = simd_search(text.data, text.size, match_non_space, "");
            block_text->indentation += size;
            block_text->margin_level = background;
        } else {
            size = (size_t)g_utf8_skip[(guchar)*text.data];
            append_character(block_text, g_utf8_get_char(text.data), foreground, background);
            if (!is_line_blank(block_text) && !work_reserve(work, CHARACTER_COST))
                return;
        }
        text = bytes_skip(text, size);
    }
}

void block_text_finish(BlockText *block_text)
{
    block_text_break_line(block_text);
    module_grid_finish(&block_text->grid);
    g_clear_pointer(&block_text->cells, g_byte_array_unref);
}

GPtrArray *block_text_rasterise(Bytes text, WorkBudget *work)
{
    GPtrArray *images = g_ptr_array_new_with_free_func((GDestroyNotify)gray_image_free);
    /* The UTF-8 encoding of each block character starts with 0xe2. */
    if (bytes_count(text, "#\xe2") < MIN_BLOCK_CHARACTERS)
        return images;
    BlockText block_text = {.grid = {.images = images, .work = work}};
    block_text_append(&block_text, text, 0, 255);
    block_text_finish(&block_text);
    return images;
}
