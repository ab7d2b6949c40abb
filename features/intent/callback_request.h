/* Detects the wording of a callback scam: a charge, and a telephone number for disputing it. */
#pragma once

#include "features/intent/term_search.h"

typedef struct {
    /* The text has an amount, and a telephone number to call about it. */
    bool is_present;
    /*
     * Points for wording that is typical of the scam and rare in invoices, from 0 to 12. It is 0
     * if nothing next to the telephone number relates it to the charge.
     */
    guint points;
    /* Points for what even a receipt or a fraud alert lacks, or 0 if every amount is under 100. */
    guint distinctive_points;
} CallbackRequest;

/*
 * The searched text starts with `subject_size` bytes of subject. The confusions of OCR between 0
 * and O, and between 1, I and l, are tolerated.
 */
CallbackRequest callback_request_find(const TermMatches *matches, size_t subject_size);
