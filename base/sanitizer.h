/* Detects a build with AddressSanitizer or ThreadSanitizer. */
#pragma once

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED_BUILD true
#else
#define IS_SANITIZED_BUILD false
#endif
