/* The interface of the ocr plugin. */
#pragma once

#include "base/plugin.h"
#include "features/ocr/edge_components.h"

typedef struct {
    char *text;     /* UTF-8 text, not empty. */
    int confidence; /* From 0 to 100. */
} OcrWord;

/* Both functions are thread-safe. */
typedef struct {
    /* Maps the language data. After one success, neither function opens a file. */
    bool (*map_language_data)(GError **error);
    /*
     * Returns an array of OcrWord for one `line` of dark text on white, or nullptr if the language
     * data is unusable. The result does not depend on earlier calls.
     */
    GArray *(*recognise_line)(PixelView line, GError **error);
} OcrPlugin;

PLUGIN_DECLARE(OcrPlugin, ocr);
