/* Adapts a model to local feedback from a few labelled messages. */
#pragma once

#include "classifier/model/model.h"

/*
 * Trains an adaptation under which the model's thresholds classify the real `messages` correctly,
 * and the scores of synthetic ones do not change. Starts from the adaptation in `model`, if any.
 */
Adaptation *adapt_train(const Model *model, const GArray *messages, guint32 seed);
