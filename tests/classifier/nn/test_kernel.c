/* Compares the SIMD kernels with scalar loops at every width up to MAX_COLUMNS. */
#include "classifier/nn/kernel.h"
#include "tests/support/assertions.h"

constexpr int ROW_COUNT = 50;
constexpr int ENTRY_COUNT = 70;
constexpr int MAX_COLUMNS = 100;

static void test_gather_kernels_match_scalar_sums([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    float scales[ROW_COUNT];
    Entry entries[ENTRY_COUNT];
    for (guint row = 0; row < ROW_COUNT; row++)
        scales[row] = g_rand_double(random) / 100;
    for (guint i = 0; i < ENTRY_COUNT; i++)
        entries[i] = (Entry){i % ROW_COUNT, g_rand_double(random)};
    for (size_t columns = 1; columns <= MAX_COLUMNS; columns++) {
        g_autofree gint8 *bytes = g_new0(gint8, ROW_COUNT * columns);
        g_autofree float *floats = g_malloc0_n(ROW_COUNT * columns, sizeof(float));
        for (size_t offset = 0; offset < ROW_COUNT * columns; offset++) {
            bytes[offset] = g_rand_int_range(random, -127, 128);
            floats[offset] = bytes[offset] * scales[offset / columns];
        }
        g_autofree float *quantised_sums = g_new0(float, columns);
        g_autofree float *float_sums = g_new0(float, columns);
        kernel_gather_quantised_rows(quantised_sums, bytes, scales, 0, columns,
                                     &(NetworkInput){entries, ENTRY_COUNT, nullptr});
        kernel_gather_rows(float_sums, floats, columns,
                           &(NetworkInput){entries, ENTRY_COUNT, nullptr});
        for (size_t column = 0; column < columns; column++) {
            double expected = 0;
            for (guint i = 0; i < ENTRY_COUNT; i++)
                expected += entries[i].value * floats[entries[i].index * columns + column];
            assert_true(fabs(quantised_sums[column] - expected) < 1e-4);
            assert_true(fabs(float_sums[column] - expected) < 1e-4);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gather_kernels_match_scalar_sums),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
