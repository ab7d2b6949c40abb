/* Indirect sorting: the permutation that orders an array. */
#include "trainer/util/argsort.h"

static int compare_indexed_values(const void *left_index, const void *right_index, void *data)
{
    const double *values = data;
    double left = values[*(const guint *)left_index];
    double right = values[*(const guint *)right_index];
    return (left > right) - (left < right);
}

guint *argsort_ascending(const double *values, guint count)
{
    guint *indices = g_new(guint, count);
    for (guint i = 0; i < count; i++)
        indices[i] = i;
    g_qsort_with_data(indices, count, sizeof *indices, compare_indexed_values, (void *)values);
    return indices;
}
