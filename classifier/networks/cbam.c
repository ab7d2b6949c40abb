/* The convolutional block attention module (CBAM), over sequences. */
#include "classifier/networks/cbam.h"

#include "classifier/nn/convolution.h"

constexpr int REDUCTION_RATIO = 4;
constexpr int SPATIAL_RADIUS = 3; /* The kernel size is 2 * 3 + 1 = 7. */

Cbam cbam_declare(Network *network, guint channels)
{
    Cbam cbam;
    cbam.squeeze = affine_declare(network, channels, channels / REDUCTION_RATIO, "cbam.squeeze");
    cbam.expand = affine_declare(network, channels / REDUCTION_RATIO, channels, "cbam.expand");
    cbam.spatial = affine_declare(network, 2 * (2 * SPATIAL_RADIUS + 1), 1, "cbam.spatial");
    return cbam;
}

static Tensor *score_channels(const Cbam *cbam, Graph *graph, Tensor *pooled)
{
    return affine_apply(graph, layer_apply_relu(graph, affine_apply(graph, pooled, cbam->squeeze)),
                        cbam->expand);
}

Tensor *cbam_apply(const Cbam *cbam, Graph *graph, Tensor *steps, const Sequences *sequences)
{
    Tensor *mean_scores =
        score_channels(cbam, graph, layer_apply_mean_pooling(graph, steps, sequences));
    Tensor *max_scores =
        score_channels(cbam, graph, layer_apply_max_pooling(graph, steps, sequences));
    Tensor *channel_factors = layer_apply_sigmoid(graph, layer_add(graph, mean_scores, max_scores));
    steps = layer_multiply(graph, steps, layer_broadcast_rows(graph, channel_factors, sequences));

    Tensor *windows =
        layer_extract_windows(graph, layer_pool_channels(graph, steps), sequences, SPATIAL_RADIUS);
    return layer_scale_rows(
        graph, steps, layer_apply_sigmoid(graph, affine_apply(graph, windows, cbam->spatial)));
}
