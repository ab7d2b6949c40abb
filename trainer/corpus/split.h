/* Splits rows into the training, validation and test sets of a single network. */
#pragma once

#include <glib.h>

constexpr double SPLIT_DEFAULT_TEST_FRACTION = 0.3;

// clang-format off
#define SPLIT_OPTION(fraction)                                                                     \
    {"test-share", 0, 0, G_OPTION_ARG_DOUBLE, fraction,                                            \
     "Hold out this fraction from a second network, for the test report (0.3)", "SHARE"}
// clang-format on

/* Row masks of a stratified split: each selects the same fraction of every label. */
typedef struct {
    bool *test_mask; /* Rows used only for the final report. */
    /* Non-test rows that a hyperparameter search evaluates on. */
    bool *validation_mask;
    bool *holdout_mask;
    guint test_count;
} Split;

[[nodiscard]] bool split_init(Split *split, const guint *labels, guint row_count,
                              double test_fraction, guint32 seed, GError **error);
void split_clear(Split *split);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Split, split_clear)
