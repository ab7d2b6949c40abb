/* The project's GError domain. Each error code is the program's sysexits.h exit status. */
#pragma once

#include <glib.h>
#include <sysexits.h>

#define PHISHWEIR_ERROR (error_quark())

GQuark error_quark(void);

/* Sets `error` and returns false, so that a caller can fail in one return statement. */
bool error_set(GError **error, int status, const char *format, ...) G_GNUC_PRINTF(3, 4);

#ifdef __clang_analyzer__
/* The static analyzer checks one file at a time, so it would assume that this can return true. */
#define error_set(...) (error_set(__VA_ARGS__), false)
#endif

/* Prints "program: message" on standard error and returns the exit status for it. */
int error_report(const GError *error);
