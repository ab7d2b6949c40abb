/*
 * The credit for ordinary mail that the model overrates, from any sender. It applies only if the
 * history has found no sign of fraud.
 */
#include "history/assess/assess_context.h"

/* Log odds. */
constexpr double INVOICE_CREDIT = 2;
constexpr double NOTE_CREDIT = 1; /* About the model's weight of a freemail sender. */

constexpr FactFlags UNUSUAL_CONTENT_FLAGS =
    CREDIT_DISQUALIFYING_FLAGS | UNUSUAL_REQUESTS | FACT_FORCED_SUSPECT | FACT_ASKS_CREDENTIALS |
    FACT_MENTIONS_ACCESS | FACT_ASKS_CALLBACK | FACT_FREEMAIL_CONTACT | FACT_CLAIMS_BRAND |
    FACT_URGENT | FACT_THREATENS | FACT_CONFIDENTIAL | FACT_MENTIONS_OTHER_ACCOUNT;

static bool is_ordinary_message(const AssessContext *context)
{
    const FactMailbox *from = &context->facts->from;
    bool is_sender_plausible =
        from->address && !(from->flags & (FACT_HOST_OWN | FACT_HOST_IMPERSONATES)) &&
        context->authentication != AUTH_FAIL && !(context->state & HISTORY_REPORTED) &&
        !context->has_third_party_reply_to && !context->sender_lookalike.kind;
    /* An immature history has not looked for the second signs of a first contact. */
    return is_sender_plausible && !assess_has_flag(context, UNUSUAL_CONTENT_FLAGS) &&
           history_is_mature(context->view);
}

/* A supplier links to its own site, to well-known ones, and to at most one payment portal. */
static bool has_invoice_links(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    guint portal_count = 0;
    for (const FactLink *link = facts->links; link < facts->links + facts->link_count; link++) {
        if (link->flags &
            (FACT_HOST_USER_CONTENT | FACT_HOST_IMPERSONATES | FACT_HOST_MALICIOUS_NON_PORTAL))
            return false;
        portal_count += !(link->flags & FACT_HOST_POPULAR) && !assess_is_usual_link(context, link);
    }
    return portal_count <= 1;
}

/*
 * The model has seen few real invoices, and much phishing that mentions one. Such phishing rarely
 * gives a bank account, since it requests a password or a call, and fraud that gives one has been
 * checked for a second sign.
 */
static bool is_ordinary_invoice(const AssessContext *context)
{
    return context->gives_account &&
           assess_has_flag(context, FACT_CONCERNS_INVOICE | FACT_ASKS_PAYMENT) &&
           is_ordinary_message(context) && has_invoice_links(context);
}

/*
 * In the model's corpora, a short text from freemail is mostly fraud. At a site it is mostly a
 * customer's enquiry or an application, unless it has a known name, a link or a request.
 */
static bool is_ordinary_note(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    return facts->from.flags & FACT_HOST_FREEMAIL && !facts->link_count &&
           !context->sender_name.kind && !assess_lacks_authentication(context) &&
           !assess_has_request(context) &&
           !assess_has_flag(context, FACT_ASKS_ERRAND | FACT_ASKS_ACTION | FACT_MENTIONS_MONEY) &&
           is_ordinary_message(context);
}

ContentCredit content_credit_compute(const AssessContext *context)
{
    if (is_ordinary_invoice(context))
        return (ContentCredit){INVOICE_CREDIT, HISTORY_REASON_ORDINARY_INVOICE};
    if (is_ordinary_note(context))
        return (ContentCredit){NOTE_CREDIT, HISTORY_REASON_ORDINARY_NOTE};
    return (ContentCredit){};
}
