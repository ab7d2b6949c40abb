/* Tests the pre-training of the masked language model. */
#include "tests/support/assertions.h"
#include "trainer/pretraining/masked_lm.h"

/*
 * Each example has the three words of one of four topics, so position and context determine a
 * masked word.
 */
static void test_masked_lm_predicts_words_from_context([[maybe_unused]] void **state)
{
    g_autoptr(Dataset) dataset = dataset_new();
    for (guint row = 0; row < 3000; row++) {
        guint first = 3 * (row % 4);
        const Entry words[] = {{first, 1}, STEP_END,       {first + 1, 1},
                               STEP_END,   {first + 2, 1}, STEP_END};
        dataset_add_example(dataset, &(Example){.input = {words, G_N_ELEMENTS(words), nullptr}}, 0);
    }
    MaskedLmResult result = masked_lm_pretrain(dataset, &(MaskedLmSettings){12, 16, 1, 1, 1});
    network_free(result.network);
    assert_true(result.baseline_accuracy < 0.3);
    assert_true(result.accuracy > 0.8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_masked_lm_predicts_words_from_context),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
