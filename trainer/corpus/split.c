/* Splits rows into the training, validation and test sets of a single network. */
#include "trainer/corpus/split.h"

#include "base/error.h"
#include "classifier/networks/network.h"
#include "trainer/util/shuffle.h"

#include <math.h>

constexpr double VALIDATION_FRACTION = 0.25;

bool split_init(Split *split, const guint *labels, guint row_count, double test_fraction,
                guint32 seed, GError **error)
{
    if (!(test_fraction >= 0 && test_fraction < 1))
        return error_set(error, EX_USAGE, "--test-share must be at least 0 and below 1, not %g",
                         test_fraction);
    guint test_quotas[NETWORK_MAX_CLASSES] = {0};
    guint validation_quotas[NETWORK_MAX_CLASSES] = {0};
    for (guint i = 0; i < row_count; i++)
        test_quotas[labels[i]]++;
    /* Every label keeps at least one training row. */
    for (guint label = 0; label < NETWORK_MAX_CLASSES; label++) {
        guint label_row_count = test_quotas[label];
        test_quotas[label] =
            label_row_count ? MIN(round(test_fraction * label_row_count), label_row_count - 1) : 0;
        validation_quotas[label] = VALIDATION_FRACTION * (label_row_count - test_quotas[label]);
    }

    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree guint *order = shuffle_indices(row_count, random);
    *split = (Split){g_new0(bool, row_count), g_new0(bool, row_count), g_new0(bool, row_count), 0};
    for (guint i = 0; i < row_count; i++) {
        guint row = order[i];
        if (test_quotas[labels[row]]) {
            test_quotas[labels[row]]--;
            split->test_mask[row] = split->holdout_mask[row] = true;
            split->test_count++;
        } else if (validation_quotas[labels[row]]) {
            validation_quotas[labels[row]]--;
            split->validation_mask[row] = split->holdout_mask[row] = true;
        }
    }
    return true;
}

void split_clear(Split *split)
{
    g_free(split->test_mask);
    g_free(split->validation_mask);
    g_free(split->holdout_mask);
}
