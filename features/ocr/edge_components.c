/* Labels horizontal runs of edge pixels with a union-find structure. */
#include "features/ocr/edge_components.h"

#include "base/vectorised.h"
#include "features/util/simd.h"

#include <string.h>

/* The smallest difference in gray level, across two pixels, that is an edge. */
constexpr int MIN_CONTRAST = 28;
/* An edge has at least 1/3 of the contrast of the strongest edge nearby, unlike JPEG ringing. */
constexpr int CONTRAST_DIVISOR = 3;
constexpr int TILE_SIDE = 16;
/* Edge pixels at most this many columns apart are in the same run. */
constexpr int MAX_RUN_GAP = 3;
/* Bounds on the height of a component, in pixels. */
constexpr int MIN_HEIGHT = 4;
constexpr int MAX_HEIGHT = 200;
constexpr guint MAX_RUN_COUNT = 400000;
constexpr int RUN_COST = 60;
constexpr int WORD_BITS = 64;

typedef struct {
    int left;
    int right;
    guint label;
} Run;

typedef struct {
    GArray *labels; /* Array of BoxSet, with a node for each run that touches no earlier row. */
    Run *runs;      /* Each of these has capacity for one run per pixel of a row. */
    Run *previous_runs;
    guint previous_count;
    guint total_run_count;
} Labeller;

VECTORISED static void compute_contrast(const guint8 *row, int width, guint8 *contrast,
                                        guint8 *column_maxima)
{
#pragma omp simd
    for (int x = 1; x < width - 1; x++) {
        guint8 difference = MAX(row[x - 1], row[x + 1]) - MIN(row[x - 1], row[x + 1]);
        contrast[x] = difference;
        column_maxima[x] = MAX(column_maxima[x], difference);
    }
}

/* Replaces each of `column_maxima` by the edge threshold of its tile. */
static void compute_thresholds(guint8 *column_maxima, int width)
{
    for (int left = 0; left < width; left += TILE_SIDE) {
        int count = MIN(TILE_SIDE, width - left);
        guint8 maximum = 0;
#pragma omp simd reduction(max : maximum)
        for (int x = left; x < left + count; x++)
            maximum = MAX(maximum, column_maxima[x]);
        memset(column_maxima + left, MAX(MIN_CONTRAST, maximum / CONTRAST_DIVISOR), count);
    }
}

/* Returns a bit for each edge pixel among the first `count` pixels, up to WORD_BITS. */
static inline guint64 find_edges(const guint8 *contrast, const guint8 *thresholds, int count)
{
    guint64 bits = 0;
    for (int x = 0; x < MIN(count, WORD_BITS); x += SIMD_BYTES) {
        SimdUnsignedVector levels =
            (SimdUnsignedVector)simd_load((const char *)contrast + x, count - x);
        SimdUnsignedVector limits =
            (SimdUnsignedVector)simd_load((const char *)thresholds + x, count - x);
        bits |= (guint64)simd_mask_to_bits((levels >= limits) & (limits != 0)) << x;
    }
    return bits;
}

/* Fills `runs` for one row, and returns their count. */
static guint find_runs(const guint8 *contrast, const guint8 *thresholds, int width, Run *runs)
{
    guint start_count = 0;
    guint end_count = 0;
    guint64 previous = 0;
    guint64 edges = find_edges(contrast, thresholds, width);
    for (int x = 0; x < width; x += WORD_BITS) {
        int next_x = MIN(x + WORD_BITS, width);
        guint64 next = find_edges(contrast + next_x, thresholds + next_x, width - next_x);
        guint64 starts = edges;
        guint64 ends = edges;
        for (int gap = 1; gap <= MAX_RUN_GAP; gap++) {
            starts &= ~(edges << gap | previous >> (WORD_BITS - gap));
            ends &= ~(edges >> gap | next << (WORD_BITS - gap));
        }
        // NOLINTBEGIN(clang-analyzer-security.ArrayBound): a row has at most `width` runs
        for (; starts; starts &= starts - 1)
            runs[start_count++].left = x + __builtin_ctzll(starts);
        for (; ends; ends &= ends - 1)
            runs[end_count++].right = x + __builtin_ctzll(ends) + 1;
        // NOLINTEND(clang-analyzer-security.ArrayBound)
        previous = edges;
        edges = next;
    }
    return start_count;
}

/* Joins each of the `run_count` runs of row `y` with those of the previous row that it touches. */
static void label_row(Labeller *labeller, guint run_count, int y)
{
    Run *runs = labeller->runs;
    const Run *previous = labeller->previous_runs;
    guint previous_count = labeller->previous_count;
    GArray *labels = labeller->labels;
    guint label_count = labels->len;
    g_array_set_size(labels, label_count + run_count);
    for (guint i = 0, first = 0; i < run_count; i++) {
        Run *run = &runs[i];
        TextBox box = {run->left, y, run->right, y + 1};
        while (first < previous_count && previous[first].right < run->left)
            first++;
        if (first == previous_count || previous[first].left > run->right) {
            box_sets_init_node(labels, run->label = label_count++, box);
            continue;
        }
        run->label = box_sets_find_root(labels, previous[first].label);
        text_box_extend(&g_array_index(labels, BoxSet, run->label).box, box);
        while (first + 1 < previous_count && previous[first + 1].left <= run->right)
            box_sets_merge(labels, previous[++first].label, run->label);
    }
    g_array_set_size(labels, label_count);
    labeller->runs = labeller->previous_runs;
    labeller->previous_runs = runs;
    labeller->previous_count = run_count;
    labeller->total_run_count += run_count;
}

GArray *edge_components_find(PixelView image, size_t *cost)
{
    size_t width = image.width;
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(BoxSet));
    g_autofree Run *runs = g_new(Run, width);
    g_autofree Run *previous_runs = g_new(Run, width);
    g_autofree guint8 *contrast = g_malloc0(TILE_SIDE * width);
    g_autofree guint8 *thresholds = g_malloc(width);
    Labeller labeller = {.labels = labels, .runs = runs, .previous_runs = previous_runs};
    for (int top = 0; top < image.height && labeller.total_run_count < MAX_RUN_COUNT;
         top += TILE_SIDE) {
        int row_count = MIN(TILE_SIDE, image.height - top);
        memset(thresholds, 0, width);
        for (int y = 0; y < row_count; y++)
            compute_contrast(image.pixels + (top + y) * width, image.width, contrast + y * width,
                             thresholds);
        compute_thresholds(thresholds, image.width);
        for (int y = 0; y < row_count; y++) {
            guint run_count =
                find_runs(contrast + y * width, thresholds, image.width, labeller.runs);
            label_row(&labeller, run_count, top + y);
        }
    }
    *cost += (size_t)RUN_COST * labeller.total_run_count;

    GArray *components = g_array_new(false, false, sizeof(TextBox));
    for (guint i = 0; i < labels->len; i++) {
        const BoxSet *label = &g_array_index(labels, BoxSet, i);
        int height = label->box.bottom - label->box.top;
        if (label->parent == i && height >= MIN_HEIGHT && height <= MAX_HEIGHT)
            g_array_append_val(components, label->box);
    }
    g_array_sort(components, text_box_compare_left_sides);
    return components;
}
