/* Compares the SIMD search for run patterns with a scalar search of one row at a time. */
#include "features/image/row_runs.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

constexpr int MIN_EDGE_CONTRAST = 48;

static bool has_longest_centre(const RunPattern *pattern)
{
    const int *runs = pattern->runs;
    return runs[0] > 0 && runs[2] >= 3 &&
           runs[2] > MAX(MAX(runs[0], runs[1]), MAX(runs[3], runs[4]));
}

static void append_row_patterns(GArray *patterns, const GrayImage *image, int y)
{
    const guint8 *row = image->pixels + (size_t)y * image->width;
    RunPattern pattern = {.y = y};
    int sign = row[0] < 128 ? -1 : 1;
    for (int start = 0, end; start < image->width; start = end, sign = -sign) {
        int extremum = sign * row[start];
        for (end = start + 1; end < image->width && sign * row[end] > extremum - MIN_EDGE_CONTRAST;
             end++)
            extremum = MAX(extremum, sign * row[end]);
        while (end + 1 < image->width &&
               sign * (row[end] - row[end + 1]) > MAX(sign * (row[end - 1] - row[end]), 0))
            end++;
        for (int i = 1; i < RUN_COUNT; i++)
            pattern.runs[i - 1] = pattern.runs[i];
        pattern.runs[RUN_COUNT - 1] = end - start;
        pattern.centre_start = start - pattern.runs[3] - pattern.runs[2];
        if (has_longest_centre(&pattern))
            g_array_append_val(patterns, pattern);
    }
}

/* Returns an image of random levels, in runs of 1 to `max_run_length` pixels. */
static GrayImage *generate_image(GRand *random, int max_run_length)
{
    GrayImage *image = gray_image_new(g_rand_int_range(random, 1, 20 + 6 * max_run_length),
                                      g_rand_int_range(random, 1, 110));
    for (int i = 0, remaining_length = 0, level = 0; i < image->width * image->height; i++) {
        if (remaining_length-- == 0) {
            remaining_length = g_rand_int_range(random, 0, max_run_length);
            level = g_rand_int_range(random, 0, 256);
        }
        image->pixels[i] = level;
    }
    return image;
}

static void test_patterns_equal_scalar_search([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint pattern_count = 0;
    for (int i = 0; i < 300; i++) {
        g_autoptr(GrayImage) image = generate_image(random, 1 << i % 10);
        int row_stride = 1 + i % 3;
        g_autoptr(GArray) expected = g_array_new(false, false, sizeof(RunPattern));
        for (int y = 0; y < image->height; y += row_stride)
            append_row_patterns(expected, image, y);

        g_autoptr(RowRuns) search = row_runs_new(image, row_stride);
        guint index = 0;
        for (RunPattern pattern; row_runs_find_next(search, &pattern);) {
            if (!has_longest_centre(&pattern))
                continue;
            assert_true(index < expected->len);
            assert_memory_equal(&pattern, &g_array_index(expected, RunPattern, index++),
                                sizeof pattern);
        }
        assert_int_equal(index, expected->len);
        pattern_count += index;
    }
    assert_true(pattern_count > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_patterns_equal_scalar_search),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
