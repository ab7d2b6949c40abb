/* A seeded dataset with two classes of unequal size. */
#pragma once

#include "trainer/nn/fit.h"

constexpr int MAJORITY_COUNT = 900;
constexpr int MINORITY_COUNT = 100;
constexpr int WIDTH = 3;

/*
 * Returns a dataset with three columns: a real value that separates the classes except from 0.9 to
 * 1, a binary flag, and a count that may be missing.
 */
Dataset *create_imbalanced_dataset(GRand *random);

const Example *get_example(const Dataset *dataset, guint row);
