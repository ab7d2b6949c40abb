/* Applies the correspondent history to the model's score of an inbound message. */
#pragma once

#include "classifier/verdict.h"
#include "features/auth/auth.h"
#include "features/facts/message_facts.h"
#include "history/assess/history_reasons.h"
#include "history/index/history_index.h"

constexpr size_t HISTORY_SENTENCE_SIZE = 400;

typedef struct {
    HistoryReasonKind kind;
    const char *code;
    /* It names a correspondent and quotes untrusted input; see base/i18n/sentence.h. */
    char sentence[HISTORY_SENTENCE_SIZE];
    const char *generic_detail; /* A static sentence that names nobody. */
    double weight;              /* Contribution to the log odds; negative for the credit. */
} HistoryReason;

typedef struct {
    HistoryView view; /* The history of the recipient's domain. */
    const MessageFacts *facts;
    /* AUTH_UNKNOWN for mail that was not checked, or whose failure has an accepted cause. */
    Authentication authentication;
    double score; /* The model's score. A score of 1, as the test string has, is never lowered. */
    Thresholds thresholds;
} AssessmentInput;

typedef struct {
    double score;
    /* `score` without the credit for an ordinary invoice or note, which must build no trust. */
    double learning_score;
    bool is_anomalous;            /* A signal against the message applies. */
    bool resembles_correspondent; /* history_is_impersonation() is true of From. */
    guint reason_count;
    HistoryReason reasons[HISTORY_REASON_COUNT]; /* At most one of each kind, strongest first. */
} Assessment;

/* Returns the state of the From address's correspondent, or 0 if there is none. */
HistoryState history_get_sender_state(HistoryView view, const MessageFacts *facts);

/* Overwrites `assessment`. It has no side effect, so threads may share `input->view`. */
void history_assess(const AssessmentInput *input, Assessment *assessment);

/*
 * Returns whether `mailbox` in `facts` is not established, and has a domain that resembles a
 * correspondent's, or the name of a colleague or of a contact at another correspondent.
 */
bool history_is_impersonation(HistoryView view, const MessageFacts *facts,
                              const FactMailbox *mailbox);
