/* Tests the rank transform and its inverse. */
#include "tests/support/assertions.h"
#include "tests/support/imbalanced_dataset.h"
#include "trainer/tabular/rank_transform.h"

#include <math.h>

static void test_rank_transform_round_trips_values([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Dataset) dataset = create_imbalanced_dataset(random);
    g_autoptr(RankTransform) transform = rank_transform_new(dataset, WIDTH);
    for (guint row = 0; row < dataset->examples->len; row++) {
        const float *cells = get_example(dataset, row)->input.dense;
        float encoded[WIDTH], decoded[WIDTH];
        rank_transform_encode(transform, cells, nullptr, encoded);
        rank_transform_decode(transform, encoded, decoded);
        assert_memory_equal(decoded, cells, sizeof decoded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rank_transform_round_trips_values),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
