/* Applies the correspondent history to a message, and queues the message to be learned. */
#pragma once

#include "history/service/history_service.h"
#include "milter/workers/pool.h"

/* Starts the history if `settings` enable it; called for each generation. */
void mail_history_configure(const Settings *settings, HistoryCounters *counters);

/* Writes the queued messages, and stops the history's thread. */
void mail_history_stop(void);

/* Returns whether the sender is established in the history of any recipient's domain. */
bool mail_history_is_sender_established(const Policy *policy, const Envelope *envelope,
                                        const MessageFacts *facts);

/* The events of one message, one for each scope that it concerns. */
typedef struct MailHistory MailHistory;

/*
 * Applies the history of each recipient's domain to the scores and reasons in `summary`. Returns
 * nullptr if the history is off, or if the message has no facts.
 */
MailHistory *mail_history_assess(const Policy *policy, const Envelope *envelope,
                                 ScanSummary *summary);

/*
 * Returns the history of a message that the policy exempts from the scan. If a user sent it, a
 * worker reads its headers. Returns nullptr otherwise, or if no worker is available promptly.
 */
MailHistory *mail_history_read_skipped(Pool *pool, const Policy *policy, const Envelope *envelope,
                                       const Spool *content);

/* Returns the text for NewMessage.history_event, or nullptr. `history` may be nullptr. */
char *mail_history_serialise(const MailHistory *history);

/*
 * Returns "established", "known", "reported" or "unknown": the sender's status in the history for
 * the envelope recipient at `index`. Returns nullptr if no history applied, or `history` is
 * nullptr.
 */
const char *mail_history_get_sender_status(const MailHistory *history, guint index);

/* Moves the events to the queue. `history` may be nullptr. */
void mail_history_learn(MailHistory *history, const ScanSummary *summary, const Decision *decision);

void mail_history_free(MailHistory *history);
