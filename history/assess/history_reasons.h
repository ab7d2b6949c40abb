/* The reason codes of the correspondent history. */
#pragma once

/* The kinds up to HISTORY_REASON_NAME concern imitation. Those from HISTORY_REASON_CREDIT on lower
 * the score. */
typedef enum {
    HISTORY_REASON_LOOKALIKE_SENDER,
    HISTORY_REASON_LOOKALIKE_REPLY_TO,
    HISTORY_REASON_LOOKALIKE_LINK,
    HISTORY_REASON_THREAD,
    HISTORY_REASON_NAME,
    HISTORY_REASON_ACCOUNT,
    HISTORY_REASON_AUTHENTICATION,
    HISTORY_REASON_REPLY_TO,
    HISTORY_REASON_LINK,
    HISTORY_REASON_FIRST_CONTACT,
    HISTORY_REASON_CREDIT,
    HISTORY_REASON_ORDINARY_INVOICE,
    HISTORY_REASON_ORDINARY_NOTE,
    HISTORY_REASON_COUNT,
} HistoryReasonKind;

/* Returns the reason code of `kind`, which is a static string that is stable across releases. */
const char *history_reason_get_code(HistoryReasonKind kind);

/* Returns a static sentence for `kind` that names nobody. */
const char *history_reason_get_generic_detail(HistoryReasonKind kind);
