/* Normalises the class labels of CSV rows. All returned labels are interned. */
#pragma once

#include "trainer/corpus/csv.h"

#define LABEL_BENIGN "benign"
#define LABEL_PHISHING "phishing"

/* The accepted header names of a label column, in priority order, terminated by `nullptr`. */
extern const char *const label_columns[];

/* The lower-case strings that denote a missing value, terminated by `nullptr`. */
extern const char *const label_missing_values[];

/*
 * Returns the lower-case label in `column` of the current row: LABEL_BENIGN, LABEL_PHISHING or any
 * other word. Returns `nullptr` and sets `error` if the label is missing, malformed or a number
 * other than 0 and 1.
 */
[[nodiscard]] const char *label_read_cell(const Csv *csv, int column, GError **error);
