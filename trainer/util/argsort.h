/* Indirect sorting: the permutation that orders an array. */
#pragma once

#include <glib.h>

/* Returns the `count` indices of `values` in ascending order of value. The sort is stable. */
guint *argsort_ascending(const double *values, guint count);
