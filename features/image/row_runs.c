/*
 * Splits a strip of rows into runs at once, with one row in each SIMD lane. A run ends where the
 * level departs from its extremum by MIN_EDGE_CONTRAST, so no global threshold is required.
 */
#include "features/image/row_runs.h"

#include "features/util/simd.h"

constexpr guint8 MIN_EDGE_CONTRAST = 48;
constexpr gint8 MIN_CENTRE_LENGTH = 3;
constexpr int LANE_COUNT = SIMD_BYTES;

struct RowRuns {
    const GrayImage *image;
    int row_stride;
    int top;             /* The first row of the current strip. */
    SimdVector *columns; /* The strip's levels minus 128, and a copy of the last column. */
    guint16 *run_starts; /* For each column, a bit for each lane in which a run starts there. */
    int *pattern_ends;   /* For each lane, room for `image->width` end columns of patterns. */
    guint pattern_counts[LANE_COUNT];
    int lane; /* This and `pattern_index` select the next pattern to return. */
    guint pattern_index;
};

RowRuns *row_runs_new(const GrayImage *image, int row_stride)
{
    RowRuns *search = g_new(RowRuns, 1);
    *search = (RowRuns){
        .image = image,
        .row_stride = row_stride,
        .top = -LANE_COUNT * row_stride,
        .columns = g_aligned_alloc(image->width + SIMD_BYTES, SIMD_BYTES, SIMD_BYTES),
        .run_starts = g_new(guint16, image->width + 1),
        .pattern_ends = g_new(int, (size_t)LANE_COUNT * image->width),
        .lane = LANE_COUNT,
    };
    return search;
}

void row_runs_free(RowRuns *search)
{
    g_aligned_free(search->columns);
    g_free(search->run_starts);
    g_free(search->pattern_ends);
    g_free(search);
}

/* Four perfect shuffles of `block` transpose it. */
static inline void shuffle_block(const SimdVector *block, SimdVector *out)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < LANE_COUNT / 2; i++) {
        SimdVector first = block[i], second = block[i + LANE_COUNT / 2];
        out[2 * i] = __builtin_shufflevector(first, second, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5,
                                             21, 6, 22, 7, 23);
        out[2 * i + 1] = __builtin_shufflevector(first, second, 8, 24, 9, 25, 10, 26, 11, 27, 12,
                                                 28, 13, 29, 14, 30, 15, 31);
    }
}

static void load_columns(RowRuns *search)
{
    const GrayImage *image = search->image;
    size_t width = image->width;
    const char *rows[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        rows[lane] = (const char *)image->pixels +
                     MIN(search->top + lane * search->row_stride, image->height - 1) * width;
    for (size_t x = 0; x < width; x += SIMD_BYTES) {
        SimdVector block[LANE_COUNT], shuffled[LANE_COUNT];
        for (int lane = 0; lane < LANE_COUNT; lane++)
            block[lane] = simd_load(rows[lane] + x, width - x) ^ G_MININT8;
        shuffle_block(block, shuffled);
        shuffle_block(shuffled, block);
        shuffle_block(block, shuffled);
        shuffle_block(shuffled, search->columns + x);
    }
    search->columns[width] = search->columns[width - 1];
}

static inline SimdVector select_lanes(SimdVector mask, SimdVector if_set, SimdVector if_clear)
{
    return (if_set & mask) | (if_clear & ~mask);
}

/* Returns `from` - `to`, or 0 where that is negative. */
static inline SimdUnsignedVector subtract_saturating(SimdVector from, SimdVector to)
{
    return ((SimdUnsignedVector)from - (SimdUnsignedVector)to) & (SimdUnsignedVector)(from > to);
}

/*
 * Starts a new run at column `x` in the lanes of `mask`. `lengths` has the lengths of the last
 * runs, which saturate at G_MAXINT8.
 */
[[gnu::always_inline]] static inline void end_runs(RowRuns *search, SimdVector lengths[RUN_COUNT],
                                                   SimdVector mask, int x)
{
    SimdVector centre = lengths[2];
    SimdVector is_longest = (centre > lengths[0]) & (centre > lengths[1]) & (centre > lengths[3]) &
                            (centre > lengths[4]) & (centre >= MIN_CENTRE_LENGTH);
    for (guint lanes =
             simd_mask_to_bits(mask & (lengths[0] > 0) & (is_longest | (centre == G_MAXINT8)));
         lanes; lanes &= lanes - 1) {
        size_t lane = __builtin_ctz(lanes);
        search->pattern_ends[lane * search->image->width + search->pattern_counts[lane]++] = x;
    }
#pragma GCC unroll 4
    for (int i = 1; i < RUN_COUNT; i++)
        lengths[i - 1] = select_lanes(mask, lengths[i], lengths[i - 1]);
    lengths[RUN_COUNT - 1] &= ~mask;
}

static void scan_strip(RowRuns *search)
{
    const SimdVector *columns = search->columns;
    int width = search->image->width;
    /* Levels are inverted in a dark run, so that each run ends where they drop. */
    SimdVector inversion = columns[0] < 0;
    SimdVector extremum = columns[0] ^ inversion;
    SimdVector is_in_edge = {};
    SimdVector lengths[RUN_COUNT] = {};
    memset(search->pattern_counts, 0, sizeof search->pattern_counts);
    search->run_starts[0] = G_MAXUINT16;
    for (int x = 1; x < width; x++) {
        lengths[RUN_COUNT - 1] -= lengths[RUN_COUNT - 1] < G_MAXINT8;
        SimdVector level = columns[x] ^ inversion;
        is_in_edge |= subtract_saturating(extremum, level) >= MIN_EDGE_CONTRAST;
        extremum = select_lanes(level > extremum, level, extremum);
        search->run_starts[x] = 0;
        if (!simd_mask_to_bits(is_in_edge))
            continue;
        /* A blurred edge is located at the steepest gradient. */
        SimdVector is_steepening = subtract_saturating(level, columns[x + 1] ^ inversion) >
                                   subtract_saturating(columns[x - 1] ^ inversion, level);
        SimdVector starts = is_in_edge & ~is_steepening;
        is_in_edge &= is_steepening;
        inversion ^= starts;
        extremum = select_lanes(starts, ~level, extremum);
        search->run_starts[x] = simd_mask_to_bits(starts);
        end_runs(search, lengths, starts, x);
    }
    lengths[RUN_COUNT - 1] -= lengths[RUN_COUNT - 1] < G_MAXINT8;
    end_runs(search, lengths, ~(SimdVector){}, width);
}

static RunPattern measure_pattern(const RowRuns *search, int end)
{
    RunPattern pattern = {.y = search->top + search->lane * search->row_stride};
    int start = end;
    for (int i = RUN_COUNT - 1; i >= 0; i--, end = start) {
        while (!(search->run_starts[--start] >> search->lane & 1))
            continue;
        pattern.runs[i] = end - start;
    }
    pattern.centre_start = start + pattern.runs[0] + pattern.runs[1];
    return pattern;
}

bool row_runs_find_next(RowRuns *search, RunPattern *pattern)
{
    const GrayImage *image = search->image;
    for (; search->top + search->lane * search->row_stride < image->height;
         search->lane++, search->pattern_index = 0) {
        if (search->lane == LANE_COUNT) {
            search->top += LANE_COUNT * search->row_stride;
            search->lane = 0;
            load_columns(search);
            scan_strip(search);
        }
        if (search->pattern_index < search->pattern_counts[search->lane]) {
            size_t index = (size_t)search->lane * image->width + search->pattern_index++;
            *pattern = measure_pattern(search, search->pattern_ends[index]);
            return true;
        }
    }
    return false;
}
