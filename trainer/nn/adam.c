/* Adam (Kingma and Ba, 2015) with decoupled weight decay. Only rows with a gradient are updated. */
#include "trainer/nn/adam.h"

#include "base/parallel.h"
#include "classifier/nn/kernel.h"

#include <math.h>

constexpr float FIRST_MOMENT_DECAY = 0.9F;
constexpr float SECOND_MOMENT_DECAY = 0.999F;
constexpr float EPSILON = 1e-7F;
/* Keeps the moments above the subnormal range, which is very slow. */
constexpr float SUBNORMAL_GUARD = 1e-18F;

constexpr int PREFETCH_DISTANCE = 8;

struct Adam {
    Network *network;
    double l2;
    guint step_count;
    /* For each parameter and row: the first moments, then the second moments. */
    GPtrArray *moments;
    /* The remaining fields describe the current step. */
    Gradients *const *shards;
    guint shard_count;
    float rate; /* Learning rate, including the bias correction of the moments. */
    float decay;
};

Adam *adam_new(Network *network, double l2)
{
    Adam *adam = g_new0(Adam, 1);
    adam->network = network;
    adam->l2 = l2;
    adam->moments = g_ptr_array_new_with_free_func(g_aligned_free);
    for (guint i = 0; i < network->parameters->len; i++) {
        const Parameter *parameter = network->parameters->pdata[i];
        size_t size = parameter_get_size(parameter);
        g_ptr_array_add(adam->moments, g_aligned_alloc0(2 * size, sizeof(float), 64));
    }
    return adam;
}

void adam_free(Adam *adam)
{
    g_ptr_array_unref(adam->moments);
    g_free(adam);
}

VECTORISED static void update_row(float *restrict values, float *restrict moments,
                                  const float *restrict gradient, size_t count, float rate,
                                  float decay)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float offset_gradient = gradient[i] + SUBNORMAL_GUARD;
        float first_moment =
            FIRST_MOMENT_DECAY * moments[i] + (1 - FIRST_MOMENT_DECAY) * offset_gradient;
        float second_moment = SECOND_MOMENT_DECAY * moments[count + i] +
                              (1 - SECOND_MOMENT_DECAY) * offset_gradient * offset_gradient +
                              SUBNORMAL_GUARD;
        moments[i] = first_moment;
        moments[count + i] = second_moment;
        values[i] -= rate * first_moment / (sqrtf(second_moment) + EPSILON) + decay * values[i];
    }
}

/*
 * Returns the gradient of `row` summed over all shards, or nullptr if a shard before `shard` also
 * has a gradient for it.
 */
static const float *sum_shard_gradients(const Adam *adam, guint parameter_index, guint shard,
                                        guint row)
{
    for (guint earlier_shard = 0; earlier_shard < shard; earlier_shard++)
        if (gradient_find_row(&adam->shards[earlier_shard]->by_parameter[parameter_index], row))
            return nullptr;
    const Gradient *shard_gradient = &adam->shards[shard]->by_parameter[parameter_index];
    float *sum = gradient_find_row(shard_gradient, row);
    for (guint later_shard = shard + 1; later_shard < adam->shard_count; later_shard++) {
        const float *other_gradient =
            gradient_find_row(&adam->shards[later_shard]->by_parameter[parameter_index], row);
        if (other_gradient)
            kernel_add_scaled(sum, other_gradient, 1, shard_gradient->columns);
    }
    return sum;
}

/* Updates partition `job` of every shard's rows, so that each row is updated exactly once. */
static void update_partition(size_t job, gpointer data)
{
    const Adam *adam = data;
    for (guint parameter_index = 0; parameter_index < adam->network->parameters->len;
         parameter_index++) {
        const Parameter *parameter = adam->network->parameters->pdata[parameter_index];
        float *moments = adam->moments->pdata[parameter_index];
        size_t columns = parameter->columns;
        float decay = parameter->kind == PARAMETER_BIAS ? 0 : adam->decay;
        for (guint shard = 0; shard < adam->shard_count; shard++) {
            const Gradient *gradient = &adam->shards[shard]->by_parameter[parameter_index];
            size_t end = gradient->count * (job + 1) / adam->shard_count;
            for (size_t index = gradient->count * job / adam->shard_count; index < end; index++) {
                size_t prefetch_offset =
                    gradient->rows[MIN(index + PREFETCH_DISTANCE, end - 1)] * columns;
                __builtin_prefetch(parameter->values + prefetch_offset);
                __builtin_prefetch(moments + 2 * prefetch_offset);
                __builtin_prefetch(moments + 2 * prefetch_offset + columns);
                guint row = gradient->rows[index];
                const float *sum = sum_shard_gradients(adam, parameter_index, shard, row);
                if (sum)
                    update_row(parameter->values + row * columns, moments + 2 * columns * row, sum,
                               columns, adam->rate, decay);
            }
        }
    }
}

void adam_update_parameters(Adam *adam, Gradients *const *shards, guint shard_count, double rate)
{
    adam->step_count++;
    adam->shards = shards;
    adam->shard_count = shard_count;
    adam->rate = rate * sqrt(1 - pow(SECOND_MOMENT_DECAY, adam->step_count)) /
                 (1 - pow(FIRST_MOMENT_DECAY, adam->step_count));
    adam->decay = rate * adam->l2;
    parallel_for(shard_count, update_partition, adam);
}
