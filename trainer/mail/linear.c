/* Trains the linear networks over character n-grams. */
#include "trainer/mail/linear.h"

#include "classifier/networks/feedforward.h"
#include "features/signals/rated_message.h"
#include "trainer/corpus/training_message.h"
#include "trainer/mail/logistic.h"

constexpr double COST = 5;

static const guint hash_bits[NGRAM_EXTRACTOR_COUNT] = {[NGRAM_EXTRACTOR_ADDRESS] = 16,
                                                       [NGRAM_EXTRACTOR_SUBJECT] = 16,
                                                       [NGRAM_EXTRACTOR_LINK] = 16,
                                                       [NGRAM_EXTRACTOR_WINDOW] = 17,
                                                       [NGRAM_EXTRACTOR_OPENING] = 17};

static void add_example(Dataset *dataset, guint extractor_index, const NgramSource *source,
                        const TrainingMessage *sample)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    if (!ngram_extractors[extractor_index].extract(
            source, &(NgramWriter){entries, hash_bits[extractor_index]}))
        return;
    NetworkInput input = {(const Entry *)entries->data, entries->len, nullptr};
    dataset_add_example(dataset, &(Example){input, sample->is_phish, sample->weight}, 0);
}

static void add_reputation(NgramSource *source, const ReputationTable *lists, HostCache *hosts)
{
    RatedMessage rated = rated_message_from_message(source->message, lists, nullptr, hosts);
    source->link = rated.main_link;
    source->is_sender_known = host_reputation_is_known_sender(&rated.sender);
    rated_message_clear(&rated);
}

static Dataset *build_dataset(guint extractor_index, const LinearTask *task)
{
    Dataset *dataset = dataset_new();
    HostCache *hosts = host_cache_new(task->lists);
    for (guint i = 0; i < task->messages->len; i++) {
        const TrainingMessage *sample = &g_array_index(task->messages, TrainingMessage, i);
        if (task->holdout_mask[i] ||
            (extractor_index == NGRAM_EXTRACTOR_ADDRESS && sample->has_masked_sender))
            continue;
        NgramSource source = {sample->message, .window = task->passages[i].window};
        if (extractor_index == NGRAM_EXTRACTOR_LINK || extractor_index == NGRAM_EXTRACTOR_ADDRESS)
            add_reputation(&source, task->lists, hosts);
        add_example(dataset, extractor_index, &source, sample);
    }
    host_cache_free(hosts);
    return dataset;
}

Network *linear_train(guint extractor_index, const LinearTask *task)
{
    if (hash_bits[extractor_index] == 0)
        return nullptr;
    g_autoptr(Dataset) dataset = build_dataset(extractor_index, task);
    Network *network = network_new(feedforward_shape_to_json(
        &(FeedforwardShape){.sparse_inputs = 1 << hash_bits[extractor_index], .classes = 2}));
    logistic_fit(network, dataset, COST, task->seed);
    return network;
}
