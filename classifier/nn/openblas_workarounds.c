/* A replacement of getenv() that configures OpenBLAS at load time. */
#include "classifier/nn/openblas_workarounds.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char openblas_workarounds_anchor = 0;

static bool has_avx2(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

/*
 * OpenBLAS reads its environment at load time, before this program can call setenv. By default it
 * starts one thread per core, which slows small matrix products, and version 0.3.21 misdetects
 * recent processors as Prescott. This function therefore replaces the C library's getenv, overrides
 * OPENBLAS_NUM_THREADS and supplies a default for OPENBLAS_CORETYPE. The alternative, setenv
 * followed by a re-exec, would load every shared library twice.
 */
char *getenv(const char *name)
{
    if (strcmp(name, "OPENBLAS_NUM_THREADS") == 0)
        return "1";
    size_t length = strlen(name);
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return *variable + length + 1;
    return strcmp(name, "OPENBLAS_CORETYPE") == 0 && has_avx2() ? "Haswell" : nullptr;
}
