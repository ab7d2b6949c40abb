/* The second step of the score stage: combines the signals into the message's log odds. */
#pragma once

#include "classifier/inference.h"
#include "classifier/model/model.h"

typedef struct {
    double log_odds;
    double contributions[SIGNAL_COUNT]; /* The part of `log_odds` that each signal accounts for. */
    Signals signals;                    /* The signal values that produced `log_odds`. */
} Attribution;

/* Applies the fusion stage of `model`, and then the fixed weights. */
Attribution attribution_compute(const Model *model, const Inference *inference);
