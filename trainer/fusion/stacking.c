/*
 * Builds the training table of the fusion stage by stacking: each message's signals come from
 * networks that were not trained on it.
 */
#include "trainer/fusion/stacking.h"

#include "base/escape.h"
#include "base/parallel.h"
#include "classifier/inference.h"
#include "trainer/fusion/variant.h"
#include "trainer/mail/balance.h"
#include "trainer/mail/linear.h"

#include <string.h>

/*
 * Synthetic mail mainly trains the vocabulary. Its weight is reduced here, because real mail shows
 * better how the signals correlate.
 */
constexpr float SYNTHETIC_WEIGHT = 0.03F;
/* Spam resembles borderline phishing, but a false negative on it is no error. */
constexpr float SPAM_WEIGHT = 0.5F;

typedef struct {
    const StackingTask *task;
    Progress *progress;
    /* The last entry holds out no messages, so it has no rows. */
    Stacking folds[FOLD_COUNT + 1];
} BuildContext;

typedef struct {
    Stacking *stacking;
    const Ensemble *ensemble;
    Extractor *extractor;
    Graph *graph;
    const TrainingMessage *training_message;
} ExtractionContext;

static void add_row(const ExtractionContext *context, const Variant *variant,
                    const FeatureSet *features, Authentication authentication, float weight)
{
    const TrainingMessage *sample = context->training_message;
    g_autoptr(Inference) inference =
        inference_run(context->ensemble, context->graph, features,
                      &(LookupResult){.authentication = authentication});
    FusionRow row = {
        .phish = variant->is_phish,
        .weight = weight * sample->fusion_factor * (sample->is_synthetic ? SYNTHETIC_WEIGHT : 1) *
                  (sample->is_spam ? SPAM_WEIGHT : 1) * stacking_get_sender_factor(sample)};
    memcpy(row.values, inference->signals.values, sizeof row.values);
    /* Any sender can add links to other domains, so this signal must get no weight. */
    row.values[SIGNAL_LINKS_MANY_DOMAINS] = 0;
    g_array_append_val(context->stacking->rows, row);
    g_array_append_vals(context->stacking->origins,
                        &(RowOrigin){sample, variant->kind, authentication}, 1);
}

/* Half of each class's weight goes to rows without a result, so that having one says nothing. */
static void add_rows(const Variant *variant, gpointer data)
{
    const ExtractionContext *context = data;
    g_autoptr(MessageFeatures) features =
        extract_features(context->extractor, variant->message, EXTRACT_WHOLE_ONLY);
    if (variant->kind || variant->authentication == AUTH_UNKNOWN) {
        add_row(context, variant, &features->whole,
                context->stacking->rows->len % 2 ? variant->authentication : AUTH_UNKNOWN,
                variant->weight);
        return;
    }
    add_row(context, variant, &features->whole, AUTH_UNKNOWN, variant->weight / 2);
    add_row(context, variant, &features->whole, variant->authentication, variant->weight / 2);
}

static void extract_fold_signals(const StackingTask *task, Stacking *fold_stacking,
                                 const bool *holdout_mask, guint32 seed)
{
    const ReputationTable *lists = &task->lists->table;
    Ensemble ensemble = {.text = fold_stacking->text, .url = task->url, .lists = lists};
    memcpy(ensemble.ngram_networks, fold_stacking->ngram_networks, sizeof ensemble.ngram_networks);
    g_autoptr(Extractor) extractor = extractor_new(&ensemble, nullptr);
    g_autoptr(Graph) graph = graph_new();
    g_autoptr(AugmentationPool) augmentation_pool =
        augmentation_pool_new(task->messages, holdout_mask, lists, task->lists->brands);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (guint i = 0; i < task->messages->len; i++) {
        if (!holdout_mask[i])
            continue;
        const TrainingMessage *training_message =
            &g_array_index(task->messages, TrainingMessage, i);
        ExtractionContext context = {fold_stacking, &ensemble, extractor, graph, training_message};
        add_rows(&(Variant){training_message->message, nullptr, training_message->is_phish,
                            training_message->weight, training_message->authentication},
                 &context);
        if (!training_message->is_spam)
            variant_generate_samples(training_message, augmentation_pool, random, add_rows,
                                     &context);
    }
}

static void build_fold(size_t fold, gpointer data)
{
    BuildContext *context = data;
    const StackingTask *task = context->task;
    Stacking *fold_stacking = &context->folds[fold];
    g_autofree bool *holdout_mask = balance_build_fold_mask(task->messages, fold);
    guint32 seed = task->seed + fold;
    fold_stacking->rows = g_array_new(false, false, sizeof(FusionRow));
    fold_stacking->origins = g_array_new(false, false, sizeof(RowOrigin));
    g_auto(DbnResult) text = dbn_train(&(DbnTask){task->documents, holdout_mask, nullptr,
                                                  task->form, seed, context->progress, true},
                                       task->hyperparameters);
    fold_stacking->text = g_steal_pointer(&text.model);
    LinearTask linear_task = {task->messages, holdout_mask, text.passages, &task->lists->table,
                              seed};
    for (guint i = 0; i < NGRAM_EXTRACTOR_COUNT; i++)
        fold_stacking->ngram_networks[i] = linear_train(i, &linear_task);
    extract_fold_signals(task, fold_stacking, holdout_mask, seed);
}

static void stacking_clear(const Stacking *stacking)
{
    g_array_unref(stacking->rows);
    g_array_unref(stacking->origins);
    text_model_free(stacking->text);
    for (guint i = 0; i < NGRAM_EXTRACTOR_COUNT; i++)
        if (stacking->ngram_networks[i])
            network_free(stacking->ngram_networks[i]);
}

Stacking *stacking_build(const StackingTask *task)
{
    g_autoptr(Progress) progress = progress_new("networks of each fold", FOLD_COUNT + 1);
    BuildContext context = {.task = task, .progress = progress};
    parallel_for(FOLD_COUNT + 1, build_fold, &context);
    Stacking *stacking = g_memdup2(&context.folds[FOLD_COUNT], sizeof *stacking);
    for (const Stacking *fold_stacking = context.folds; fold_stacking < context.folds + FOLD_COUNT;
         fold_stacking++) {
        g_array_append_vals(stacking->rows, fold_stacking->rows->data, fold_stacking->rows->len);
        g_array_append_vals(stacking->origins, fold_stacking->origins->data,
                            fold_stacking->origins->len);
        stacking_clear(fold_stacking);
    }
    return stacking;
}

void stacking_free(Stacking *stacking)
{
    stacking_clear(stacking);
    g_free(stacking);
}

bool stacking_is_real_row(const Stacking *stacking, guint index)
{
    const RowOrigin *origin = &g_array_index(stacking->origins, RowOrigin, index);
    return !origin->variant && origin->authentication == AUTH_UNKNOWN &&
           training_message_is_evaluated(origin->training_message);
}

typedef struct {
    const Stacking *stacking;
    const bool *signal_mask;
    double *log_odds;
} CrossValidation;

static void validate_fold(size_t fold, gpointer data)
{
    const CrossValidation *validation = data;
    const RowOrigin *origins = (const RowOrigin *)validation->stacking->origins->data;
    guint row_count = validation->stacking->rows->len;
    g_autofree FusionRow *rows =
        g_memdup2(validation->stacking->rows->data, row_count * sizeof *rows);
    for (guint i = 0; i < row_count; i++)
        rows[i].weight *= origins[i].training_message->fold != fold;
    g_autoptr(Fusion) fusion = fusion_fit(rows, row_count, validation->signal_mask);
    double contributions[SIGNAL_COUNT] = {0};
    for (guint i = 0; i < row_count; i++)
        if (origins[i].training_message->fold == fold)
            validation->log_odds[i] = fusion_predict(fusion, rows[i].values, contributions);
}

double *stacking_cross_validate(const Stacking *stacking,
                                const bool signal_mask[SIGNAL_FIRST_FIXED])
{
    CrossValidation validation = {stacking, signal_mask, g_new0(double, stacking->rows->len)};
    parallel_for(FOLD_COUNT, validate_fold, &validation);
    return validation.log_odds;
}

/*
 * Escapes `text` for a table cell. File names are arbitrary, so a quote is prefixed to any that a
 * spreadsheet would interpret as a formula.
 */
static char *escape_table_cell(const char *text)
{
    g_autofree char *escaped = g_strescape(text, nullptr);
    return escape_spreadsheet_cell(escaped);
}

bool stacking_write_table(const Stacking *stacking, const double *log_odds, const char *path,
                          GError **error)
{
    g_autoptr(GString) table =
        g_string_new("location\tsource\tvariant\tauthentication\tfold\tphish\tweight\tlog-odds");
    for (Signal signal = 0; signal < SIGNAL_FIRST_FIXED; signal++)
        g_string_append_printf(table, "\t%s", signal_table[signal].name);
    for (guint i = 0; i < stacking->rows->len; i++) {
        const FusionRow *row = &g_array_index(stacking->rows, FusionRow, i);
        const RowOrigin *origin = &g_array_index(stacking->origins, RowOrigin, i);
        g_autofree char *location = escape_table_cell(origin->training_message->location);
        g_autofree char *source = escape_table_cell(origin->training_message->source);
        g_string_append_printf(
            table, "\n%s\t%s\t%s\t%d\t%u\t%d\t%.4g\t%.4f", location, source,
            origin->variant ? origin->variant : "-", origin->authentication != AUTH_UNKNOWN,
            origin->training_message->fold, row->phish, row->weight, log_odds[i]);
        for (Signal signal = 0; signal < SIGNAL_FIRST_FIXED; signal++)
            g_string_append_printf(table, "\t%.4g", row->values[signal]);
    }
    g_string_append_c(table, '\n');
    return g_file_set_contents(path, table->str, table->len, error);
}
