/* Tests the worker pool under overload. */
#include "milter/workers/pool.h"
#include "settings/settings.h"
#include "tests/support/milter_harness.h"

static void ignore_spare_request([[maybe_unused]] guint total_count)
{
}

/* The pool has no worker, so the request is queued and then withdrawn at its start deadline. */
static void test_scan_busy_defers_unless_on_error_is_set([[maybe_unused]] void **state)
{
    const struct {
        const char *settings;
        Action expected;
    } cases[] = {
        {"", ACTION_TAG},
        {"on_phish = reject", ACTION_TEMPFAIL},
        {"on_phish = quarantine", ACTION_TEMPFAIL},
        {"on_suspect = hold", ACTION_TEMPFAIL},
        {"[dana@example.com]\non_phish = reject", ACTION_TEMPFAIL},
        {"[erin@example.com]\non_phish = reject", ACTION_TAG},
        {"on_phish = reject\non_error = tag", ACTION_TAG},
        {"on_phish = reject\nobserve = yes", ACTION_TAG},
    };
    static Pool *pool; /* a pool is never freed */
    pool = pool_new((PoolCallbacks){.request_spare_workers = ignore_spare_request});
    g_autoptr(Spool) message = spool_new("/nonexistent", SPOOL_MEMORY_LIMIT);
    spool_append(message, harness_phish_message, strlen(harness_phish_message));
    g_autoptr(GPtrArray) recipients = g_ptr_array_new();
    g_ptr_array_add(recipients, "<postmaster@example.com>");
    g_ptr_array_add(recipients, "<dana@example.com>");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Settings *settings = settings_parse(cases[i].settings, "test.conf", nullptr);
        pool_set_policy(pool, policy_new(settings, &(ModelMetadata){0}));
        g_autoptr(Policy) policy = pool_ref_policy(pool);
        ScanJob job = {.message = message, .evidence = &(AuthEvidence){}, .is_slow = i % 2};
        clock_gettime(CLOCK_REALTIME, &job.start_deadline);
        g_autoptr(ScanSummary) summary = pool_scan(pool, &job, &policy);
        assert_true(scan_summary_has_reason(summary, "scan-busy"));
        g_autoptr(Decision) decision =
            policy_decide(policy, &(Envelope){.recipients = recipients}, summary);
        assert_int_equal(decision->action, cases[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_scan_busy_defers_unless_on_error_is_set),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
