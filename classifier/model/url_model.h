/* The URL classifier, which combines any network architecture with any UrlReader. */
#pragma once

#include "classifier/networks/network.h"
#include "features/vectors/url_columns.h"
#include "features/vectors/url_reader.h"

/* A dense input is (url_model_compress_value(value) - mean) * factor, or 0 if it is missing. */
typedef struct {
    float mean;
    float factor; /* 0 if the feature was not selected. */
} UrlScale;

typedef struct {
    char *kind;              /* The value of --network. */
    GStrv classes;           /* Class names; the first is the benign class. */
    const UrlReader *reader; /* nullptr if the model was trained on a table with `columns`. */
    GStrv columns;
    UrlColumn *sources; /* One per column after loading; nullptr if none is lexical. */
    guint bits;         /* Number of hash bits, or 0 without sparse features. */
    UrlScale *scales;   /* One per dense feature, or nullptr if they are not standardised. */
    Network *network;
} UrlModel;

[[nodiscard]] UrlModel *url_model_load(const ModelFile *file, json_t *description, GError **error);

/* Adds the sections of `model` to `writer`, and returns its JSON description. */
json_t *url_model_store(const UrlModel *model, ModelWriter *writer);

void url_model_free(UrlModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UrlModel, url_model_free)

/* These return the dense and the sparse input count that the network must have. */
guint url_model_get_dense_width(const UrlModel *model);
guint url_model_get_sparse_width(const UrlModel *model);

/* Computes the input for `query`: appends to `entries`, an array of Entry, and fills `dense`. */
void url_model_read_features(const UrlModel *model, const UrlQuery *query, GArray *entries,
                             float *dense);

/* Applies `model->scales`, if any, to `dense`. */
void url_model_standardise(const UrlModel *model, float *dense);

/* Returns the signed log1p of `value`, because counts and ages have long-tailed distributions. */
float url_model_compress_value(float value);

typedef struct {
    guint class_index; /* Index of the most probable class. */
    float log_odds;    /* Log odds that the class is not benign. */
} UrlPrediction;

/* The network's inputs for a list of URLs. */
typedef struct {
    NetworkInput *inputs;
    size_t count;
    GArray *entries; /* The storage of the sparse features; nullptr if there are no inputs. */
    float *dense;    /* The storage of the dense features. */
} UrlInputs;

UrlInputs url_model_extract_inputs(const UrlModel *model, const UrlQuery *queries, size_t count);
void url_inputs_clear(UrlInputs *urls);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UrlInputs, url_inputs_clear)

/* Fills `urls->count` predictions. Their log odds are NAN if no input can be read from a URL. */
void url_model_predict(const UrlModel *model, Graph *graph, const UrlInputs *urls,
                       UrlPrediction *predictions);
