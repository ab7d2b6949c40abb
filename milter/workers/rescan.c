/* Scans a message, and after a failure retries with a smaller scope until there is a verdict. */
#include "milter/workers/rescan.h"

#include "base/i18n/sentence.h"
#include "classifier/reason_codes.h"
#include "features/message/budget.h"
#include "policy/milter_reason_codes.h"

/* A message waits for a worker for at most scan_timeout plus this many seconds. */
constexpr int QUEUE_TIMEOUT_SECONDS = 30;

/* This timeout is fixed, so that a short scan_timeout does not disable the deny lists. */
constexpr int FALLBACK_TIMEOUT_MILLISECONDS = 5000;

typedef struct {
    MessageScope scope;
    size_t max_size; /* 0 selects max_scan_size. */
    const char *sentence;
} Fallback;

static const Fallback fallbacks[] = {
    {MESSAGE_SCOPE_BODY, 0, SENTENCE("Only the headers and the body were read")},
    {MESSAGE_SCOPE_BODY, 256 * 1024,
     SENTENCE("Only the headers and the start of the body were read")},
    {MESSAGE_SCOPE_HEADERS, 0, SENTENCE("Only the headers were read")},
};

/*
 * Tries each of `fallbacks` after the full scan has failed. The result is at least suspect, and
 * includes the first reason of `failed_summary`.
 */
static ScanSummary *run_fallbacks(Pool *pool, ScanJob *job, const ScanSummary *failed_summary,
                                  Policy **policy)
{
    ScanSummary *summary = nullptr;
    job->timeout_milliseconds = FALLBACK_TIMEOUT_MILLISECONDS;
    for (size_t i = 0; i < G_N_ELEMENTS(fallbacks) && !summary; i++) {
        if (fallbacks[i].max_size >= job->message->size)
            continue;
        job->scope = fallbacks[i].scope;
        job->max_size = fallbacks[i].max_size;
        summary = pool_scan(pool, job, policy);
        if (summary->has_score)
            scan_summary_add_reason(summary, milter_reason_codes[REASON_SCAN_PARTIAL],
                                    fallbacks[i].sentence);
        else if (summary->failure != SCAN_FAILURE_OVERLOAD)
            g_clear_pointer(&summary, scan_summary_free);
    }
    if (!summary)
        summary = scan_summary_new_unscanned(
            SCAN_FAILURE_ERROR, milter_reason_codes[REASON_SCAN_PARTIAL], "Nothing was read");
    if (summary->failure != SCAN_FAILURE_OVERLOAD)
        summary->failure = SCAN_FAILURE_ERROR;
    const Reason *cause = &g_array_index(failed_summary->reasons, Reason, 0);
    scan_summary_mark_incomplete(summary, cause->code, cause->sentence);
    return summary;
}

ScanSummary *rescan_until_verdict(Pool *pool, const Spool *message, const Envelope *envelope,
                                  const AuthEvidence *evidence, Policy **policy)
{
    ScanJob job = {
        .message = message,
        .evidence = evidence,
        .envelope = envelope,
        .profile = {g_str_hash(envelope->client ? envelope->client : ""),
                    g_str_hash(envelope->sender ? envelope->sender : ""), message->size},
        .scope = MESSAGE_SCOPE_ALL,
    };
    clock_gettime(CLOCK_REALTIME, &job.start_deadline);
    job.start_deadline.tv_sec +=
        policy_get_settings(*policy)->scan_timeout / 1000 + QUEUE_TIMEOUT_SECONDS;

    g_autoptr(ScanSummary) summary = pool_scan(pool, &job, policy);
    if (job.may_be_worker_fault) {
        scan_summary_free(summary);
        summary = pool_scan(pool, &job, policy);
    }
    if (summary->failure == SCAN_FAILURE_OVERLOAD)
        return g_steal_pointer(&summary);

    bool is_truncated = message->size > (size_t)policy_get_settings(*policy)->max_scan_size;
    bool is_empty = !summary->has_score &&
                    scan_summary_has_reason(summary, scan_reason_codes[REASON_UNREADABLE]) &&
                    message->size <= LIMIT_MESSAGE_BYTES;
    if (!summary->has_score && !is_empty)
        return run_fallbacks(pool, &job, summary, policy);
    if (is_truncated)
        scan_summary_mark_incomplete(summary, milter_reason_codes[REASON_SCAN_PARTIAL],
                                     "Only the first max_scan_size bytes were read");
    return g_steal_pointer(&summary);
}
