/* Signals of a sender who imitates a correspondent: a similar domain, or a known name. */
#include "history/assess/assess_context.h"
#include "history/assess/firm_name.h"
#include "history/assess/known_name.h"

constexpr FactHostFlags EXEMPT_FLAGS =
    FACT_HOST_POPULAR | FACT_HOST_FREEMAIL | FACT_HOST_OWN | FACT_HOST_TRACKER | FACT_HOST_OCR;

/* `site` is the registrable domain of `host`, or `host` itself on a shared service. */
static Lookalike find_lookalike(HistoryView view, const char *host, const char *site,
                                FactHostFlags flags)
{
    if (!*site || flags & EXEMPT_FLAGS || assess_is_protected_domain(site, &view))
        return (Lookalike){};
    Lookalike lookalike =
        lookalike_find(history_get_lookalikes(view), host, site, assess_is_protected_domain, &view);
    /* The list of the top million has false positives, which are likelier than a listed homoglyph.
     */
    bool is_listed =
        flags & FACT_HOST_LISTED && !(lookalike.kind == LOOKALIKE_HOMOGLYPH && lookalike.is_strong);
    /* A much-visited site has its own purpose, and a firm's page at a host has the firm's name. */
    if (lookalike.kind && (flags & FACT_HOST_SHARED || is_listed)) {
        lookalike.kind = flags & FACT_HOST_SHARED ? LOOKALIKE_SUBDOMAIN : LOOKALIKE_OTHER_WORD;
        lookalike.is_strong = false;
    }
    return lookalike;
}

static Lookalike find_mailbox_lookalike(HistoryView view, const MessageFacts *facts,
                                        const FactMailbox *mailbox)
{
    const char *host = message_facts_get_string(facts, mailbox->host);
    return find_lookalike(
        view, host,
        mailbox->flags & FACT_HOST_SHARED ? host : message_facts_get_string(facts, mailbox->domain),
        mailbox->flags);
}

bool history_is_impersonation(HistoryView view, const MessageFacts *facts,
                              const FactMailbox *mailbox)
{
    if (history_get_correspondent(view, message_facts_get_correspondent(facts, mailbox)) &
        HISTORY_ESTABLISHED)
        return false;
    KnownName name = known_name_find(view, facts, mailbox);
    return known_name_is_borrowed(mailbox, &name) ||
           find_mailbox_lookalike(view, facts, mailbox).is_strong;
}

/*
 * Two edits count only for a sender that does not sign with its own domain's name. The search for
 * them is slow, so it needs a signature to guide it or a message that could redirect a payment.
 */
static Lookalike find_sender_lookalike(const AssessContext *context)
{
    const FactMailbox *from = &context->facts->from;
    Lookalike lookalike = find_mailbox_lookalike(context->view, context->facts, from);
    bool has_payment_risk =
        context->gives_account || assess_has_flag(context, MONEY_REQUESTS) ||
        (!assess_has_flag(context, FACT_BULK | FACT_DISCUSSION_LIST) &&
         (context->replies_to_site || assess_has_flag(context, FACT_CONCERNS_INVOICE)));
    if (lookalike.kind || assess_has_flag(context, FACT_SPELLS_DOMAIN) ||
        from->flags & (EXEMPT_FLAGS | FACT_HOST_LISTED | FACT_HOST_SHARED | FACT_HOST_RELAY))
        return lookalike;
    lookalike = firm_name_find_misspelled(context);
    if (lookalike.kind || !has_payment_risk)
        return lookalike;
    return lookalike_find_double_typo(history_get_lookalikes(context->view),
                                      assess_get_string(context, from->domain),
                                      assess_is_protected_domain, &context->view);
}

/* Returns whether the sender signs with the name of the imitated firm instead of its own. */
static bool signs_as_imitated(const AssessContext *context, const Lookalike *lookalike)
{
    return !assess_has_flag(context, FACT_SPELLS_DOMAIN) &&
           firm_name_is_signed(context, lookalike->domain);
}

/* Returns whether the sender's resemblance to a correspondent is more than a coincidence. */
static bool is_imitating_sender(const AssessContext *context)
{
    const Lookalike *lookalike = &context->sender_lookalike;
    const KnownName *name = &context->sender_name;
    /* A hosted service names its customer in a subdomain, and writes in its users' names. */
    bool is_hosted = lookalike->kind == LOOKALIKE_SUBDOMAIN && !lookalike->is_strong;
    if (!lookalike->is_strong &&
        assess_gives_usual_accounts(context, lookalike->domain, RECORD_ACCOUNT))
        return false;
    if ((name->kind && !is_hosted && strcmp(name->domain, lookalike->domain) == 0) ||
        assess_takes_over_thread(context, lookalike->domain) ||
        assess_has_flag(context, UNUSUAL_REQUESTS))
        return true;
    /* A firm with a similar name signs with its own name, and an imitator with the other's. */
    bool has_own_name =
        assess_has_flag(context, FACT_SPELLS_DOMAIN) &&
        (lookalike->kind == LOOKALIKE_TYPO || lookalike->kind >= LOOKALIKE_ADDED_WORD);
    if (has_own_name)
        return lookalike->is_strong && assess_has_flag(context, FACT_ASKS_CREDENTIALS);
    if (is_hosted)
        return context->gives_account;
    return lookalike->is_strong || assess_has_request(context) ||
           signs_as_imitated(context, lookalike);
}

static void check_sender_domain(const AssessContext *context)
{
    const char *real_domain = context->sender_lookalike.domain;
    const char *host = assess_get_string(context, context->facts->from.host);
    if (!context->sender_lookalike.kind || !is_imitating_sender(context))
        return;
    assess_add_reason(
        context, HISTORY_REASON_LOOKALIKE_SENDER,
        strcmp(real_domain, context->view.scope) == 0
            ? SENTENCE("the sender's domain {1} resembles {2}, your own domain")
            : SENTENCE("the sender's domain {1} resembles {2}, a known correspondent"),
        SENTENCE_ARGS(host, real_domain));
    if (context->replies_to_site && !assess_is_thread_with(context, context->correspondent))
        assess_add_reason(context, HISTORY_REASON_THREAD,
                          "it replies to your mail, but comes from {1} instead of {2}",
                          SENTENCE_ARGS(host, real_domain));
}

static void check_reply_domains(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    for (const FactMailbox *reply = facts->reply_to;
         reply < facts->reply_to + facts->reply_to_count; reply++) {
        if (!assess_is_third_party(context, reply))
            continue;
        Lookalike lookalike = find_mailbox_lookalike(context->view, facts, reply);
        bool is_sender_imitated = lookalike.kind && lookalike.kind < LOOKALIKE_ADDED_WORD &&
                                  strcmp(lookalike.domain, context->correspondent) == 0;
        /* An established sender's help desk may weakly resemble another correspondent. */
        bool may_be_coincidence = context->state & HISTORY_ESTABLISHED &&
                                  lookalike.kind == LOOKALIKE_OTHER_WORD &&
                                  strcmp(lookalike.domain, context->correspondent) != 0;
        if (lookalike.is_strong || is_sender_imitated ||
            (lookalike.kind && !may_be_coincidence &&
             (assess_has_request(context) || assess_has_flag(context, FACT_MENTIONS_MONEY) ||
              signs_as_imitated(context, &lookalike))))
            assess_add_reason(
                context, HISTORY_REASON_LOOKALIKE_REPLY_TO,
                "replies go to {1}, which resembles the known domain {2}",
                SENTENCE_ARGS(assess_get_string(context, reply->host), lookalike.domain));
    }
}

static bool is_imitating_link(const AssessContext *context, const Lookalike *lookalike)
{
    bool is_mass_mail = assess_has_flag(context, FACT_BULK | FACT_DISCUSSION_LIST);
    bool has_request = assess_has_request(context);
    switch (lookalike->kind) {
    case LOOKALIKE_HOMOGLYPH:
        return lookalike->is_strong || has_request || !is_mass_mail;
    case LOOKALIKE_TYPO: /* People mistype domains in list posts. */
        return !is_mass_mail || (lookalike->is_strong &&
                                 (has_request || !assess_has_flag(context, FACT_DISCUSSION_LIST)));
    case LOOKALIKE_SUFFIX:
    case LOOKALIKE_ADDED_QUALIFIER:
        /* Outsiders link to the site's other domains, which `own_domains` may not list. */
        if (!lookalike->is_strong && !has_request &&
            strcmp(lookalike->domain, context->view.scope) == 0)
            return false;
        return !is_mass_mail || (lookalike->is_strong &&
                                 assess_has_flag(context, MONEY_REQUESTS | FACT_ASKS_CREDENTIALS));
    default: /* A firm links to its other brands, and to its pages at the services that it uses. */
        if (lookalike->is_strong)
            return has_request || !is_mass_mail;
        if (!(context->state & HISTORY_ESTABLISHED) && lookalike->kind != LOOKALIKE_SUBDOMAIN &&
            signs_as_imitated(context, lookalike))
            return true;
        return assess_has_flag(context, FACT_ASKS_CREDENTIALS) && !is_mass_mail &&
               (strcmp(lookalike->domain, context->correspondent) != 0 ||
                assess_lacks_authentication(context));
    }
}

static void check_link_domains(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    for (const FactLink *link = facts->links; link < facts->links + facts->link_count; link++) {
        if (link->flags & (FACT_HOST_POPULAR | FACT_HOST_ALLOWED) ||
            assess_is_usual_link(context, link))
            continue;
        const char *host = assess_get_string(context, link->host);
        Lookalike lookalike = find_lookalike(context->view, host,
                                             assess_get_string(context, link->site), link->flags);
        if (lookalike.kind && is_imitating_link(context, &lookalike)) {
            assess_add_reason(context, HISTORY_REASON_LOOKALIKE_LINK,
                              "a link leads to {1}, which resembles the known domain {2}",
                              SENTENCE_ARGS(host, lookalike.domain));
            return;
        }
    }
}

void impersonation_signals_check(AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    bool is_established = context->state & HISTORY_ESTABLISHED;
    if (!is_established)
        context->sender_lookalike = find_sender_lookalike(context);
    context->sender_name = known_name_find(context->view, facts, &facts->from);
    bool is_name_borrowed = known_name_is_borrowed(&facts->from, &context->sender_name);
    if (!is_established && !context->sender_name.kind && !context->sender_lookalike.kind &&
        !(facts->from.flags & FACT_HOST_OWN) &&
        (context->gives_account ||
         assess_has_flag(context, MONEY_REQUESTS | FACT_CONCERNS_INVOICE)))
        context->sender_name = firm_name_find(context);
    check_sender_domain(context);
    check_reply_domains(context);
    check_link_domains(context);
    known_name_check(context);
    /* A firm's name may be at its own second domain, but not with another account. */
    bool is_firm_name_borrowed =
        context->sender_name.kind == NAME_OF_FIRM && context->gives_account &&
        assess_has_reason(context, HISTORY_REASON_NAME) &&
        history_get_correspondent(context->view, context->sender_name.domain) & HISTORY_HAS_ACCOUNT;
    context->assessment->resembles_correspondent =
        assess_has_reason(context, HISTORY_REASON_LOOKALIKE_SENDER) || is_firm_name_borrowed ||
        (!is_established && (context->sender_lookalike.is_strong || is_name_borrowed));
}
