/* The interface of the qr plugin. */
#pragma once

#include "base/plugin.h"

typedef struct {
    /* Returns a GBytes with the payload of each code in a gray image of `side` by `side` pixels. */
    GPtrArray *(*decode_codes)(const guint8 *pixels, guint side);
} QrPlugin;

PLUGIN_DECLARE(QrPlugin, qr);
