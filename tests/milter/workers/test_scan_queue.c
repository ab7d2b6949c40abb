/* Tests the order in which queued messages are scanned. */
#include "milter/workers/scan_queue.h"
#include "tests/support/assertions.h"

static void test_queue_prefers_least_similar_without_starvation([[maybe_unused]] void **state)
{
    ScanProfile profiles[] = {{1, 1, 1000}, {1, 1, 1010}, {1, 2, 1000},
                              {2, 2, 50},   {1, 1, 990},  {1, 1, 1000}};
    const int expected_order[] = {3, 2, 5, 0, 4, 1};
    SlowHistory history = {0};
    ScanQueue queue = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        slow_history_add(&history, &profiles[0]);
        slow_history_add(&history, &profiles[1]);
        g_queue_push_tail(&queue.profiles, &profiles[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(expected_order); i++)
        assert_int_equal(scan_queue_pop(&queue, &history) - profiles, expected_order[i]);
    assert_null(scan_queue_pop(&queue, &history));

    g_queue_push_tail(&queue.profiles, &profiles[0]);
    for (int pop_count = 0; g_queue_find(&queue.profiles, &profiles[0]); pop_count++) {
        assert_true(pop_count < SCAN_QUEUE_FIFO_INTERVAL);
        g_queue_push_tail(&queue.profiles, &profiles[3]);
        scan_queue_pop(&queue, &history);
    }
    g_queue_clear(&queue.profiles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_queue_prefers_least_similar_without_starvation),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
