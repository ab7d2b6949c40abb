/* The pinned Public Suffix List. libpsl's built-in list differs between distributions. */
#include "features/url/public_suffixes.h"

#include <glib.h>
#include <stdio.h>

static const unsigned char dafsa[] = {
#include "features/url/public_suffixes.inc"
};

const psl_ctx_t *public_suffixes_get_list(void)
{
    static psl_ctx_t *shared;
    if (g_once_init_enter(&shared)) {
        FILE *stream = fmemopen((void *)dafsa, sizeof dafsa, "r");
        psl_ctx_t *list = stream ? psl_load_fp(stream) : nullptr;
        if (!list)
            g_error("libpsl %s cannot load the pinned Public Suffix List", psl_get_version());
        fclose(stream);
        g_once_init_leave(&shared, list);
    }
    return shared;
}
