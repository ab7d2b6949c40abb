/* Samples training examples from URL rows, reducing the bias that comes from each row's source. */
#pragma once

#include "trainer/url/url_network.h"

typedef enum {
    HOST_AUGMENTATION_NONE,
    HOST_AUGMENTATION_NO_REPUTATION, /* The host's reputation is set to 0. */
    /* The reputation is set to 0, and the host is marked as a brand lookalike. */
    HOST_AUGMENTATION_LOOKALIKE,
} HostAugmentation;

/* The host of one row, with a path that may come from another row. */
typedef struct {
    guint row_index;
    guint8 label;
    guint8 augmentation;
    const char *subdomain; /* Replaces the row's subdomain, unless it is nullptr. */
    const char *path;
} SampledUrl;

typedef struct UrlSampler UrlSampler;

/*
 * Creates a sampler over the rows outside `task->holdout_mask`. The recency weight of a malicious
 * row halves with every `half_life` days of age.
 */
UrlSampler *url_sampler_new(const UrlTask *task, double half_life);
void url_sampler_free(UrlSampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UrlSampler, url_sampler_free)

/*
 * Returns an array of about `count` SampledUrl. `crossover_rate` is the fraction of benign pages
 * whose path is combined with another row's host.
 */
GArray *url_sampler_sample(const UrlSampler *sampler, guint count, double crossover_rate,
                           GRand *random);

/* Encodes `sample` as an input of `model`, allocated in `graph`. `entries` is scratch space. */
NetworkInput url_sampler_encode(const UrlSampler *sampler, const SampledUrl *sample,
                                const UrlModel *model, Graph *graph, GArray *entries);
