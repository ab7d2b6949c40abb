/*
 * The reason codes of the correspondent history. po/catalogs extracts each string in this file that
 * has a space, for translation.
 */
#include "history/assess/history_reasons.h"

static const struct {
    const char *code;
    const char *generic_detail;
} reason_table[HISTORY_REASON_COUNT] = {
    [HISTORY_REASON_LOOKALIKE_SENDER] = {"correspondent-lookalike",
                                         "the sender's domain resembles a correspondent's"},
    [HISTORY_REASON_LOOKALIKE_REPLY_TO] = {"correspondent-lookalike-reply-to",
                                           "replies go to a domain that resembles a "
                                           "correspondent's"},
    [HISTORY_REASON_LOOKALIKE_LINK] = {"correspondent-lookalike-link",
                                       "a link leads to a domain that resembles a correspondent's"},
    [HISTORY_REASON_THREAD] = {"thread-hijacked",
                               "it replies to your mail from a domain that imitates a "
                               "correspondent"},
    [HISTORY_REASON_NAME] = {"known-name-new-address", "it has a known name at a new address"},
    [HISTORY_REASON_ACCOUNT] = {"new-bank-account",
                                "it gives or announces a bank account that is not on record"},
    [HISTORY_REASON_AUTHENTICATION] = {"auth-missing",
                                       "it is not authenticated, unlike the sender's earlier mail"},
    [HISTORY_REASON_REPLY_TO] = {"new-reply-to",
                                 "replies go to an address that the sender has never used"},
    [HISTORY_REASON_LINK] = {"new-suspicious-link",
                             "it links to a suspicious site that the sender has never used"},
    [HISTORY_REASON_FIRST_CONTACT] = {"first-contact",
                                      "a new sender asks for credentials or for money"},
    [HISTORY_REASON_CREDIT] = {"established-sender",
                               "the sender is an established correspondent, and the message is as "
                               "usual"},
    [HISTORY_REASON_ORDINARY_INVOICE] =
        {"ordinary-invoice",
         "it is an ordinary invoice, with a bank account and no unusual request"},
    [HISTORY_REASON_ORDINARY_NOTE] =
        {"ordinary-note", "it is an ordinary note, with no link and no unusual request"},
};

const char *history_reason_get_code(HistoryReasonKind kind)
{
    return reason_table[kind].code;
}

const char *history_reason_get_generic_detail(HistoryReasonKind kind)
{
    return reason_table[kind].generic_detail;
}
