/* Decodes PDF stream filters and their predictors. */
#pragma once

#include "features/util/work.h"

typedef enum {
    PDF_STREAM_COMPLETE,
    PDF_STREAM_TRUNCATED, /* The output reached `max_size`. */
    PDF_STREAM_JPEG,      /* The output is a JPEG file. */
    PDF_STREAM_UNDECODED, /* A filter is unsupported or exceeds the work budget. */
} PdfStreamState;

/* A filter and its /DecodeParms. The counts and `bit_depth` must be positive. */
typedef struct {
    Bytes name;
    guint predictor;
    guint8 channel_count;
    guint8 bit_depth;
    guint column_count;
    bool has_early_change;
} PdfFilter;

/* Decodes `data` into `out`, which must be empty, up to `max_size` bytes. */
PdfStreamState pdf_filter_decode(const PdfFilter *filter, Bytes data, size_t max_size,
                                 WorkBudget *work, GString *out);
