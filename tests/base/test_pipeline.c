/* Tests the ordered thread pipeline. */
#include "base/pipeline.h"
#include "tests/support/assertions.h"

constexpr int MAX_THREAD_COUNT = 3;
constexpr int ITEM_COUNT = 2000;

typedef struct {
    gint busy[MAX_THREAD_COUNT];
    gint overlap_count;
    guint items[ITEM_COUNT];
    guint finished_count;
} PipelineState;

static void double_item(gpointer item, guint thread, gpointer data)
{
    PipelineState *pipeline_state = data;
    if (g_atomic_int_add(&pipeline_state->busy[thread], 1) != 0)
        g_atomic_int_inc(&pipeline_state->overlap_count);
    *(guint *)item *= 2;
    g_atomic_int_add(&pipeline_state->busy[thread], -1);
}

static void finish_item(gpointer item, gpointer data)
{
    assert_int_equal(*(guint *)item, 2 * ((PipelineState *)data)->finished_count++);
}

static void test_pipeline_finishes_items_in_order([[maybe_unused]] void **state)
{
    for (guint threads = 1; threads <= MAX_THREAD_COUNT; threads++) {
        PipelineState pipeline_state = {0};
        Pipeline *pipeline =
            pipeline_new(&(PipelineSettings){threads, double_item, finish_item, &pipeline_state});
        for (guint i = 0; i < ITEM_COUNT; i++) {
            pipeline_state.items[i] = i;
            pipeline_push(pipeline, &pipeline_state.items[i], i == ITEM_COUNT / 2 ? G_MAXINT : 1);
        }
        pipeline_free(pipeline);
        assert_int_equal(pipeline_state.finished_count, ITEM_COUNT);
        assert_int_equal(pipeline_state.overlap_count, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pipeline_finishes_items_in_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
