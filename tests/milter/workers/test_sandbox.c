/* Tests the worker's seccomp filter and memory limit. */
#include "base/sanitizer.h"
#include "milter/workers/sandbox.h"
#include "tests/support/assertions.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the number of the first check that fails, or 0. */
static int check_sandbox(void)
{
    const size_t memory_limit = 64 << 20;
    if (!sandbox_enter(memory_limit, nullptr))
        return 1;
    const bool checks[] = {
        open("/dev/null", O_RDONLY) < 0 && errno == EPERM,
        socket(AF_INET, SOCK_STREAM, 0) < 0 && errno == EPERM,
        execl("/bin/false", "false", nullptr) < 0 && errno == EPERM,
        kill(getpid(), 0) < 0 && errno == EPERM,
        mmap(nullptr, memory_limit / 2, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
            MAP_FAILED,
        IS_SANITIZED_BUILD || mmap(nullptr, memory_limit * 2, PROT_READ,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
        if (!checks[i])
            return i + 2;
    return 0;
}

static void test_sandbox_denies_files_sockets_exec_and_excess_memory([[maybe_unused]] void **state)
{
    pid_t child = fork();
    if (child == 0)
        _exit(check_sandbox());
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sandbox_denies_files_sockets_exec_and_excess_memory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
