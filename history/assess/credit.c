/*
 * The credit for an established sender whose message is as usual. A stolen account is established
 * and authenticated too, so its credit depends on what the message has in common with earlier ones.
 */
#include "history/assess/assess_context.h"

#include "features/reputation/brand.h"

/* Log odds. The model's highest scores of ham are about FULL_CREDIT above the suspect threshold. */
constexpr double FULL_CREDIT = 10;
constexpr double PARTIAL_CREDIT = 3;
constexpr double MINIMAL_CREDIT = 0.5;

typedef struct {
    bool
        has_own_site; /* A link leads to the sender's domain, or to a usual site that is its own. */
    bool has_tracker; /* A usual click tracker. */
    bool has_shared_site;    /* A usual host whose content may be anyone's. */
    bool has_reputable_site; /* A usual site that is well known. */
    bool has_new_site;       /* A site that is neither usual nor well known. */
    bool has_new_malicious_site;
} LinkProfile;

/* Returns whether `link` leads to the site's own subdomain at a service, as lanwick-my.* does. */
static bool is_own_tenant(const AssessContext *context, const FactLink *link)
{
    const char *site = assess_get_string(context, link->site);
    size_t length = strcspn(context->view.scope, ".");
    return strncmp(site, context->view.scope, length) == 0 &&
           (site[length] == '.' || site[length] == '-');
}

static LinkProfile profile_links(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    LinkProfile profile = {};
    for (const FactLink *link = facts->links; link < facts->links + facts->link_count; link++) {
        bool is_opaque = link->flags & (FACT_HOST_TRACKER | FACT_HOST_USER_CONTENT);
        bool is_reputable = link->flags & (FACT_HOST_POPULAR | FACT_HOST_OWN) && !is_opaque;
        bool is_own = strcmp(assess_get_string(context, link->site), context->correspondent) == 0;
        if (is_reputable && !is_own) {
            profile.has_reputable_site =
                profile.has_reputable_site || assess_is_usual_link(context, link);
        } else if (assess_is_usual_link(context, link)) {
            bool is_tenant = is_opaque && is_own_tenant(context, link);
            profile.has_tracker |= (link->flags & FACT_HOST_TRACKER) != 0;
            profile.has_shared_site |= link->flags & FACT_HOST_USER_CONTENT && !is_tenant;
            profile.has_own_site |= !is_opaque || is_tenant;
        } else {
            profile.has_new_site = true;
            profile.has_new_malicious_site |=
                link->flags & FACT_HOST_IMPERSONATES ||
                (link->flags & FACT_HOST_MALICIOUS && !(link->flags & FACT_HOST_LISTED));
        }
    }
    return profile;
}

/* Returns whether the display name is the organisation's, unlike that of a user's mailbox. */
static bool writes_as_organisation(const AssessContext *context)
{
    const FactMailbox *from = &context->facts->from;
    const char *name = assess_get_string(context, from->name);
    return brand_name_matches_domain(name, assess_get_string(context, from->domain)) ||
           (!from->name_key &&
            brand_name_matches_domain(name, assess_get_string(context, from->address)));
}

static bool is_supplier(const AssessContext *context)
{
    return context->state & HISTORY_HAS_ACCOUNT ||
           history_has_detail(context->view, context->correspondent, RECORD_ACCOUNTLESS_INVOICE,
                              "");
}

/* Returns the credit of a message that has no usual link or account. */
static double compute_text_credit(const AssessContext *context)
{
    bool names_sender = assess_has_flag(context, FACT_NAMES_SENDER | FACT_SPELLS_DOMAIN);
    bool is_invoice = assess_has_flag(context, FACT_CONCERNS_INVOICE);
    if (assess_has_flag(context, FACT_FREEMAIL_CONTACT | FACT_ASKS_CALLBACK))
        return 0;
    if (is_invoice && names_sender)
        return FULL_CREDIT;
    /* A reminder may cite only a number or an amount. */
    bool is_reminder =
        assess_has_flag(context, FACT_ASKS_PAYMENT) ||
        (assess_has_flag(context, FACT_THREATENS) && assess_has_flag(context, FACT_MENTIONS_MONEY));
    /* Fraud without a link needs a reply, which a no-reply address cannot receive. */
    if (is_invoice || (is_reminder && is_supplier(context)) ||
        context->facts->from.flags & FACT_HOST_NO_REPLY)
        return PARTIAL_CREDIT;
    /* Such fraud also mentions money, as only a well-known service's own receipts do. */
    if (assess_is_service(context) && !assess_has_request(context) &&
        (!assess_has_flag(context, FACT_MENTIONS_MONEY | FACT_URGENT) ||
         writes_as_organisation(context)))
        return PARTIAL_CREDIT;
    /* A signature earns no more, because the thief of an account can copy it. */
    return MINIMAL_CREDIT;
}

/*
 * Anyone can forge a supplier that never authenticates. Its invoice still gets some credit if a
 * forger would gain nothing, because every account, link and reply leads to the supplier.
 */
static double compute_unauthenticated_credit(const AssessContext *context, LinkProfile links,
                                             bool has_usual_account)
{
    bool is_plausible =
        context->authentication != AUTH_FAIL &&
        (context->state & (HISTORY_WRITTEN_TO | HISTORY_AUTHENTICATED)) == HISTORY_WRITTEN_TO;
    bool is_invoice = has_usual_account ||
                      (links.has_own_site &&
                       assess_has_flag(context, FACT_CONCERNS_INVOICE | FACT_MENTIONS_MONEY));
    bool has_other_target = links.has_new_site || links.has_shared_site || links.has_tracker ||
                            assess_has_flag(context, UNUSUAL_REQUESTS | FACT_FREEMAIL_CONTACT |
                                                         FACT_ASKS_CALLBACK | FACT_CLAIMS_BRAND);
    return is_plausible && is_invoice && !has_other_target ? PARTIAL_CREDIT : 0;
}

double credit_compute(const AssessContext *context)
{
    bool has_usual_account = false;
    if ((context->state & (HISTORY_ESTABLISHED | HISTORY_REPORTED)) != HISTORY_ESTABLISHED ||
        assess_has_flag(context, CREDIT_DISQUALIFYING_FLAGS) || context->has_third_party_reply_to ||
        !assess_are_accounts_usual(context, context->correspondent, RECORD_ACCOUNT,
                                   &has_usual_account))
        return 0;
    LinkProfile links = profile_links(context);
    if (context->authentication != AUTH_PASS)
        return compute_unauthenticated_credit(context, links, has_usual_account);
    /* These cannot serve a fraud, whereas the thief of an account can copy its signature. */
    bool has_usual_target = links.has_own_site || has_usual_account;
    bool names_sender = assess_has_flag(context, FACT_NAMES_SENDER);
    bool is_mailing = links.has_tracker && names_sender;
    bool is_bulk = assess_has_flag(context, FACT_BULK);
    bool is_automated = is_bulk || context->facts->from.flags & FACT_HOST_NO_REPLY;
    if (links.has_new_malicious_site ||
        (!has_usual_account && assess_has_flag(context, FACT_ANNOUNCES_BANK_CHANGE)) ||
        (!has_usual_target && assess_has_flag(context, FACT_CLAIMS_BRAND | FACT_SECRET)))
        return 0;
    bool is_plain_invoice =
        !links.has_tracker && !links.has_shared_site &&
        (has_usual_account || (names_sender && assess_has_flag(context, FACT_CONCERNS_INVOICE)));
    bool is_supplier_payment_request = assess_has_flag(context, FACT_ASKS_PAYMENT) &&
                                       !assess_has_flag(context, FACT_ASKS_DISCLOSURE) &&
                                       is_supplier(context);
    /* Credentials are collected through a link, an attachment, a reply or a call. */
    bool lacks_response_channel =
        (context->facts->from.flags & FACT_HOST_NO_REPLY || is_supplier_payment_request) &&
        !links.has_tracker && !links.has_shared_site &&
        !assess_has_flag(context, FACT_HAS_ATTACHMENT | FACT_FREEMAIL_CONTACT | FACT_ASKS_CALLBACK);
    /* A newsletter's footer invites its readers to sign in, but does not threaten them. */
    if (assess_has_flag(context, FACT_ASKS_CREDENTIALS) &&
        (links.has_new_site || !(links.has_own_site || is_plain_invoice || lacks_response_channel)))
        return is_bulk && (links.has_own_site || is_mailing) &&
                       !assess_has_flag(context, FACT_THREATENS)
                   ? PARTIAL_CREDIT
                   : 0;
    /* A password request needs no link, so a usual link in the signature earns no credit. */
    if (assess_has_flag(context, FACT_ASKS_DISCLOSURE) && !is_automated)
        return 0;
    /*
     * Every issue of a newsletter links to sites that are new. In a person's note with one other
     * link, the usual one is in the signature, which mail from a compromised account also has.
     */
    if (links.has_new_site) {
        bool has_one_target = !is_automated && !has_usual_account &&
                              context->facts->link_count <= MAX_PHISH_SITE_COUNT &&
                              !assess_has_flag(context, FACT_CONCERNS_INVOICE);
        return (has_usual_target || is_mailing) && !has_one_target ? PARTIAL_CREDIT : 0;
    }
    if (has_usual_target || is_mailing)
        return FULL_CREDIT;
    if (links.has_shared_site)
        return 0;
    return links.has_tracker || links.has_reputable_site ? PARTIAL_CREDIT
                                                         : compute_text_credit(context);
}
