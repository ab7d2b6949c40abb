/* Encodes a feature table's row as a sequence: one step per column, interpolated between edges. */
#include "classifier/nn/bin_edges.h"

#include "base/error.h"
#include "classifier/nn/convolution.h"

#include <math.h>

static bool read_edge_values(const json_t *values, BinEdges *bin_edges)
{
    if (json_array_size(values) > BIN_EDGES_MAX_COUNT)
        return false;
    bin_edges->count = json_array_size(values);
    for (guint i = 0; i < bin_edges->count; i++) {
        double value = json_number_value(json_array_get(values, i));
        if (fabs(value) > G_MAXFLOAT || (i > 0 && (float)value <= bin_edges->values[i - 1]))
            return false;
        bin_edges->values[i] = value;
    }
    return true;
}

guint bin_edges_read(const json_t *columns, guint width, BinEdges *bin_edges, GError **error)
{
    guint used_column_count = 0;
    for (guint column = 0, first_embedding = 0; column < width; column++) {
        bin_edges[used_column_count] =
            (BinEdges){.column = column, .first_embedding = first_embedding};
        if (!read_edge_values(json_array_get(columns, column), &bin_edges[used_column_count])) {
            error_set(error, EX_DATAERR,
                      "shape: \"knots\" of column %u must be at most %d ascending float values",
                      column + 1, BIN_EDGES_MAX_COUNT);
            return 0;
        }
        if (bin_edges[used_column_count].count)
            first_embedding += 1 + bin_edges[used_column_count++].count;
    }
    if (used_column_count == 0)
        error_set(error, EX_DATAERR, "shape: no column has bin edges in \"knots\"");
    return used_column_count;
}

/* Writes the 1 or 2 entries that encode `value`, and returns their number. */
static guint encode_value(const BinEdges *bin_edges, float value, Entry *entries)
{
    guint bin_index = 0;
    for (guint i = 0; i < bin_edges->count; i++)
        bin_index += bin_edges->values[i] <= value;
    entries[0] = (Entry){bin_edges->first_embedding + (isnan(value) ? 0 : MAX(bin_index, 1)), 1};
    if (bin_index == 0 || bin_index == bin_edges->count ||
        bin_edges->values[bin_index - 1] == value)
        return 1;
    double lower_edge = bin_edges->values[bin_index - 1];
    entries[1] = (Entry){entries[0].index + 1,
                         (value - lower_edge) / (bin_edges->values[bin_index] - lower_edge)};
    entries[0].value -= entries[1].value;
    return 2;
}

const Sequences *bin_edges_encode_rows(const BinEdges *bin_edges, guint used_column_count,
                                       Graph *graph, const NetworkInput *inputs, guint count,
                                       float dropout)
{
    Sequences *sequences = sequences_allocate_uniform(graph, count, used_column_count);
    Entry *entries = graph_allocate(graph, 2 * (size_t)count * used_column_count * sizeof *entries);
    NetworkInput *step = sequences->steps;
    GRand *random = graph_get_random(graph);
    for (guint row = 0; row < count; row++)
        for (guint i = 0; i < used_column_count; i++, entries += 2) {
            bool is_dropped = random && g_rand_int(random) < dropout * 0x1p32;
            float value = is_dropped ? NAN : inputs[row].dense[bin_edges[i].column];
            *step++ = (NetworkInput){entries, encode_value(&bin_edges[i], value, entries), nullptr};
        }
    return sequences;
}
