/* Assesses one message and derives what it teaches, for the milter, `scan` and `history import`. */
#pragma once

#include "classifier/scan_result.h"
#include "history/assess/assess.h"
#include "history/store/history_event.h"
#include "settings/settings.h"

typedef struct {
    const MessageFacts *facts;
    gint64 time;
    Authentication authentication;
    double score; /* The model's score, without the history. */
    bool is_past_limit;
    Thresholds thresholds;
} ScannedMessage;

/* Overwrites `assessment`, and returns the event to learn, or nullptr if there is none. */
HistoryEvent *history_process_received(HistoryView view, const ScannedMessage *message,
                                       Assessment *assessment);

/*
 * Returns the event to learn from a message that a user sent, or nullptr if there is none. Unless
 * the set `envelope_recipients` is nullptr, an address in the headers counts only if it is there.
 */
HistoryEvent *history_process_sent(HistoryView view, const ScannedMessage *message,
                                   GHashTable *envelope_recipients);

/* Returns whether the sender is established in the history of the recipient in the headers. */
bool history_is_header_sender_established(const HistoryIndex *index, const Settings *settings,
                                          const MessageFacts *facts);

/* Restores the order of an array of Reason, to which the history's reasons have been appended. */
void history_order_reasons(GArray *reasons, Verdict verdict);

/*
 * Applies the history of the recipient in the headers to the score and the reasons of `result`.
 * Returns whether it has a signal against the message.
 */
bool history_adjust_result(const HistoryIndex *index, const Settings *settings,
                           Thresholds thresholds, ScanResult *result);
