/* Generates seeded random input. */
#include "tests/support/random_bytes.h"

Bytes generate_random_bytes(GRand *random, const char *alphabet, gint32 max_size)
{
    size_t size = g_rand_int_range(random, 0, max_size + 1);
    char *data = g_malloc(MAX(size, 1));
    for (size_t i = 0; i < size; i++)
        data[i] = alphabet[g_rand_int_range(random, 0, (gint32)strlen(alphabet))];
    return (Bytes){data, size};
}
