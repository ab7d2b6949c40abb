/* The Public Suffix List that is pinned with the product. */
#pragma once

#include <libpsl.h>

/* Returns the pinned list. Is thread-safe and opens no file, so it works inside the sandbox. */
const psl_ctx_t *public_suffixes_get_list(void);
