/* Seeded random permutations. */
#pragma once

#include <glib.h>

/* Returns a random permutation of 0 to `count` - 1. */
guint *shuffle_indices(guint count, GRand *random);
