/* The scan worker's sandbox: an unprivileged user, a memory limit and a seccomp filter. */
#include "milter/workers/sandbox.h"

#include "base/error.h"
#include "base/sanitizer.h"
#include "base/system/account.h"

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* System calls are listed by name, since each architecture implements only some of them. */
static const char *const allowed_syscalls[] = {
    "alarm",           "setitimer", "brk",          "clock_gettime",  "clock_gettime64",
    "close",           "exit",      "exit_group",   "futex",          "futex_time64",
    "getpid",          "getrandom", "getrusage",    "gettid",         "gettimeofday",
    "madvise",         "mmap",      "mmap2",        "mprotect",       "mremap",
    "munmap",          "recvmsg",   "rt_sigaction", "rt_sigprocmask", "rt_sigreturn",
    "sched_yield",     "sendmsg",   "sigaltstack",  "sysinfo",        "time",
    "write",           "writev",    "poll",         "ppoll",          "ppoll_time64",
    "restart_syscall",
};

/*
 * Sets RLIMIT_AS to the currently mapped size plus `memory_limit`. OpenBLAS reserves hundreds of
 * megabytes that it never accesses, and hangs if that allocation fails.
 */
[[nodiscard]] static bool limit_address_space(size_t memory_limit, GError **error)
{
    g_autofree char *statm = nullptr;
    if (!g_file_get_contents("/proc/self/statm", &statm, nullptr, error))
        return false;
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    rlim_t max_size = g_ascii_strtoull(statm, nullptr, 10) * getpagesize() + memory_limit;
    limit.rlim_cur = limit.rlim_max = MIN(max_size, limit.rlim_max);
    if (setrlimit(RLIMIT_AS, &limit) != 0)
        return error_set(error, EX_OSERR, "cannot set RLIMIT_AS: %s", g_strerror(errno));
    return true;
}

[[nodiscard]] static bool load_seccomp_filter(GError **error)
{
    /* Denied calls return EPERM instead of killing, since libraries probe for optional features. */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int status = filter ? 0 : -ENOMEM;
    for (size_t i = 0; status == 0 && i < G_N_ELEMENTS(allowed_syscalls); i++)
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW,
                                  seccomp_syscall_resolve_name(allowed_syscalls[i]), 0);
    if (status == 0) /* abort() calls tgkill. */
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(tgkill), 1,
                                  SCMP_A0(SCMP_CMP_EQ, getpid()));
    if (status == 0)
        status = seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1);
    if (status == 0)
        status = seccomp_load(filter);
    seccomp_release(filter);
    return status == 0 ||
           error_set(error, EX_OSERR, "cannot load the seccomp filter: %s", g_strerror(-status));
}

bool sandbox_enter(size_t memory_limit, GError **error)
{
    /* A sanitizer maps terabytes of address space. */
    if (!IS_SANITIZED_BUILD && !limit_address_space(memory_limit, error))
        return false;
    if (geteuid() == 0 && !account_switch_user("nobody", error))
        return false;
    /* A core dump would contain message content. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* Changing the user ID clears PR_SET_PDEATHSIG, so it is set afterwards. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return load_seccomp_filter(error);
}
