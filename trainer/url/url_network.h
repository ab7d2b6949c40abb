/* The registry of trainable URL networks, and the functions common to their trainers. */
#pragma once

#include "classifier/model/url_model.h"
#include "trainer/corpus/url_rows.h"
#include "trainer/tabular/selection.h"

typedef struct UrlNetwork UrlNetwork;

typedef struct {
    const UrlNetwork *network;
    const UrlRows *rows;
    const ReputationTable *lists;
    /* Marks the rows excluded from training. May be nullptr. */
    const bool *holdout_mask;
    /* Marks the held-out rows to evaluate on. May be nullptr. */
    const bool *test_mask;
    guint32 seed;
    Progress *progress; /* Training advances it by a total of 1. */
    SelectionSettings selection;
    gpointer prepared; /* Result of UrlNetwork.prepare. */
} UrlTask;

struct UrlNetwork {
    const char *name;
    const Variable *variables;
    guint variable_count;
    bool supports_tables;
    /*
     * Name of the paper's feature selection optimizer, which options override. It is nullptr if the
     * network has no feature selection.
     */
    const char *selection_optimizer;
    guint selection_budget;
    double selection_error_weight;
    /*
     * Optional preprocessing that runs once, before tuning and without the test rows. Its result
     * becomes `task->prepared`, and the keys that it adds to `metadata` are stored with the model.
     */
    gpointer (*prepare)(const UrlTask *task, const double *values, json_t *metadata,
                        GError **error);
    GDestroyNotify free_prepared;
    /* Trains on the rows outside `task->holdout_mask`. It is called from several threads. */
    UrlModel *(*train)(const UrlTask *task, const double *values);
};

extern const UrlNetwork url_ann_network;
extern const UrlNetwork url_bilstm_network;
extern const UrlNetwork url_gru_network;
extern const UrlNetwork url_link_network;
extern const UrlNetwork url_shqcnn_network;

/* Returns the network called `name`, or nullptr with an `error` that lists the valid names. */
[[nodiscard]] const UrlNetwork *url_network_find(const char *name, GError **error);

/* Returns a new array with the default value of each hyperparameter of `network`. */
double *url_network_get_defaults(const UrlNetwork *network);

/*
 * Creates a model without a network. If the rows are a feature table, the model reads its columns,
 * and `reader` and `bits` are ignored.
 */
UrlModel *url_task_create_model(const UrlTask *task, const UrlReader *reader, guint bits);

/* Returns the rows outside `task->holdout_mask`, encoded as inputs of `model`. */
Dataset *url_task_build_training_set(const UrlTask *task, const UrlModel *model);

/*
 * Sets `model->scales` from the training rows, and returns those rows standardised. A feature that
 * `feature_mask` excludes gets a zero scale; nullptr includes all features.
 */
Dataset *url_task_build_standardised_set(const UrlTask *task, UrlModel *model,
                                         const bool *feature_mask);

/*
 * Returns a Prediction for each row in `task->test_mask`, and sets `loss` to their mean
 * cross-entropy.
 */
GArray *url_task_evaluate(const UrlTask *task, const UrlModel *model, double *loss);
