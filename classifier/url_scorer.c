/* Scores URLs on their own, outside any message. */
#include "classifier/url_scorer.h"

#include "features/mime/message_parser.h"
#include "features/url/unwrap.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_UNWRAP_COST = (size_t)32 * 1024 * 1024; /* Per URL; see unwrap_url(). */
constexpr size_t URL_BATCH_SIZE = 64;

struct UrlScorer {
    const Ensemble *ensemble;
    Graph *graph;
};

UrlScorer *url_scorer_new(const Model *model)
{
    message_init();
    UrlScorer *scorer = g_new(UrlScorer, 1);
    *scorer = (UrlScorer){model_get_ensemble(model), graph_new()};
    return scorer;
}

void url_scorer_free(UrlScorer *scorer)
{
    graph_free(scorer->graph);
    g_free(scorer);
}

UrlScore url_score_from_prediction(const UrlModel *model, UrlPrediction prediction)
{
    if (!model || isnan(prediction.log_odds))
        return (UrlScore){"unscored", 0};
    return (UrlScore){model->classes[prediction.class_index],
                      probability_from_log_odds(prediction.log_odds)};
}

/* A URL to score, and the index of the input text that it came from. */
typedef struct {
    Url *url;
    const char *original_text;
    size_t text_index;
} UrlCandidate;

/* Returns false if the URL could not be unwrapped completely. */
[[nodiscard]] static bool add_candidates(GArray *candidates, const char *text, size_t text_index)
{
    Url *url = url_parse_lenient(text, strlen(text));
    if (!url)
        return true;
    g_auto(UnwrapResult) unwrapping = unwrap_url(url, MAX_UNWRAP_COST);
    if (unwrapping.role == HOP_TARGET)
        g_array_append_vals(candidates, &(UrlCandidate){url, text, text_index}, 1);
    else
        url_free(url);
    for (guint i = 0; i < unwrapping.hop_count; i++) {
        Hop *hop = &unwrapping.hops[i];
        if (hop->role != HOP_WRAPPER)
            g_array_append_vals(
                candidates, &(UrlCandidate){g_steal_pointer(&hop->url), nullptr, text_index}, 1);
    }
    return !unwrapping.is_truncated;
}

static void score_url_batch(UrlScorer *scorer, const char *const *texts, size_t count,
                            UrlScore *scores)
{
    const UrlModel *model = scorer->ensemble->url;
    g_autoptr(GArray) candidates = g_array_sized_new(false, false, sizeof(UrlCandidate), count);
    bool complete[URL_BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        scores[i] = (UrlScore){model->classes[0], 0}; /* A text without a host is benign. */
        complete[i] = add_candidates(candidates, texts[i], i);
    }
    g_autofree HostReputation *hosts = g_new(HostReputation, candidates->len);
    g_autofree UrlQuery *queries = g_new(UrlQuery, candidates->len);
    g_autofree UrlPrediction *predictions = g_new(UrlPrediction, candidates->len);
    for (guint i = 0; i < candidates->len; i++) {
        const UrlCandidate *candidate = &g_array_index(candidates, UrlCandidate, i);
        hosts[i] = host_reputation_find(scorer->ensemble->lists, candidate->url->host,
                                        candidate->url->registrable_domain);
        queries[i] = (UrlQuery){candidate->url, &hosts[i], candidate->original_text};
    }
    g_auto(UrlInputs) inputs = url_model_extract_inputs(model, queries, candidates->len);
    url_model_predict(model, scorer->graph, &inputs, predictions);
    for (guint i = 0; i < candidates->len; i++) {
        const UrlCandidate *candidate = &g_array_index(candidates, UrlCandidate, i);
        UrlScore score = url_score_from_prediction(model, predictions[i]);
        if (score.score >= scores[candidate->text_index].score)
            scores[candidate->text_index] = score;
        url_free(candidate->url);
    }
    for (size_t i = 0; i < count; i++)
        if (!complete[i] && scores[i].class_name == model->classes[0])
            scores[i].class_name = "unscored";
}

void url_scorer_run(UrlScorer *scorer, const char *const *urls, size_t count, UrlScore *scores)
{
    for (size_t start = 0; start < count; start += URL_BATCH_SIZE)
        score_url_batch(scorer, urls + start, MIN(URL_BATCH_SIZE, count - start), scores + start);
}
