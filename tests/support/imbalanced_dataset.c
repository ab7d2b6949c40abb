/* Generates a seeded dataset with two classes of unequal size. */
#include "tests/support/imbalanced_dataset.h"

Dataset *create_imbalanced_dataset(GRand *random)
{
    Dataset *dataset = dataset_new();
    for (guint row = 0; row < MAJORITY_COUNT + MINORITY_COUNT; row++) {
        guint label = row >= MAJORITY_COUNT;
        const float cells[WIDTH] = {label ? g_rand_double_range(random, 0.9, 1.1)
                                          : g_rand_double(random),
                                    label && row % 10 < 3, row % 2 ? NAN : (float)(row % 7)};
        dataset_add_example(dataset, &(Example){{.dense = cells}, label, 1}, WIDTH);
    }
    return dataset;
}

const Example *get_example(const Dataset *dataset, guint row)
{
    return &g_array_index(dataset->examples, Example, row);
}
