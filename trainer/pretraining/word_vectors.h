/*
 * Word vectors, trained without labels on a dataset of sequences (classifier/nn/sequence.h). The
 * first entry of a step is its word. Both training functions require a zero-initialised `table`.
 */
#pragma once

#include "classifier/nn/sequence.h"
#include "trainer/nn/fit.h"

typedef struct {
    guint epochs;
    guint window; /* Context radius, in steps. */
    guint32 seed;
} WordVectorSettings;

/*
 * Trains GloVe vectors (Pennington, Socher and Manning, 2014). Only the rows of frequent words
 * become non-zero.
 */
void glove_train(const Parameter *table, const Dataset *dataset,
                 const WordVectorSettings *settings);

/*
 * Trains fastText vectors (Bojanowski et al., 2017): a skip-gram model in which a word's vector is
 * the sum of its step's rows.
 */
void fasttext_train(const Parameter *table, const Dataset *dataset,
                    const WordVectorSettings *settings);

/* A dataset split into steps, with the frequency of each word. */
typedef struct {
    Graph *graph; /* Owns the memory of `sequences`. */
    const Sequences *sequences;
    guint *counts; /* Frequency of each word, indexed by table row. */
} Sentences;

Sentences sentences_from_dataset(const Dataset *dataset, const Parameter *table);
void sentences_clear(Sentences *sentences);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sentences, sentences_clear)

/* Returns the word index of step `step`, or 0 if the step is empty. */
static inline guint32 sentences_get_word(const Sentences *sentences, guint step)
{
    const NetworkInput *input = &sentences->sequences->steps[step];
    return input->count ? input->entries[0].index : 0;
}

/* Returns the vectors of at most `max_count` evenly spaced steps. */
Tensor *sentences_sample_vectors(const Sentences *sentences, const Parameter *table, Graph *graph,
                                 guint max_count);

/* Scales `table` so that the steps' vectors have a mean squared norm of 1. */
void sentences_normalise_vectors(const Sentences *sentences, const Parameter *table);
