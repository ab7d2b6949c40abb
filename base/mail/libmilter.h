/* Includes libmilter's header with a workaround for C23. */
#pragma once

/* Unless <stdbool.h> comes first, mfapi.h defines its own `bool`, which is a keyword in C23. */
#include <stdbool.h>

#include <libmilter/mfapi.h>

/* For smfi_setmaxdatasize(). By default, a header above 64 KB closes the connection. */
constexpr size_t LIBMILTER_MAX_DATA_SIZE = (1 << 20) - 1;
