/* The project's GError domain, and the mapping from errors to exit statuses. */
#include "base/error.h"

#include "base/escape.h"

#include <stdio.h>

G_DEFINE_QUARK(phishweir, error)

bool(error_set)(GError **error, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(PHISHWEIR_ERROR, status, format, arguments));
    va_end(arguments);
    return false;
}

int error_report(const GError *error)
{
    g_autofree char *message = escape_line(error->message);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
    if (error->domain == PHISHWEIR_ERROR)
        return error->code;
    if (error->domain == G_OPTION_ERROR)
        return EX_USAGE;
    return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT) ? EX_NOINPUT : EX_IOERR;
}
