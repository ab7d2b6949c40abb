/* The reasons of an assessment, and the predicates that the history's signals share. */
#include "history/assess/assess_context.h"

#include <stdarg.h>

bool assess_has_reason(const AssessContext *context, HistoryReasonKind kind)
{
    for (guint i = 0; i < context->assessment->reason_count; i++)
        if (context->assessment->reasons[i].kind == kind)
            return true;
    return false;
}

void assess_add_reason(const AssessContext *context, HistoryReasonKind kind, const char *template,
                       SentenceArguments arguments)
{
    if (assess_has_reason(context, kind))
        return;
    HistoryReason *reason = &context->assessment->reasons[context->assessment->reason_count++];
    *reason = (HistoryReason){.kind = kind,
                              .code = history_reason_get_code(kind),
                              .generic_detail = history_reason_get_generic_detail(kind)};
    g_autofree char *sentence = sentence_format_abbreviated(template, arguments);
    g_strlcpy(reason->sentence, sentence, sizeof reason->sentence);
    /* Truncation may have split a character. */
    reason->sentence[bytes_count_valid_utf8(bytes_from_string(reason->sentence))] = '\0';
}

bool assess_is_third_party(const AssessContext *context, const FactMailbox *mailbox)
{
    const char *correspondent = message_facts_get_correspondent(context->facts, mailbox);
    return !(mailbox->flags & FACT_HOST_OWN) &&
           strcmp(correspondent, context->correspondent) != 0 &&
           strcmp(correspondent, context->view.scope) != 0 &&
           !(context->state && history_has_detail(context->view, context->correspondent,
                                                  RECORD_REPLY_TO, correspondent)) &&
           !(history_get_correspondent(context->view, correspondent) & HISTORY_ESTABLISHED);
}

bool assess_is_thread_with(const AssessContext *context, const char *correspondent)
{
    const MessageFacts *facts = context->facts;
    for (guint i = 0; context->replies_to_site && i < facts->reference_count; i++)
        if (history_has_sent_message(
                context->view, assess_get_string(context, facts->references[i]), correspondent))
            return true;
    return false;
}

bool assess_takes_over_thread(const AssessContext *context, const char *correspondent)
{
    return assess_is_thread_with(context, correspondent) &&
           !assess_is_thread_with(context, context->correspondent);
}

bool assess_is_usual_link(const AssessContext *context, const FactLink *link)
{
    const char *site = assess_get_string(context, link->site);
    return link->flags & FACT_HOST_OWN || strcmp(site, context->correspondent) == 0 ||
           strcmp(site, assess_get_string(context, context->facts->from.host)) == 0 ||
           (context->state &&
            history_has_detail(context->view, context->correspondent, RECORD_LINK_SITE, site));
}

bool assess_has_malicious_link(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    for (const FactLink *link = facts->links; link < facts->links + facts->link_count; link++)
        if (link->flags & FACT_HOST_MALICIOUS && !(link->flags & FACT_HOST_LISTED) &&
            !assess_is_usual_link(context, link))
            return true;
    return false;
}

const FactLink *assess_find_access_link(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    if (!assess_has_flag(context, FACT_MENTIONS_ACCESS) ||
        assess_has_flag(context,
                        FACT_BULK | FACT_DISCUSSION_LIST | FACT_BOUNCE | FACT_AUTO_REPLY) ||
        facts->link_count > MAX_PHISH_SITE_COUNT)
        return nullptr;
    for (const FactLink *link = facts->links; link < facts->links + facts->link_count; link++)
        if (!(link->flags &
              (FACT_HOST_LISTED | FACT_HOST_POPULAR | FACT_HOST_TRACKER | FACT_HOST_ALLOWED)) &&
            !assess_is_usual_link(context, link))
            return link;
    return nullptr;
}

bool assess_has_account_without(const AssessContext *context, FactAccountFlags flags)
{
    for (guint i = 0; i < context->facts->account_count; i++)
        if (!(context->facts->accounts[i].flags & (flags | FACT_ACCOUNT_BANK_CODE)))
            return true;
    return false;
}

bool assess_is_payee_account(const AssessContext *context, const FactAccount *account)
{
    /* Beside complete bank details, a bare "account number" is the customer's. */
    if (account->flags & FACT_ACCOUNT_AMBIGUOUS &&
        !assess_has_flag(context, FACT_ANNOUNCES_BANK_CHANGE | FACT_MENTIONS_OTHER_ACCOUNT) &&
        assess_has_account_without(context, FACT_ACCOUNT_AMBIGUOUS | FACT_ACCOUNT_QUOTED |
                                                FACT_ACCOUNT_RECIPIENTS))
        return false;
    /* A forger can quote or mislabel an account, but must then still ask for its use. */
    FactFlags required_requests =
        account->flags & FACT_ACCOUNT_RECIPIENTS ? FACT_ANNOUNCES_BANK_CHANGE : MONEY_REQUESTS;
    if (account->flags & (FACT_ACCOUNT_QUOTED | FACT_ACCOUNT_RECIPIENTS) &&
        !assess_has_flag(context, required_requests))
        return false;
    return !history_is_own_account(context->view, assess_get_string(context, account->id));
}

bool assess_are_accounts_usual(const AssessContext *context, const char *supplier, RecordKind kind,
                               bool *has_usual_account)
{
    const MessageFacts *facts = context->facts;
    for (const FactAccount *account = facts->accounts;
         account < facts->accounts + facts->account_count; account++) {
        if (account->flags & FACT_ACCOUNT_BANK_CODE)
            continue;
        if (history_has_detail(context->view, supplier, kind,
                               assess_get_string(context, account->id)))
            *has_usual_account = true;
        else if (assess_is_payee_account(context, account))
            return false;
    }
    return true;
}

bool assess_gives_usual_accounts(const AssessContext *context, const char *supplier,
                                 RecordKind kind)
{
    bool has_usual_account = false;
    return context->gives_account &&
           !assess_has_flag(context, FACT_ACCOUNTS_OMITTED | UNUSUAL_REQUESTS) &&
           assess_are_accounts_usual(context, supplier, kind, &has_usual_account);
}

bool assess_is_protected_domain(const char *domain, const void *context)
{
    const HistoryView *view = context;
    return strcmp(domain, view->scope) == 0 ||
           history_get_correspondent(*view, domain) & HISTORY_ESTABLISHED;
}

bool assess_is_service(const AssessContext *context)
{
    FactHostFlags flags = context->facts->from.flags;
    return flags & (FACT_HOST_POPULAR | FACT_HOST_TRACKER) && !(flags & FACT_HOST_FREEMAIL) &&
           !assess_lacks_authentication(context);
}
