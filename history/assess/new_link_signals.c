/*
 * Signals of a stolen account: a link to a site that the sender has never used. The model may miss
 * such phishing, because the sender and its signature are genuine.
 */
#include "history/assess/assess_context.h"

static bool mentions_signing_in(const AssessContext *context)
{
    /* A supplier closes an account over money, and phishing over anything else. */
    bool threatens_access = assess_has_flag(context, FACT_THREATENS) &&
                            !assess_has_flag(context, FACT_MENTIONS_MONEY | FACT_CONCERNS_INVOICE);
    return assess_has_flag(context, FACT_ASKS_CREDENTIALS) || threatens_access ||
           assess_find_access_link(context);
}

static bool is_suspicious_sign_in(const AssessContext *context, const FactLink *link)
{
    bool is_coercive = assess_has_flag(context, FACT_THREATENS | FACT_URGENT | FACT_CLAIMS_BRAND);
    bool is_malicious = link->flags & (FACT_HOST_MALICIOUS | FACT_HOST_IMPERSONATES);
    if (link->flags & FACT_HOST_USER_CONTENT)
        return true;
    /* A supplier that moves to an invoicing portal also asks its customers to sign in. */
    if (assess_has_flag(context, FACT_ASKS_PAYMENT | FACT_CONCERNS_INVOICE))
        return is_coercive && is_malicious;
    return is_malicious || context->facts->link_count <= MAX_PHISH_SITE_COUNT;
}

/* The URL network may overrate the portal of an invoice, or a site that the recipient asked about.
 */
static bool is_phishing_by_url(const AssessContext *context, const FactLink *link)
{
    return link->flags & FACT_HOST_LIKELY_PHISHING &&
           context->facts->link_count <= MAX_PHISH_SITE_COUNT && !context->replies_to_site &&
           !assess_has_flag(context, FACT_ASKS_PAYMENT | FACT_CONCERNS_INVOICE | FACT_BOUNCE |
                                         FACT_AUTO_REPLY);
}

void new_link_signals_check(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    if (!(context->state & HISTORY_ESTABLISHED) ||
        assess_has_flag(context, FACT_BULK | FACT_DISCUSSION_LIST) ||
        assess_has_reason(context, HISTORY_REASON_LOOKALIKE_LINK))
        return;
    bool has_sign_in = mentions_signing_in(context);
    for (const FactLink *link = facts->links; link < facts->links + facts->link_count; link++) {
        if (link->flags &
            (FACT_HOST_LISTED | FACT_HOST_POPULAR | FACT_HOST_TRACKER | FACT_HOST_ALLOWED))
            continue;
        const char *template =
            has_sign_in && is_suspicious_sign_in(context, link)
                ? SENTENCE("it asks you to sign in, and links to {1}, which {2} has never used")
            : is_phishing_by_url(context, link)
                ? SENTENCE("a link resembles phishing, and leads to {1}, which {2} has never used")
                : nullptr;
        if (template && !assess_is_usual_link(context, link))
            assess_add_reason(
                context, HISTORY_REASON_LINK, template,
                SENTENCE_ARGS(assess_get_string(context, link->host), context->correspondent));
    }
}
