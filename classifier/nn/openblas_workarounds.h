/* A replacement of getenv() that configures OpenBLAS at load time. */
#pragma once

/*
 * The linker omits an archive member that no object references, and it does not extract one for
 * getenv() after a shared library has defined that. A reference to this symbol links the member.
 */
extern const char openblas_workarounds_anchor;
