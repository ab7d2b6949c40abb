/* The thread count and kernel that OpenBLAS selects when it is loaded. */
#include "classifier/nn/blas.h"
#include "tests/support/assertions.h"

#include <cblas.h>

/* Uses blas.h alone, as the programs do, so that the test fails if the linker omits getenv(). */
static int print_configuration(void)
{
    float product;
    blas_multiply(BLAS_PLAIN, (BlasShape){1, 1, 1}, &(float){2}, &(float){3}, 0, &product);
    g_print("product=%g threads=%d kernel=%s", product, openblas_get_num_threads(),
            openblas_get_corename());
    return 0;
}

/* Runs this program again with `variable`, NAME=VALUE, as its only OpenBLAS setting. */
static char *get_configuration(const char *variable)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", nullptr);
    const char *arguments[] = {"env",     "-u",   "OPENBLAS_CORETYPE", variable, program,
                               "--print", nullptr};
    char *output = nullptr;
    assert_true(g_spawn_sync(nullptr, (char **)arguments, nullptr, G_SPAWN_SEARCH_PATH, nullptr,
                             nullptr, &output, nullptr, nullptr, nullptr));
    return output;
}

static void skip_without_avx2(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return;
#endif
    skip();
}

static void test_thread_count_is_one_despite_environment([[maybe_unused]] void **state)
{
    g_autofree char *configuration = get_configuration("OPENBLAS_NUM_THREADS=4");
    assert_contains(configuration, "product=6 threads=1 ");
}

static void test_kernel_defaults_to_haswell([[maybe_unused]] void **state)
{
    skip_without_avx2();
    g_autofree char *configuration = get_configuration("OPENBLAS_VERBOSE=0");
    assert_string_equal(configuration, "product=6 threads=1 kernel=Haswell");
}

static void test_environment_overrides_kernel([[maybe_unused]] void **state)
{
    skip_without_avx2();
    g_autofree char *configuration = get_configuration("OPENBLAS_CORETYPE=Nehalem");
    assert_string_equal(configuration, "product=6 threads=1 kernel=Nehalem");
}

int main(int argc, [[maybe_unused]] char **argv)
{
    if (argc > 1)
        return print_configuration();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_thread_count_is_one_despite_environment),
        cmocka_unit_test(test_kernel_defaults_to_haswell),
        cmocka_unit_test(test_environment_overrides_kernel),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
