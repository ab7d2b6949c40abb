/* Run-time dispatch between SIMD versions of a function. */
#pragma once

#include "base/sanitizer.h"

/*
 * Compiles a function once per SIMD width. It is disabled under sanitizers, whose runtime is
 * initialised after the ifunc resolvers run.
 */
#if defined(__x86_64__) && !defined(__clang__) && !IS_SANITIZED_BUILD
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif
