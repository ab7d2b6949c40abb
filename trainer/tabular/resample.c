/* Computes the target class sizes for both under-sampling and over-sampling. */
#include "trainer/tabular/resample.h"

#include "trainer/util/shuffle.h"

#include <math.h>
#include <string.h>

/* A class within this fraction of the mean class size is not resampled. */
constexpr double CLASS_SIZE_TOLERANCE = 0.15;

ResamplingPlan resampling_compute_plan(const Dataset *dataset, guint width, guint class_count)
{
    ResamplingPlan plan = {.width = width, .class_count = class_count};
    guint present_class_count = 0;
    for (guint i = 0; i < dataset->examples->len; i++)
        present_class_count +=
            plan.row_counts[g_array_index(dataset->examples, Example, i).label]++ == 0;
    double mean = (double)dataset->examples->len / present_class_count;
    for (guint label = 0; label < class_count; label++) {
        guint count = plan.row_counts[label];
        plan.target_counts[label] =
            count == 0 || fabs(count - mean) <= CLASS_SIZE_TOLERANCE * mean ? count : mean;
    }
    return plan;
}

bool resampling_is_needed(const ResamplingPlan *plan)
{
    return memcmp(plan->row_counts, plan->target_counts, sizeof plan->row_counts) != 0;
}

GArray *resampling_shuffle_class_rows(const Dataset *dataset, guint label, GRand *random)
{
    g_autofree guint *order = shuffle_indices(dataset->examples->len, random);
    GArray *class_rows = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < dataset->examples->len; i++)
        if (g_array_index(dataset->examples, Example, order[i]).label == label)
            g_array_append_val(class_rows, order[i]);
    return class_rows;
}
