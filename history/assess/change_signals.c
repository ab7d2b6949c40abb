/* Signals of a change in a correspondent's mail: its bank account, authentication or Reply-To. */
#include "history/assess/assess_context.h"

constexpr size_t SHOWN_ACCOUNT_LENGTH = 4;
/* A message with this many accounts and no request is a statement, which lists third parties. */
constexpr guint MIN_STATEMENT_ACCOUNT_COUNT = 8;

static bool is_known_account(const AssessContext *context, const char *supplier,
                             const FactAccount *account)
{
    return history_has_detail(context->view, supplier, RECORD_ACCOUNT,
                              assess_get_string(context, account->id));
}

/* Returns the payee's account that `supplier` has not used, or nullptr. */
static const FactAccount *find_new_account(const AssessContext *context, const char *supplier,
                                           bool *has_known_account)
{
    const MessageFacts *facts = context->facts;
    const FactAccount *new_account = nullptr, *new_code = nullptr, *uncertain_account = nullptr;
    bool announces_change = assess_has_flag(context, FACT_ANNOUNCES_BANK_CHANGE);
    for (const FactAccount *account = facts->accounts + facts->account_count;
         account-- > facts->accounts;) {
        bool is_code = account->flags & FACT_ACCOUNT_BANK_CODE;
        bool may_be_misread =
            account->flags & FACT_ACCOUNT_BAD_CHECKSUM && account->flags & FACT_ACCOUNT_ATTACHED;
        if (is_known_account(context, supplier, account))
            *has_known_account |= !is_code;
        else if (!assess_is_payee_account(context, account))
            continue;
        else if (may_be_misread && !announces_change)
            uncertain_account = is_code ? uncertain_account : account;
        else if (!is_code)
            new_account = account;
        else if (announces_change || account->flags & FACT_ACCOUNT_IBAN)
            new_code = account; /* One account may have several routing numbers, but one IBAN. */
    }
    if (new_account || new_code)
        return new_account ? new_account : new_code;
    return *has_known_account ? nullptr : uncertain_account;
}

static void add_account_reason(const AssessContext *context, const char *supplier,
                               const FactAccount *account)
{
    const char *id = assess_get_string(context, account->id);
    size_t length = strlen(id);
    static const char *const templates[2][2] = {
        {SENTENCE("it gives a bank account ending in {1}, which {2} has never used"),
         SENTENCE("it gives a bank code ending in {1}, which {2} has never used")},
        {SENTENCE("an attachment gives a bank account ending in {1}, which {2} has never used"),
         SENTENCE("an attachment gives a bank code ending in {1}, which {2} has never used")},
    };
    bool is_attached = account->flags & FACT_ACCOUNT_ATTACHED;
    bool is_bank_code = account->flags & FACT_ACCOUNT_BANK_CODE;
    assess_add_reason(context, HISTORY_REASON_ACCOUNT, templates[is_attached][is_bank_code],
                      SENTENCE_ARGS(id + length - MIN(length, SHOWN_ACCOUNT_LENGTH), supplier));
}

/* Returns the correspondent whose accounts the recipient expects: the sender or the imitated. */
static const char *get_supplier(const AssessContext *context)
{
    if (assess_has_reason(context, HISTORY_REASON_LOOKALIKE_SENDER))
        return context->sender_lookalike.domain;
    if (assess_has_reason(context, HISTORY_REASON_NAME))
        return context->sender_name.domain;
    /* A supplier that moves to an invoicing service keeps its accounts. */
    const MessageFacts *facts = context->facts;
    return facts->from.flags & FACT_HOST_RELAY && !(context->state & HISTORY_HAS_ACCOUNT)
               ? message_facts_get_correspondent(facts, facts->reply_to)
               : context->correspondent;
}

/* A service that writes in its own name may still name a new user in Reply-To. */
static bool is_new_user_of_service(const AssessContext *context)
{
    return assess_is_service(context) && context->has_third_party_reply_to &&
           !(context->facts->from.flags & FACT_HOST_RELAY) &&
           !assess_has_flag(context, FACT_ANNOUNCES_BANK_CHANGE) && !context->replies_to_site;
}

/*
 * Returns whether the first account of the established `supplier` is a change: the message says so,
 * or the supplier's invoices have been paid in another way.
 */
static bool is_first_account_a_change(const AssessContext *context, const char *supplier)
{
    if (assess_has_flag(context, FACT_ANNOUNCES_BANK_CHANGE))
        return true;
    /* Without a bank code, an "account number" may be the customer's. */
    bool has_bank_code = false;
    for (guint i = 0; i < context->facts->account_count; i++)
        has_bank_code |=
            context->facts->accounts[i].flags & (FACT_ACCOUNT_BANK_CODE | FACT_ACCOUNT_IBAN);
    return has_bank_code && context->gives_account && !assess_is_service(context) &&
           history_has_detail(context->view, supplier, RECORD_ACCOUNTLESS_INVOICE, "");
}

static void check_accounts(const AssessContext *context)
{
    bool announces_change = assess_has_flag(context, FACT_ANNOUNCES_BANK_CHANGE);
    if ((!context->facts->account_count && !announces_change) || is_new_user_of_service(context))
        return;
    const char *supplier = get_supplier(context);
    HistoryState state = history_get_correspondent(context->view, supplier);
    if (!(state & HISTORY_HAS_ACCOUNT) &&
        !(state & HISTORY_ESTABLISHED && is_first_account_a_change(context, supplier)))
        return;
    if (context->facts->account_count >= MIN_STATEMENT_ACCOUNT_COUNT &&
        !assess_has_flag(context, MONEY_REQUESTS))
        return;
    bool has_known_account = false;
    const FactAccount *account = find_new_account(context, supplier, &has_known_account);
    if (account)
        add_account_reason(context, supplier, account);
    else if (assess_has_flag(context, FACT_ACCOUNTS_OMITTED))
        assess_add_reason(context, HISTORY_REASON_ACCOUNT,
                          "it gives too many bank accounts to compare with those of {1}",
                          SENTENCE_ARGS(supplier));
    else if (announces_change && !context->facts->account_count &&
             !assess_has_flag(context, FACT_BULK | FACT_DISCUSSION_LIST))
        assess_add_reason(context, HISTORY_REASON_ACCOUNT,
                          "it announces a new bank account for {1}", SENTENCE_ARGS(supplier));
}

static void check_authentication(const AssessContext *context)
{
    /* Lists and auto-responders break authentication, but a forger can add their headers too. */
    bool has_other_cause =
        assess_has_flag(context, FACT_DISCUSSION_LIST | FACT_AUTO_REPLY | FACT_BOUNCE) &&
        !context->gives_account && !assess_has_flag(context, MONEY_REQUESTS) &&
        !(assess_has_flag(context, FACT_ASKS_CREDENTIALS) && assess_has_malicious_link(context));
    if (context->state & HISTORY_ALWAYS_AUTHENTICATED && assess_lacks_authentication(context) &&
        !has_other_cause)
        assess_add_reason(context, HISTORY_REASON_AUTHENTICATION,
                          "it is not authenticated, although mail from {1} has always been",
                          SENTENCE_ARGS(context->correspondent));
}

static bool is_suspicious_reply_to(const AssessContext *context, const FactMailbox *reply)
{
    bool is_personal = context->facts->from.flags & FACT_HOST_FREEMAIL;
    if (assess_has_flag(context, UNUSUAL_REQUESTS))
        return true;
    /* A service names its user, and a firm may hand its replies to a well-known help desk. */
    if (is_new_user_of_service(context) ||
        (reply->flags & FACT_HOST_POPULAR && !(reply->flags & FACT_HOST_FREEMAIL)))
        return false;
    if (assess_has_flag(context, FACT_BULK | FACT_DISCUSSION_LIST | FACT_NAME_VIA_SERVICE |
                                     FACT_AUTO_REPLY) ||
        is_personal)
        return context->gives_account || assess_has_flag(context, FACT_ASKS_PAYMENT);
    /* A partner that has sent little or no mail has no usual Reply-To to differ from. */
    HistoryState evidence = context->state & HISTORY_ONLY_LISTED
                                ? HISTORY_ALWAYS_AUTHENTICATED
                                : HISTORY_AUTHENTICATED | HISTORY_HAS_ACCOUNT;
    return context->state & evidence || reply->flags & FACT_HOST_FREEMAIL;
}

static void check_reply_to(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    if (!(context->state & HISTORY_ESTABLISHED) || facts->from.flags & FACT_HOST_RELAY ||
        assess_has_reason(context, HISTORY_REASON_LOOKALIKE_REPLY_TO))
        return;
    for (const FactMailbox *reply = facts->reply_to;
         context->has_third_party_reply_to && reply < facts->reply_to + facts->reply_to_count;
         reply++)
        if (assess_is_third_party(context, reply) && is_suspicious_reply_to(context, reply))
            assess_add_reason(
                context, HISTORY_REASON_REPLY_TO, "replies go to {1}, which {2} has never used",
                SENTENCE_ARGS(assess_get_string(context, reply->address), context->correspondent));
    if (assess_has_flag(context, FACT_REPLY_TO_OMITTED) && assess_has_request(context))
        assess_add_reason(context, HISTORY_REASON_REPLY_TO,
                          "replies go to too many addresses to compare with those of {1}",
                          SENTENCE_ARGS(context->correspondent));
}

void change_signals_check(const AssessContext *context)
{
    check_accounts(context);
    check_authentication(context);
    check_reply_to(context);
}
