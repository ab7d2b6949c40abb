/* The networks trained on local feedback, and the rules that select the messages they apply to. */
#include "classifier/model/adaptation.h"

#include "base/error.h"
#include "classifier/networks/feedforward.h"
#include "features/signals/sender_profile.h"
#include "features/vectors/ngram_extractors.h"

#include <math.h>

#define PHISH_SECTION_PREFIX "feedback"
#define HAM_SECTION_PREFIX "feedback_ham"

[[nodiscard]] static Network *load_network(const ModelFile *file, const char *prefix, json_t *shape,
                                           GError **error)
{
    g_autoptr(Network) network = network_load(file, prefix, shape, error);
    if (!network)
        return nullptr;
    guint input_count = network->sparse_inputs;
    if (network->architecture != &feedforward_architecture || network->dense_inputs ||
        network->classes != 2 || json_array_size(json_object_get(shape, "hidden_layers")) ||
        input_count < 2 || (input_count & (input_count - 1))) {
        error_set(error, EX_DATAERR, "%s is not a linear network over hashed features", prefix);
        return nullptr;
    }
    return g_steal_pointer(&network);
}

Adaptation *adaptation_load(const ModelFile *file, json_t *description,
                            const ReputationTable *lists, GError **error)
{
    g_autoptr(Adaptation) adaptation = g_new0(Adaptation, 1);
    json_t *shape = json_object_get(description, "shape");
    json_t *mixed_ham = json_object_get(description, "mixed_ham");
    adaptation->lists = lists;
    /* Phishweir 0.1.0 wrote one network, and counted only the examples of its last run. */
    adaptation->mixed_ham_count =
        mixed_ham ? json_integer_value(mixed_ham)
                  : MAX(json_integer_value(json_object_get(description, "ham")), 1);
    if (!(adaptation->phish = load_network(file, PHISH_SECTION_PREFIX, shape, error)))
        return nullptr;
    if (mixed_ham && (!(adaptation->ham = load_network(file, HAM_SECTION_PREFIX, shape, error)) ||
                      !(adaptation->profile_keys = model_file_get_section(file, HAM_SECTION_PREFIX,
                                                                          "profile_keys", error))))
        return nullptr;
    return g_steal_pointer(&adaptation);
}

json_t *adaptation_store(const Adaptation *adaptation, ModelWriter *writer)
{
    network_store(adaptation->phish, PHISH_SECTION_PREFIX, writer);
    network_store(adaptation->ham, HAM_SECTION_PREFIX, writer);
    model_writer_add_bytes(writer, HAM_SECTION_PREFIX, "profile_keys", adaptation->profile_keys);
    return json_pack("{s:s, s:O, s:i}", "network", "linear", "shape", adaptation->phish->shape,
                     "mixed_ham", adaptation->mixed_ham_count);
}

void adaptation_free(Adaptation *adaptation)
{
    g_clear_pointer(&adaptation->phish, network_free);
    g_clear_pointer(&adaptation->ham, network_free);
    g_clear_pointer(&adaptation->profile_keys, g_bytes_unref);
    g_free(adaptation);
}

int adaptation_compare_keys(const void *left, const void *right)
{
    guint64 left_key = *(const guint64 *)left;
    guint64 right_key = *(const guint64 *)right;
    return (left_key > right_key) - (left_key < right_key);
}

static bool contains_key(const Adaptation *adaptation, guint64 key)
{
    size_t size;
    const void *keys = g_bytes_get_data(adaptation->profile_keys, &size);
    return size && bsearch(&key, keys, size / sizeof key, sizeof key, adaptation_compare_keys);
}

bool adaptation_matches_sender(const Adaptation *adaptation, const FeedbackContext *context)
{
    if (!adaptation->ham || context->authentication == AUTH_FAIL)
        return false;
    guint64 sender_id = sender_profile_compute_id(context->rated->message, adaptation->lists);
    if (!contains_key(adaptation, sender_id))
        return false;
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(guint64));
    sender_profile_append_keys(context->rated, context->signals, sender_id, PROFILE_MATCH, keys);
    for (guint i = 0; i < keys->len; i++)
        if (!contains_key(adaptation, g_array_index(keys, guint64, i)))
            return false;
    return true;
}

void adaptation_build_input(const Adaptation *adaptation, const Message *message, GArray *entries)
{
    guint input_count = adaptation->phish->sparse_inputs;
    for (guint i = 0; i < entries->len; i++)
        g_array_index(entries, Entry, i).index %= input_count;
    ngram_extractors_append_identity(message,
                                     &(NgramWriter){entries, g_bit_storage(input_count) - 1});
}

void adaptation_scope_input(const Adaptation *adaptation, const Message *message, GArray *entries)
{
    guint64 sender_id = sender_profile_compute_id(message, adaptation->lists);
    /* An odd multiplier makes this a permutation modulo a power of two. */
    guint32 multiplier = (guint32)(sender_id >> 32) | 1;
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        entry->index =
            (entry->index * multiplier + (guint32)sender_id) % adaptation->ham->sparse_inputs;
    }
}

static float run_network(const Network *network, Graph *graph, const GArray *entries)
{
    NetworkInput input = {(const Entry *)entries->data, entries->len, nullptr};
    float output = network_predict_log_odds(network, graph, &input);
    return copysignf(fmaxf(fabsf(output) - ADAPTATION_DEAD_ZONE, 0), output);
}

static bool has_negative_weight(const Network *network, const Entry *entry)
{
    const float *table = ((const Feedforward *)network->layout)->table->values;
    return table[2 * (size_t)entry->index + 1] < 0;
}

/*
 * Mixed ham feedback has no profile keys. But it left negative weights on the features that end the
 * input: the sender's address, and the sender's domain paired with each link's.
 */
static bool matches_mixed_ham(const Adaptation *adaptation, const FeedbackContext *context,
                              const GArray *entries)
{
    guint link_count = context->rated->message->links->len;
    if (!*context->rated->message->from.address)
        return false;
    const Entry *address = &g_array_index(entries, Entry, entries->len - link_count - 1);
    for (guint i = 1; i <= link_count; i++)
        if (!has_negative_weight(adaptation->phish, address + i))
            return false;
    return has_negative_weight(adaptation->phish, address) ||
           (link_count > 0 && context->rated->lists &&
            !sender_profile_is_shared(&context->rated->sender));
}

AdaptationScore adaptation_score_phish(const Adaptation *adaptation, const FeedbackContext *context,
                                       Graph *graph, const GArray *entries)
{
    float log_odds = run_network(adaptation->phish, graph, entries);
    if (log_odds >= 0)
        return (AdaptationScore){log_odds, 0};
    if (adaptation->mixed_ham_count == 0 || context->authentication == AUTH_FAIL)
        return (AdaptationScore){0, 0};
    if (matches_mixed_ham(adaptation, context, entries))
        return (AdaptationScore){log_odds, 0};
    /* A single ham example always has negative weights, so provisional credit needs several. */
    return adaptation->mixed_ham_count > 1 ? (AdaptationScore){log_odds, log_odds}
                                           : (AdaptationScore){0, 0};
}

AdaptationScore adaptation_score(const Adaptation *adaptation, const FeedbackContext *context,
                                 Graph *graph, const GArray *entries)
{
    AdaptationScore score = adaptation_score_phish(adaptation, context, graph, entries);
    if (adaptation_matches_sender(adaptation, context)) {
        g_autoptr(GArray) scoped = g_array_copy((GArray *)entries);
        adaptation_scope_input(adaptation, context->rated->message, scoped);
        score.log_odds += fminf(run_network(adaptation->ham, graph, scoped), 0);
    }
    return score;
}
