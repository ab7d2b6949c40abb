/* Tests the training of restricted Boltzmann machines. */
#include "classifier/networks/feedforward.h"
#include "tests/support/assertions.h"
#include "trainer/pretraining/rbm.h"

static double compute_reconstruction_error(guint epochs)
{
    g_autoptr(Dataset) dataset = dataset_new();
    for (guint i = 0; i < 256; i++) {
        guint topic = i % 4 * 3;
        const Entry words[] = {{topic, 1}, {topic + 1, 1}, {topic + 2, 1}};
        dataset_add_example(dataset, &(Example){{words, 3, nullptr}, 0, 1}, 0);
    }
    g_autoptr(Network) network = network_new(feedforward_shape_to_json(&(FeedforwardShape){
        .sparse_inputs = 12, .hidden = {8, 4}, .classes = 2, .uses_sigmoid = true}));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    fit_initialise_weights(network, random);
    return rbm_pretrain(network, dataset, &(RbmSettings){.epochs = epochs, .rate = 0.5, .seed = 1});
}

static void test_contrastive_divergence_learns_cooccurrence([[maybe_unused]] void **state)
{
    assert_true(compute_reconstruction_error(100) < compute_reconstruction_error(1) / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_contrastive_divergence_learns_cooccurrence),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
