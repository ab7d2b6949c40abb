/*
 * Treats each leaf element as a cell. Consecutive cells are in one row while their lowest common
 * ancestor stays the same, which holds for table cells and for div and span boxes alike, and needs
 * no layout.
 */
#include "features/html/html_drawing.h"

#include "features/html/colour.h"
#include "features/html/css_value.h"
#include "features/image/block_text.h"

#include <math.h>

/* The module count of the largest QR code with its quiet zone, rounded up. */
constexpr int MAX_ROW_CELLS = 200 * 200;
constexpr int MAX_COLUMNS = 1024;

typedef struct {
    float width; /* Declared width in pixels, or 0. */
    guint16 column_span;
    guint16 row_span;
    guint8 level;
} Cell;

/* A table column that a cell of an earlier row occupies. */
typedef struct {
    guint end_row; /* Index of the first row below the cell. */
    guint8 level;
} SpannedColumn;

struct HtmlDrawing {
    BlockText text;
    ModuleGrid span_grid;  /* Measures cells in columns. */
    ModuleGrid width_grid; /* Measures cells in pixels, for rows whose cells differ in width. */
    Cell *cells;           /* The current row. */
    guint cell_count;
    guint cell_capacity;
    guint last_depth; /* Depth of the last element, which the last cell represents. */
    guint row_depth;  /* Depth of the siblings that form the row, or 0 before its second cell. */
    guint row_index;
    SpannedColumn *columns; /* MAX_COLUMNS entries, or nullptr if no cell spans rows. */
};

HtmlDrawing *html_drawing_new(GPtrArray *images, WorkBudget *work)
{
    HtmlDrawing *drawing = g_new0(HtmlDrawing, 1);
    drawing->text.grid = drawing->span_grid = drawing->width_grid =
        (ModuleGrid){.images = images, .work = work};
    return drawing;
}

static guint32 get_background(const Style *style)
{
    return style->background < 0 ? COLOUR_WHITE : (guint32)style->background;
}

/* Draws the columns from `column` that cells of earlier rows occupy. Returns the next free one. */
static guint draw_spanned_columns(HtmlDrawing *drawing, guint column)
{
    for (; drawing->columns && column < MAX_COLUMNS &&
           drawing->columns[column].end_row > drawing->row_index;
         column++) {
        module_grid_add_run(&drawing->span_grid, 1, drawing->columns[column].level);
        work_charge(drawing->span_grid.work, 10);
    }
    return column;
}

static void draw_row(HtmlDrawing *drawing, const Cell *cells, guint count)
{
    bool has_equal_widths = count > 1;
    guint column = draw_spanned_columns(drawing, 0);
    for (const Cell *cell = cells; cell < cells + count; cell++) {
        has_equal_widths &= cell->width == cells->width;
        module_grid_add_run(&drawing->span_grid, cell->column_span, cell->level);
        guint end_column = MIN(column + cell->column_span, MAX_COLUMNS);
        if (cell->row_span > 1 && !drawing->columns)
            drawing->columns = g_new0(SpannedColumn, MAX_COLUMNS);
        for (; cell->row_span > 1 && column < end_column; column++) {
            drawing->columns[column] =
                (SpannedColumn){drawing->row_index + cell->row_span, cell->level};
            work_charge(drawing->span_grid.work, 2);
        }
        column = draw_spanned_columns(drawing, end_column);
    }
    module_grid_end_row(&drawing->span_grid, 255);
    for (guint i = 0; !has_equal_widths && i < count; i++)
        module_grid_add_run(&drawing->width_grid, cells[i].width, cells[i].level);
    module_grid_end_row(&drawing->width_grid, 255);
    drawing->row_index++;
}

/*
 * Returns the row size for `count` siblings. A CSS grid or a container of fixed width wraps a
 * square number of them into rows, and floats may have an extra clearing box after or between the
 * rows.
 */
static guint infer_row_size(guint count)
{
    guint side = (guint)sqrt(count);
    guint extra_count = count - side * side;
    if (side < GRAY_IMAGE_MIN_SIDE)
        return count;
    return extra_count <= 1                                 ? side
           : extra_count == side || extra_count == side - 1 ? side + 1
                                                            : count;
}

/* Draws the first `count` cells as a row, and discards all cells. */
static void end_row(HtmlDrawing *drawing, guint count)
{
    drawing->cell_count = drawing->row_depth = 0;
    bool is_grid_open = drawing->span_grid.row_count || drawing->width_grid.row_count;
    if (count == 0 || (count < 3 && !is_grid_open && drawing->cells[0].row_span == 1)) {
        drawing->row_index += count > 0;
        return;
    }
    guint row_size = infer_row_size(count);
    for (guint i = 0; i < count; i += row_size)
        draw_row(drawing, drawing->cells + i, MIN(row_size, count - i));
}

/* Starts a cell at `depth`, after ending the row if the common ancestor changes. */
static void add_cell(HtmlDrawing *drawing, guint depth)
{
    if (depth < drawing->row_depth || drawing->cell_count == MAX_ROW_CELLS) {
        end_row(drawing, drawing->cell_count);
    } else if (drawing->row_depth && depth > drawing->row_depth) {
        /* The last cell is the first one of a nested row. */
        Cell first = drawing->cells[drawing->cell_count - 1];
        end_row(drawing, drawing->cell_count - 1);
        drawing->cells[drawing->cell_count++] = first;
    }
    if (drawing->cell_count == drawing->cell_capacity) {
        drawing->cell_capacity = 2 * drawing->cell_capacity + 16;
        drawing->cells = g_renew(Cell, drawing->cells, drawing->cell_capacity);
    }
    drawing->row_depth = drawing->cell_count ? depth : 0;
    drawing->cells[drawing->cell_count++] = (Cell){.column_span = 1, .row_span = 1};
}

static double get_number(const HtmlToken *tag, HtmlAttribute attribute, double default_value)
{
    if (!html_token_has_attribute(tag, attribute))
        return default_value;
    Bytes value = html_token_get_attribute(tag, attribute);
    double number;
    return css_consume_number(&value, &number) && number >= 1 ? MIN(number, G_MAXUINT16)
                                                              : default_value;
}

void html_drawing_add_element(HtmlDrawing *drawing, const HtmlToken *tag,
                              const HtmlContext *context)
{
    HtmlTag name = tag->kind->tag;
    if (context->style.is_removed)
        return;
    if (name == TAG_BR) {
        /* A line break inside a cell only gives the cell its height. */
        if (context->depth <= drawing->row_depth || context->depth <= drawing->last_depth)
            end_row(drawing, drawing->cell_count);
        return;
    }
    if (name == TAG_TR && context->depth <= drawing->last_depth)
        end_row(drawing, drawing->cell_count);
    /* A first child replaces its parent as the leaf, and inherits the spans and width. */
    if (drawing->cell_count == 0 || context->depth <= drawing->last_depth)
        add_cell(drawing, context->depth);
    drawing->last_depth = context->depth;
    Cell *cell = &drawing->cells[drawing->cell_count - 1];
    cell->level = style_is_box_visible(&context->style)
                      ? gray_image_get_level(get_background(&context->style))
                      : 255;
    if (name == TAG_TD) {
        cell->column_span = (guint16)get_number(tag, ATTRIBUTE_COLSPAN, 1);
        cell->row_span = (guint16)get_number(tag, ATTRIBUTE_ROWSPAN, 1);
        cell->width = (float)get_number(tag, ATTRIBUTE_WIDTH, 0);
    }
    if (context->width > 0 && name != TAG_IMG)
        cell->width = (float)MIN(context->width, G_MAXUINT16);
}

void html_drawing_add_text(HtmlDrawing *drawing, const HtmlContext *context, Bytes text)
{
    const Style *style = &context->style;
    if (style->is_removed || style->font_size <= 0)
        return;
    guint32 background = get_background(style);
    guint32 foreground = style->colour < 0 ? COLOUR_BLACK : (guint32)style->colour;
    if (!style_is_box_visible(style))
        foreground = background;
    else if (foreground < COLOUR_BLACK)
        foreground = colour_blend(foreground, background);
    block_text_append(&drawing->text, text, gray_image_get_level(foreground),
                      gray_image_get_level(background));
    if (drawing->cell_count && context->depth == drawing->last_depth && bytes_has_prefix(text, "█"))
        drawing->cells[drawing->cell_count - 1].level = gray_image_get_level(foreground);
}

void html_drawing_break_line(HtmlDrawing *drawing)
{
    block_text_break_line(&drawing->text);
}

void html_drawing_finish(HtmlDrawing *drawing)
{
    end_row(drawing, drawing->cell_count);
    block_text_finish(&drawing->text);
    module_grid_finish(&drawing->span_grid);
    module_grid_finish(&drawing->width_grid);
    g_free(drawing->cells);
    g_free(drawing->columns);
    g_free(drawing);
}
