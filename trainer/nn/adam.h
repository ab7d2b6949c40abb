/* Adam (Kingma and Ba, 2015) with decoupled weight decay. Only rows with a gradient are updated. */
#pragma once

#include "trainer/nn/backward.h"

typedef struct Adam Adam;

Adam *adam_new(Network *network, double l2);
void adam_free(Adam *adam);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Adam, adam_free)

/* Performs one update with the sum of the gradients in `shards`, which it overwrites. */
void adam_update_parameters(Adam *adam, Gradients *const *shards, guint shard_count, double rate);
