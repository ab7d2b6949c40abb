/* Runs the stages of a scan in order: parse, extract, look up and score. */
#include "classifier/scan.h"

#include "base/error.h"
#include "base/i18n/sentence.h"
#include "classifier/identity_lookup.h"
#include "classifier/reason_codes.h"
#include "features/auth/auth_query.h"
#include "features/blocklist/feed_match.h"
#include "features/mime/message_parser.h"

#include <math.h>

/* This margin, in log odds, keeps a score that was lowered below a threshold from rounding up. */
constexpr double PHISH_MARGIN = 0.01;
constexpr double FEED_MATCH_WEIGHT = 100;

typedef struct {
    const Scanner *scanner;
    const AuthCheck *check;
    bool explain;
} ScanRequest;

Scanner *scanner_new(const Model *model, const LocalConfig *local_config)
{
    message_init();
    Scanner *scanner = g_new(Scanner, 1);
    *scanner = (Scanner){
        .model = model,
        .extractor = extractor_new(model_get_ensemble(model), local_config),
        .graph = graph_new(),
        .facts_scope = FACTS_SCOPE_NONE,
        .local_config = local_config,
        .conclusive_score = INFINITY,
    };
    return scanner;
}

void scanner_free(Scanner *scanner)
{
    extractor_free(scanner->extractor);
    graph_free(scanner->graph);
    g_free(scanner);
}

static ScanResult *create_unreadable_result(const GError *error)
{
    ScanResult *result =
        scan_result_new_unscanned(scan_reason_codes[REASON_UNREADABLE], error->message);
    if (g_error_matches(error, PHISHWEIR_ERROR, EX_UNAVAILABLE))
        result->error = g_error_copy(error);
    return result;
}

/*
 * Mailing lists and forwarders break authentication, and no header proves that one was involved. A
 * message that is clean apart from its lack of authentication is therefore at most suspect.
 */
static void limit_authentication_effect(const Scanner *scanner, const MessageFeatures *features,
                                        ScanResult *result)
{
    Authentication authentication = result->lookup.authentication;
    if (result->verdict != VERDICT_PHISH || authentication == AUTH_PASS ||
        (authentication == AUTH_UNKNOWN && !result->lookup.is_unverified_relay_mail))
        return;
    Thresholds thresholds = model_get_thresholds(scanner->model);
    /* The forger of a sender that was reported as ham must not gain from that report. */
    LookupResult lookup = {.authentication = authentication, .is_excluded_from_signals = true};
    g_autoptr(ScanResult) unchecked =
        score_message(scanner->model, scanner->graph, features, &lookup, false);
    if (unchecked->score >= thresholds.suspect)
        return;
    result->score =
        fmax(thresholds.suspect,
             probability_from_log_odds(threshold_to_log_odds(thresholds.phish) - PHISH_MARGIN));
    result->verdict = verdict_from_score(result->score, result->past_limit, thresholds);
}

/* Sets the score to 1, so that no threshold or correspondent history changes the verdict. */
static void apply_blocklist(const FeedMatcher *matcher, const Message *message, ScanResult *result)
{
    if (!feed_match_has_entries(matcher) || result->verdict == VERDICT_UNSCANNED)
        return;
    g_autofree bool *is_listed = g_new0(bool, message->links->len);
    FeedMatch match = feed_match_message(matcher, message, is_listed);
    if (!match.source)
        return;
    for (guint i = 0; i < result->link_scores->len; i++)
        if (is_listed[i])
            g_array_index(result->link_scores, UrlScore, i) = (UrlScore){FEED_MATCH_CLASS, 1};
    result->score = 1;
    result->verdict = VERDICT_PHISH;
    result->has_phishing_link = true;
    g_autofree char *sentence = sentence_format(
        matcher->blocks ? SENTENCE("a link to {1} is blocked by confirmed report {2}")
                        : SENTENCE("a link to {1} is listed in the feed {2}"),
        SENTENCE_ARGS(match.host, match.source));
    const char *code = scan_reason_codes[matcher->blocks ? REASON_LINK_REPORTED : REASON_LINK_FEED];
    scan_result_add_reason(result, code, FEED_MATCH_WEIGHT, sentence);
}

/* Runs the stages after parsing. */
static ScanResult *classify_message(const ScanRequest *request, const Message *message,
                                    ExtractScope scope)
{
    const Scanner *scanner = request->scanner;
    g_autoptr(MessageFeatures) features = extract_features(scanner->extractor, message, scope);
    features->facts_scope = scanner->facts_scope;
    LookupResult lookup =
        identity_look_up_with_check(&features->identity, request->check, scanner->local_config);
    ScanResult *result =
        score_message(scanner->model, scanner->graph, features, &lookup, request->explain);
    limit_authentication_effect(scanner, features, result);
    const ReputationTable *lists = extractor_get_lists(scanner->extractor);
    apply_blocklist(&(FeedMatcher){.feeds = scanner->feeds, .lists = lists}, message, result);
    apply_blocklist(&(FeedMatcher){.blocks = scanner->link_blocks, .lists = lists}, message,
                    result);
    return result;
}

/*
 * Returns the result of `message` if it reaches `conclusive_score` regardless of its images' text,
 * and otherwise nullptr. The body is scored separately from any document, so its score is a lower
 * bound. The empty documents in `message` withdraw the signals that a readable image would.
 */
static ScanResult *find_conclusive_result(const ScanRequest *request, const Message *message)
{
    double conclusive_score = request->scanner->conclusive_score;
    if (request->explain || conclusive_score > 1 ||
        message->text->len != message->body_text_length ||
        message->links->len != message->body_link_count)
        return nullptr;
    g_autoptr(ScanResult) result = classify_message(request, message, EXTRACT_WHOLE_ONLY);
    return result->score >= conclusive_score ? g_steal_pointer(&result) : nullptr;
}

static bool should_run_ocr(const Message *message, void *data)
{
    const ScanRequest *request = data;
    const Scanner *scanner = request->scanner;
    g_autoptr(ScanResult) conclusive = find_conclusive_result(request, message);
    /* The history's credit for an authenticated sender depends on the images' text. */
    if (conclusive && !(conclusive->facts && conclusive->lookup.authentication == AUTH_PASS))
        return false;
    return !scanner->request_ocr_permission ||
           scanner->request_ocr_permission(conclusive ? conclusive->facts : nullptr,
                                           scanner->permission_data);
}

ScanResult *scanner_scan(Scanner *scanner, const guint8 *data, size_t size, MessageScope scope,
                         bool explain)
{
    Bytes bytes = {(const char *)data, size};
    g_autofree AuthEvidence *evidence =
        scanner->resolver && size ? auth_query_fetch_saved_message(scanner->resolver, bytes)
                                  : nullptr;
    g_autoptr(AuthCheck) check = evidence ? auth_check_new(evidence, bytes) : nullptr;
    return scanner_scan_with_check(scanner, data, size, scope, explain, check);
}

ScanResult *scanner_scan_with_check(Scanner *scanner, const guint8 *data, size_t size,
                                    MessageScope scope, bool explain, const AuthCheck *check)
{
    g_autoptr(GError) error = nullptr;
    ScanRequest request = {scanner, check, explain};
    g_autoptr(Message) message =
        message_read_with_filter(data, size, scope, &(OcrFilter){should_run_ocr, &request}, &error);
    if (!message)
        return create_unreadable_result(error);
    ScanResult *result = classify_message(&request, message, EXTRACT_WHOLE_AND_BODY);
    if (result->verdict != VERDICT_UNSCANNED)
        result->message = g_steal_pointer(&message);
    return result;
}
