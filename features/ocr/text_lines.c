/* Groups edge components into lines, and keeps the lines that have the structure of text. */
#include "features/ocr/text_lines.h"

#include "base/vectorised.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int MIN_LINE_HEIGHT = 6;
/* Bounds on text_lines_estimate_length(). */
constexpr int MIN_LINE_LENGTH = 4;
constexpr int MAX_LINE_LENGTH = 400;
/* Shorter lines are too noisy for estimating the slope. */
constexpr int MIN_SLOPED_ASPECT_RATIO = 15;
/* Smaller slopes are ignored, and larger ones are clamped. */
constexpr float MIN_SLOPE = 0.004F;
constexpr float MAX_SLOPE = 0.12F;
/* Bounds on the stroke edges in a row of text, per line height of width. */
constexpr int MIN_EDGE_DENSITY = 2;
constexpr int MAX_EDGE_DENSITY = 14;
/* The rows of text have at least this many times the edge strength of the rows that enclose it. */
constexpr int MIN_MARGIN_RATIO = 4;
/* The gradients of this many rows in the middle of a line have at least this correlation. */
constexpr int CORRELATED_ROW_COUNT = 4;
constexpr int MIN_ROW_CORRELATION_PERCENT = 15;
constexpr int RECENT_COMPONENT_COUNT = 4;
constexpr int COMPONENT_COST = 300;
constexpr int SAMPLE_COST = 4;

/* Sums for the linear regression of the centres of a line's components. */
typedef struct {
    double count, sum_x, sum_y, sum_xx, sum_xy, sum_height;
} Regression;

static int get_height(const TextBox *box)
{
    return box->bottom - box->top;
}

/* `second` does not start to the left of `first`. */
static bool are_in_same_line(const TextBox *first, const TextBox *second)
{
    int min_height = MIN(get_height(first), get_height(second));
    int max_height = MAX(get_height(first), get_height(second));
    int overlap = MIN(first->bottom, second->bottom) - MAX(first->top, second->top);
    return second->left - first->right <= 2 * max_height && 2 * max_height <= 5 * min_height &&
           5 * overlap >= 3 * min_height;
}

/* Returns an array of BoxSet, in which `components` that form a line have the same root. */
static GArray *group_components(const GArray *components, int image_height)
{
    const TextBox *boxes = (const TextBox *)components->data;
    GArray *sets = g_array_set_size(g_array_new(false, false, sizeof(BoxSet)), components->len);
    /* For each row, 1 plus the indexes of the last components that covered it, or 0. */
    g_autofree guint *recent = g_new0(guint, (size_t)image_height * RECENT_COMPONENT_COUNT);
    for (guint i = 0; i < components->len; i++) {
        box_sets_init_node(sets, i, boxes[i]);
        for (int y = boxes[i].top; y < boxes[i].bottom; y++) {
            guint *row = recent + (size_t)y * RECENT_COMPONENT_COUNT;
            /* The overlap that are_in_same_line() requires includes one of any three rows. */
            for (int j = 0; y % 3 == 0 && j < RECENT_COMPONENT_COUNT && row[j]; j++)
                if (are_in_same_line(&boxes[row[j] - 1], &boxes[i]))
                    box_sets_merge(sets, row[j] - 1, i);
            memmove(row + 1, row, (RECENT_COMPONENT_COUNT - 1) * sizeof *row);
            row[0] = i + 1;
        }
    }
    return sets;
}

static int compare_floats(const void *first, const void *second)
{
    return (*(const float *)first > *(const float *)second) -
           (*(const float *)first < *(const float *)second);
}

/* Returns the median slope of the long lines in `sets`. */
static float estimate_slope(const GArray *components, GArray *sets)
{
    g_autofree Regression *regressions = g_new0(Regression, sets->len);
    for (guint i = 0; i < components->len; i++) {
        const TextBox *box = &g_array_index(components, TextBox, i);
        Regression *sums = &regressions[box_sets_find_root(sets, i)];
        double x = (box->left + box->right) / 2.0;
        double y = (box->top + box->bottom) / 2.0;
        *sums = (Regression){sums->count + 1,      sums->sum_x + x,
                             sums->sum_y + y,      sums->sum_xx + x * x,
                             sums->sum_xy + x * y, sums->sum_height + get_height(box)};
    }
    g_autoptr(GArray) slopes = g_array_new(false, false, sizeof(float));
    for (guint i = 0; i < sets->len; i++) {
        const Regression *sums = &regressions[i];
        const TextBox *box = &g_array_index(sets, BoxSet, i).box;
        double variance = sums->count * sums->sum_xx - sums->sum_x * sums->sum_x;
        if (sums->count < 4 || variance <= 0 ||
            (box->right - box->left) * sums->count < MIN_SLOPED_ASPECT_RATIO * sums->sum_height)
            continue;
        float slope = (sums->count * sums->sum_xy - sums->sum_x * sums->sum_y) / variance;
        g_array_append_val(slopes, slope);
    }
    g_array_sort(slopes, compare_floats);
    float median = slopes->len ? g_array_index(slopes, float, slopes->len / 2) : 0;
    return fabsf(median) < MIN_SLOPE ? 0 : CLAMP(median, -MAX_SLOPE, MAX_SLOPE);
}

/* Replaces the vertical extent of each of `sets` by that of its deskewed `components`. */
static void deskew_sets(const GArray *components, float slope, GArray *sets)
{
    for (guint i = 0; i < sets->len; i++) {
        g_array_index(sets, BoxSet, i).box.top = G_MAXINT;
        g_array_index(sets, BoxSet, i).box.bottom = G_MININT;
    }
    for (guint i = 0; i < components->len; i++) {
        TextBox box = g_array_index(components, TextBox, i);
        int offset = (int)(slope * (box.left + box.right) / 2);
        box.top -= offset;
        box.bottom -= offset;
        text_box_extend(&g_array_index(sets, BoxSet, box_sets_find_root(sets, i)).box, box);
    }
}

/*
 * Copies `count` pixels of the deskewed row `y`, from column `left` on. A pixel outside `image` is
 * replaced by the nearest one inside.
 */
static void copy_deskewed_row(PixelView image, float slope, int left, int y, int count, guint8 *out)
{
    if (slope == 0 && left >= 0 && left + count <= image.width) {
        memcpy(out, image.pixels + (size_t)CLAMP(y, 0, image.height - 1) * image.width + left,
               count);
        return;
    }
    for (int i = 0; i < count; i++) {
        int x = CLAMP(left + i, 0, image.width - 1);
        int row = CLAMP(y + (int)(slope * x), 0, image.height - 1);
        out[i] = image.pixels[(size_t)row * image.width + x];
    }
}

/* Returns the gradient at `x` of a `row` that starts one pixel to the left of column 0. */
static inline int get_gradient(const guint8 *row, int x)
{
    return row[x + 2] - row[x];
}

VECTORISED static int sum_contrast(const guint8 *row, int width)
{
    int sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int x = 0; x < width; x++)
        sum += abs(get_gradient(row, x));
    return sum;
}

/* Counts the reversals of the gradient that are stronger than noise. */
static int count_edges(const guint8 *row, int width)
{
    constexpr int MIN_EDGE_CONTRAST = 24;
    int edge_count = 0;
    int last_sign = 0;
    for (int x = 0; x < width; x++) {
        int gradient = get_gradient(row, x);
        int sign = (gradient >= MIN_EDGE_CONTRAST) - (gradient <= -MIN_EDGE_CONTRAST);
        edge_count += (sign != 0) & (sign != last_sign);
        last_sign = sign | (last_sign & -(sign == 0));
    }
    return edge_count;
}

/*
 * Returns whether the gradients of CORRELATED_ROW_COUNT consecutive `rows` are correlated. Those of
 * strokes are, and those of noise and dithering are not.
 */
VECTORISED static bool has_vertical_strokes(const guint8 *rows, int width)
{
    gint64 product_sum = 0;
    gint64 square_sum = 0;
    for (int i = 1; i < CORRELATED_ROW_COUNT; i++, rows += width + 2) {
#pragma omp simd reduction(+ : product_sum, square_sum)
        for (int x = 0; x < width; x++) {
            int previous = get_gradient(rows, x);
            int gradient = get_gradient(rows + width + 2, x);
            product_sum += 2 * gradient * previous;
            square_sum += gradient * gradient + previous * previous;
        }
    }
    return 100 * product_sum >= MIN_ROW_CORRELATION_PERCENT * square_sum;
}

/* Text has regular strokes between two flat margins, unlike the textures of a photograph. */
static bool is_text_line(PixelView image, float slope, const TextBox *line, size_t *cost)
{
    int width = line->right - line->left;
    int height = get_height(line);
    if (height < MIN_LINE_HEIGHT || text_lines_estimate_length(line) < MIN_LINE_LENGTH ||
        text_lines_estimate_length(line) > MAX_LINE_LENGTH)
        return false;
    *cost += (size_t)SAMPLE_COST * (3 + CORRELATED_ROW_COUNT) * width;
    int stride = width + 2;
    int top = line->top + (height - CORRELATED_ROW_COUNT + 1) / 2;
    g_autofree guint8 *rows = g_malloc_n(CORRELATED_ROW_COUNT, stride);
    for (int i = 0; i < CORRELATED_ROW_COUNT; i++)
        copy_deskewed_row(image, slope, line->left - 1, top + i, stride, rows + i * stride);
    if (!has_vertical_strokes(rows, width))
        return false;

    const guint8 *middle = rows + (line->top + height / 2 - top) * stride;
    int middle_contrast = sum_contrast(middle, width);
    int edge_count = count_edges(middle, width);
    copy_deskewed_row(image, slope, line->left - 1, line->top - 1, stride, rows);
    copy_deskewed_row(image, slope, line->left - 1, line->bottom, stride, rows + stride);
    int margin_contrast = sum_contrast(rows, width) + sum_contrast(rows + stride, width);
    return edge_count >= 2 * MIN_LINE_LENGTH && edge_count * height >= MIN_EDGE_DENSITY * width &&
           edge_count * height <= MAX_EDGE_DENSITY * width &&
           2 * middle_contrast >= MIN_MARGIN_RATIO * margin_contrast;
}

static int compare_centres(const void *first, const void *second)
{
    const TextBox *first_box = first;
    const TextBox *second_box = second;
    return first_box->top + first_box->bottom - second_box->top - second_box->bottom;
}

/* Sorts `lines` from top to bottom, and those that share a row from left to right. */
static void sort_in_reading_order(GArray *lines)
{
    g_array_sort(lines, compare_centres);
    TextBox *boxes = (TextBox *)lines->data;
    for (guint start = 0, end = 0; start < lines->len; start = end) {
        while (end < lines->len && boxes[end].top + boxes[end].bottom < 2 * boxes[start].bottom)
            end++;
        qsort(boxes + start, end - start, sizeof *boxes, text_box_compare_left_sides);
    }
}

TextLayout text_lines_find(PixelView image)
{
    TextLayout layout = {.lines = g_array_new(false, false, sizeof(TextBox))};
    g_autoptr(GArray) components = edge_components_find(image, &layout.cost);
    layout.cost += (size_t)COMPONENT_COST * components->len;
    g_autoptr(GArray) sets = group_components(components, image.height);
    layout.slope = estimate_slope(components, sets);
    deskew_sets(components, layout.slope, sets);
    for (guint i = 0; i < sets->len; i++) {
        const BoxSet *set = &g_array_index(sets, BoxSet, i);
        if (set->parent == i && is_text_line(image, layout.slope, &set->box, &layout.cost))
            g_array_append_val(layout.lines, set->box);
    }
    sort_in_reading_order(layout.lines);
    return layout;
}

/* Maps the median gray level, which is the background, to white, and that of the text to black. */
static void normalise_levels(guint8 *pixels, size_t size)
{
    size_t histogram[256] = {0};
    for (size_t i = 0; i < size; i++)
        histogram[pixels[i]]++;
    int darkest = 0;
    int median = 0;
    int lightest = 0;
    for (size_t level = 0, count = 0; level < 256; count += histogram[level++]) {
        darkest = count <= size / 100 ? (int)level : darkest;
        median = count <= size / 2 ? (int)level : median;
        lightest = count < size - size / 100 ? (int)level : lightest;
    }
    int foreground = median - darkest >= lightest - median ? darkest : lightest;
    guint8 levels[256];
    for (int level = 0; level < 256; level++)
        levels[level] = foreground == median
                            ? 255
                            : CLAMP(255 * (level - foreground) / (median - foreground), 0, 255);
    for (size_t i = 0; i < size; i++)
        pixels[i] = levels[pixels[i]];
}

PixelView text_lines_crop(PixelView image, float slope, const TextBox *line)
{
    int horizontal_margin = get_height(line) / 5 + 1;
    int vertical_margin = get_height(line) / 6 + 1;
    int width = line->right - line->left + 2 * horizontal_margin;
    int height = get_height(line) + 2 * vertical_margin;
    size_t size = (size_t)width * height;
    /*
     * Tesseract scales a line to a fixed height, and its cost is proportional to the scaled width.
     * These blank rows save a fifth of that cost; more of them lower the accuracy.
     */
    int padding = height / 6;
    size_t padded_size = (size_t)width * (height + 2 * padding);
    guint8 *padded_pixels = memset(g_malloc(padded_size), 255, padded_size);
    guint8 *pixels = padded_pixels + (size_t)width * padding;
    for (int y = 0; y < height; y++)
        copy_deskewed_row(image, slope, line->left - horizontal_margin,
                          line->top - vertical_margin + y, width, pixels + (size_t)y * width);
    normalise_levels(pixels, size);
    return (PixelView){padded_pixels, width, height + 2 * padding};
}

int text_lines_count_strokes(PixelView line)
{
    return count_edges(line.pixels + (size_t)(line.height / 2) * line.width, line.width - 2) / 2;
}
