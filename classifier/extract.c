/* The extract stage of a scan: from a Message to its features. It runs no network or look-up. */
#include "classifier/extract.h"

#include "base/hash.h"

#include <string.h>

constexpr guint INITIAL_NGRAM_CAPACITY = 512;

struct Extractor {
    const Ensemble *ensemble;
    const LocalConfig *local_config;
    ReputationTable local_lists;
    const ReputationTable *lists; /* `local_lists` if configured, else the ensemble's. */
    HostCache *link_hosts;
    TextVectoriser *vectoriser;
};

Extractor *extractor_new(const Ensemble *ensemble, const LocalConfig *local_config)
{
    Extractor *extractor = g_new(Extractor, 1);
    *extractor =
        (Extractor){.ensemble = ensemble, .local_config = local_config, .lists = ensemble->lists};
    if (local_config) {
        extractor->local_lists = local_config_get_lists(local_config, ensemble->lists);
        extractor->lists = &extractor->local_lists;
    }
    extractor->link_hosts = host_cache_new(extractor->lists);
    if (ensemble->text)
        extractor->vectoriser =
            text_vectoriser_new(&ensemble->text->tokeniser, &ensemble->text->vocabulary);
    return extractor;
}

const ReputationTable *extractor_get_lists(const Extractor *extractor)
{
    return extractor->lists;
}

void extractor_free(Extractor *extractor)
{
    g_clear_pointer(&extractor->vectoriser, text_vectoriser_free);
    host_cache_free(extractor->link_hosts);
    g_free(extractor);
}

static void extract_ngrams(const Ensemble *ensemble, FeatureSet *set)
{
    const Message *message = set->rated.message;
    bool has_worst_passage = ensemble->text && ensemble->text->evidence_weights;
    NgramSource source = {
        message, set->rated.main_link, host_reputation_is_known_sender(&set->rated.sender),
        has_worst_passage ? set->text->worst.window : (TextRange){0, message->text->len}};
    for (guint i = 0; i < NGRAM_EXTRACTOR_COUNT; i++) {
        if (!ensemble->ngram_networks[i])
            continue;
        GArray *entries = g_array_sized_new(false, false, sizeof(Entry), INITIAL_NGRAM_CAPACITY);
        NgramWriter writer = {entries,
                              g_bit_storage(ensemble->ngram_networks[i]->sparse_inputs) - 1};
        set->ngrams[i] = (NgramFeatures){entries, ngram_extractors[i].extract(&source, &writer)};
    }
}

/* An image, a heading and a button often share one target, which gets a single input. */
static void extract_link_urls(const UrlModel *model, FeatureSet *set)
{
    guint link_count = set->rated.link_count;
    if (link_count == 0)
        return;
    g_autoptr(GHashTable) query_by_text = g_hash_table_new(hash_string, g_str_equal);
    g_autofree UrlQuery *queries = g_new(UrlQuery, link_count);
    guint query_count = 0;
    set->link_url_indices = g_new(guint, link_count);
    for (guint i = 0; i < link_count; i++) {
        const RatedLink *link = &set->rated.links[i];
        const Url *url = link->link->url;
        const UrlQuery *query = g_hash_table_lookup(query_by_text, url->text);
        if (!query || query->url->flags != url->flags) {
            queries[query_count] = (UrlQuery){url, &link->host, nullptr};
            g_hash_table_insert(query_by_text, url->text, &queries[query_count]);
            query = &queries[query_count++];
        }
        set->link_url_indices[i] = query - queries;
    }
    set->link_urls = url_model_extract_inputs(model, queries, query_count);
}

/* Converts the sender's host to a root URL's input. Other signals cover a reputable host. */
static UrlInputs extract_sender_url(const UrlModel *model, const RatedMessage *rated)
{
    const Mailbox *from = &rated->message->from;
    if (!*from->host || rated->sender.reputation)
        return (UrlInputs){};
    Url url = {.text = from->host,
               .host = from->host,
               .registrable_domain = from->registrable_domain,
               .path = "/"};
    return url_model_extract_inputs(model, &(UrlQuery){&url, &rated->sender, nullptr}, 1);
}

static GArray *extract_feedback_input(const Adaptation *adaptation, const FeatureSet *set)
{
    GArray *entries = g_array_sized_new(false, false, sizeof(Entry), INITIAL_NGRAM_CAPACITY);
    if (set->text)
        g_array_append_vals(entries, set->text->whole.entries, set->text->whole.count);
    adaptation_build_input(adaptation, set->rated.message, entries);
    return entries;
}

static void extract_text_features(const Extractor *extractor, FeatureSet *set)
{
    if (extractor->ensemble->text)
        set->text = text_vectors_new(extractor->vectoriser, set->rated.message);
    extract_ngrams(extractor->ensemble, set);
}

static void clear_text_features(FeatureSet *set)
{
    g_clear_pointer(&set->text, text_vectors_free);
    for (guint i = 0; i < NGRAM_EXTRACTOR_COUNT; i++)
        g_clear_pointer(&set->ngrams[i].entries, g_array_unref);
}

static void feature_set_init(FeatureSet *set, Extractor *extractor, const Message *message)
{
    const Ensemble *ensemble = extractor->ensemble;
    *set = (FeatureSet){.rated = rated_message_from_message(message, extractor->lists,
                                                            extractor->local_config,
                                                            extractor->link_hosts)};
    extract_text_features(extractor, set);
    if (ensemble->url) {
        extract_link_urls(ensemble->url, set);
        set->sender_url = extract_sender_url(ensemble->url, &set->rated);
    }
    if (ensemble->feedback)
        set->feedback = extract_feedback_input(ensemble->feedback, set);
}

static void feature_set_clear(FeatureSet *set)
{
    rated_message_clear(&set->rated);
    clear_text_features(set);
    url_inputs_clear(&set->link_urls);
    g_clear_pointer(&set->link_url_indices, g_free);
    url_inputs_clear(&set->sender_url);
    g_clear_pointer(&set->feedback, g_array_unref);
}

/*
 * Returns whether both the body and the attachments contribute text or links. With documents, an
 * empty body counts too, because their link margin must not lower the score of the headers.
 */
static bool has_separate_body(const Message *message)
{
    return (message->body_text_length || message->body_link_count || message->documents->len) &&
           (message->text->len != message->body_text_length ||
            message->links->len != message->body_link_count);
}

/* Returns a shallow copy of `message` that owns only its `text` and its `links` array. */
static Message copy_body(const Message *message)
{
    Message body = *message;
    body.text = g_string_new_len(message->text->str, (gssize)message->body_text_length);
    body.links = g_ptr_array_sized_new(message->body_link_count);
    for (guint i = 0; i < message->body_link_count; i++)
        g_ptr_array_add(body.links, message->links->pdata[i]);
    return body;
}

static void extract_part_features(const Extractor *extractor, MessageFeatures *features)
{
    features->part_features = g_new(FeatureSet, features->parts->len);
    for (guint i = 0; i < features->parts->len; i++) {
        FeatureSet *set = &features->part_features[i];
        *set = features->whole;
        set->part = features->parts->pdata[i];
        set->rated.message = &set->part->message;
        set->rated.is_document = set->part->kind == TEXT_PART_DOCUMENT;
        extract_text_features(extractor, set);
    }
}

MessageFeatures *extract_features(Extractor *extractor, const Message *message, ExtractScope scope)
{
    MessageFeatures *features = g_new(MessageFeatures, 1);
    const LocalConfig *config = extractor->local_config;
    sender_identity_init(&features->identity, message,
                         config ? local_config_get_trusted_auth_ids(config) : nullptr,
                         config ? local_config_get_trusted_forwarders(config) : nullptr);
    feature_set_init(&features->whole, extractor, message);
    features->body = nullptr;
    features->facts_scope = FACTS_SCOPE_NONE;
    if (scope == EXTRACT_WHOLE_AND_BODY && has_separate_body(message)) {
        features->body_message = copy_body(message);
        features->body = g_new(FeatureSet, 1);
        feature_set_init(features->body, extractor, &features->body_message);
    }
    features->parts = scope == EXTRACT_WHOLE_AND_BODY ? text_parts_from_message(message) : nullptr;
    if (features->parts)
        extract_part_features(extractor, features);
    return features;
}

void message_features_free(MessageFeatures *features)
{
    if (features->body) {
        feature_set_clear(features->body);
        g_free(features->body);
        g_string_free(features->body_message.text, true);
        g_ptr_array_unref(features->body_message.links);
    }
    if (features->parts) {
        for (guint i = 0; i < features->parts->len; i++)
            clear_text_features(&features->part_features[i]);
        g_free(features->part_features);
        g_ptr_array_unref(features->parts);
    }
    feature_set_clear(&features->whole);
    g_free(features);
}
