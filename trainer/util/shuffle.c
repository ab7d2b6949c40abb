/* Seeded random permutations. */
#include "trainer/util/shuffle.h"

guint *shuffle_indices(guint count, GRand *random)
{
    guint *order = g_new0(guint, count);
    for (guint i = 0; i < count; i++) {
        guint other = g_rand_int_range(random, 0, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}
