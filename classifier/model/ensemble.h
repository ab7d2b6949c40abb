/* A model's networks and lists. Scans only read them, so threads share one Ensemble. */
#pragma once

#include "classifier/model/adaptation.h"
#include "classifier/model/text_model.h"
#include "classifier/model/url_model.h"
#include "features/vectors/ngram_extractors.h"

/* Any part may be nullptr. */
typedef struct {
    const TextModel *text;
    const Network *ngram_networks[NGRAM_EXTRACTOR_COUNT]; /* Each input size is a power of two. */
    const UrlModel *url;
    const ReputationTable *lists;
    const Adaptation *feedback;
} Ensemble;
