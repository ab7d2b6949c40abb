/* The registry of trainable URL networks, and the functions common to their trainers. */
#include "trainer/url/url_network.h"

#include "trainer/util/choice.h"

#include <math.h>
#include <string.h>

// clang-format off
static const UrlNetwork *const networks[] = {
    &url_ann_network,
    &url_gru_network,
    &url_bilstm_network,
    &url_link_network,
    &url_shqcnn_network,
};
// clang-format on

static const char *get_network_name(size_t index)
{
    return index < G_N_ELEMENTS(networks) ? networks[index]->name : nullptr;
}

const UrlNetwork *url_network_find(const char *name, GError **error)
{
    int index = choice_find_index("network", name, get_network_name, error);
    return index < 0 ? nullptr : networks[index];
}

double *url_network_get_defaults(const UrlNetwork *network)
{
    double *values = g_new(double, network->variable_count);
    for (guint i = 0; i < network->variable_count; i++)
        values[i] = network->variables[i].initial;
    return values;
}

UrlModel *url_task_create_model(const UrlTask *task, const UrlReader *reader, guint bits)
{
    GStrv columns = task->rows->columns;
    UrlModel *model = g_new(UrlModel, 1);
    *model = (UrlModel){.kind = g_strdup(task->network->name),
                        .classes = g_strdupv((char **)task->rows->classes->pdata),
                        .reader = columns ? nullptr : reader,
                        .bits = columns ? 0 : bits,
                        .columns = g_strdupv(columns)};
    return model;
}

/* Encodes the rows whose entry in `mask` equals `mask_value`. A nullptr `mask` is all false. */
static Dataset *encode_rows(const UrlTask *task, const UrlModel *model, const bool *mask,
                            bool mask_value)
{
    Dataset *dataset = dataset_new();
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    guint width = url_model_get_dense_width(model);
    g_autofree float *dense = g_new(float, width);
    for (guint i = 0; i < task->rows->rows->len; i++) {
        if ((mask && mask[i]) != mask_value)
            continue;
        const UrlRow *row = url_rows_get_row(task->rows, i);
        if (row->cells) {
            url_model_standardise(model, memcpy(dense, row->cells, width * sizeof *dense));
        } else {
            HostReputation host =
                host_reputation_find(task->lists, row->url->host, row->url->registrable_domain);
            url_model_read_features(model, &(UrlQuery){row->url, &host, row->text},
                                    g_array_set_size(entries, 0), dense);
        }
        NetworkInput input = {(const Entry *)entries->data, entries->len, dense};
        dataset_add_example(dataset, &(Example){input, row->label, row->weight}, width);
    }
    return dataset;
}

Dataset *url_task_build_training_set(const UrlTask *task, const UrlModel *model)
{
    return encode_rows(task, model, task->holdout_mask, false);
}

static UrlScale compute_column_scale(const Dataset *dataset, guint column)
{
    double count = 0, sum = 0, sum_of_squares = 0;
    for (guint i = 0; i < dataset->examples->len; i++) {
        double value = url_model_compress_value(
            g_array_index(dataset->examples, Example, i).input.dense[column]);
        if (isnan(value))
            continue;
        count++;
        sum += value;
        sum_of_squares += value * value;
    }
    double mean = sum / MAX(count, 1);
    double variance = sum_of_squares / MAX(count, 1) - mean * mean;
    return (UrlScale){mean, variance > 1e-9 ? 1 / sqrt(variance) : 0};
}

Dataset *url_task_build_standardised_set(const UrlTask *task, UrlModel *model,
                                         const bool *feature_mask)
{
    Dataset *dataset = url_task_build_training_set(task, model);
    model->scales = g_new0(UrlScale, url_model_get_dense_width(model));
    for (guint i = 0; i < url_model_get_dense_width(model); i++)
        if (!feature_mask || feature_mask[i])
            model->scales[i] = compute_column_scale(dataset, i);
    for (guint i = 0; i < dataset->examples->len; i++)
        url_model_standardise(model,
                              (float *)g_array_index(dataset->examples, Example, i).input.dense);
    return dataset;
}

GArray *url_task_evaluate(const UrlTask *task, const UrlModel *model, double *loss)
{
    g_autoptr(Dataset) test_set = encode_rows(task, model, task->test_mask, true);
    return fit_predict(model->network, test_set, loss);
}
