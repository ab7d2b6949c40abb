/* Signals of a stranger who asks for credentials or for money. */
#include "history/assess/assess_context.h"

/* A message that links to this many sites is a newsletter, in which one link may look malicious. */
constexpr guint MIN_NEWSLETTER_SITE_COUNT = 4;

/* Returns whether the sender signs with the name of its own domain, and nothing contradicts it. */
static bool is_accountable(const AssessContext *context)
{
    return assess_has_flag(context, FACT_SPELLS_DOMAIN | FACT_NAMES_SENDER) &&
           context->authentication != AUTH_FAIL && !assess_has_flag(context, FACT_CLAIMS_BRAND);
}

/* A portal's invitations and password resets come from a program, not from a person. */
static bool is_unsolicited_personal_message(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    return facts->from.name_key && !(facts->from.flags & FACT_HOST_NO_REPLY) &&
           !facts->reference_count && !assess_has_flag(context, FACT_CONCERNS_INVOICE);
}

/*
 * A mention of signing in counts as a request beside a person's link to a sign-in page, or a link
 * that no known party answers for.
 */
static bool mentions_credentials(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    if (assess_has_flag(context, FACT_ASKS_CREDENTIALS) ||
        (is_unsolicited_personal_message(context) &&
         assess_has_flag(context, FACT_LINKS_TO_SIGN_IN)))
        return true;
    return !facts->reference_count && (assess_find_access_link(context) ||
                                       (assess_has_flag(context, FACT_MENTIONS_ACCESS) &&
                                        facts->link_count == 1 && !is_accountable(context)));
}

/*
 * Returns whether the message has a means to collect credentials, and more than the invitation to
 * sign in that a new supplier's invoice or a newsletter's footer has.
 */
static bool collects_credentials(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    /* A third party in one of the site's threads was brought in by a correspondent. */
    bool is_signed = is_accountable(context) || context->replies_to_site;
    bool is_coercive = assess_has_flag(context, FACT_THREATENS | FACT_CLAIMS_BRAND) ||
                       context->authentication == AUTH_FAIL;
    if (!is_coercive && (facts->link_count >= MIN_NEWSLETTER_SITE_COUNT ||
                         (is_signed && assess_has_flag(context, FACT_CONCERNS_INVOICE))))
        return false;
    if (assess_has_flag(context, FACT_ASKS_DISCLOSURE) && !facts->reference_count &&
        !(facts->from.flags & FACT_HOST_NO_REPLY))
        return true;
    bool is_elevated = context->excess_log_odds > ELEVATED_LOG_ODDS;
    bool is_anonymous = !is_signed && facts->link_count <= MAX_PHISH_SITE_COUNT;
    /* Anyone can sign with a domain of their own, which does not vouch for another site. */
    bool requests_sign_in_at_unknown_site = assess_has_flag(context, FACT_ASKS_CREDENTIALS) &&
                                            !facts->reference_count &&
                                            assess_find_access_link(context);
    bool is_personal_request = is_unsolicited_personal_message(context) &&
                               (assess_has_flag(context, FACT_LINKS_TO_SIGN_IN) ||
                                (assess_has_flag(context, FACT_ASKS_CREDENTIALS) &&
                                 assess_has_flag(context, FACT_MENTIONS_ACCESS) &&
                                 !assess_has_flag(context, FACT_MENTIONS_MONEY)));
    bool has_second_sign =
        is_coercive || is_personal_request ||
        (is_signed ? is_elevated && assess_has_flag(context, FACT_URGENT)
                   : is_anonymous &&
                         !assess_has_flag(context, FACT_CONCERNS_INVOICE | FACT_MENTIONS_MONEY));
    for (const FactLink *link = facts->links; link < facts->links + facts->link_count; link++) {
        bool is_reputable = link->flags & (FACT_HOST_OWN | FACT_HOST_TRACKER) ||
                            (link->flags & (FACT_HOST_POPULAR | FACT_HOST_LISTED) &&
                             !(link->flags & FACT_HOST_USER_CONTENT));
        bool is_suspicious = link->flags & (FACT_HOST_USER_CONTENT | FACT_HOST_IMPERSONATES) ||
                             (assess_is_usual_link(context, link)
                                  ? is_elevated && link->flags & FACT_HOST_MALICIOUS
                                  : is_anonymous || requests_sign_in_at_unknown_site ||
                                        link->flags & FACT_HOST_MALICIOUS);
        if (!is_reputable && (has_second_sign || is_suspicious))
            return true;
    }
    return assess_has_flag(context, FACT_RISKY_ATTACHMENT | FACT_LINKS_OMITTED) ||
           (!facts->link_count && is_coercive);
}

/* Returns the sentence template for the second sign beside a request for payment, or nullptr. */
static const char *find_payment_sign(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    bool is_freemail = facts->from.flags & FACT_HOST_FREEMAIL;
    bool is_demand = context->gives_account || assess_has_flag(context, FACT_ASKS_PAYMENT);
    if ((is_demand && assess_has_flag(context, FACT_SECRET)) ||
        (assess_has_flag(context, FACT_CONFIDENTIAL) &&
         (context->gives_account || (is_demand && assess_has_flag(context, FACT_URGENT)))))
        return SENTENCE("{1} is a new sender, and asks for a payment in confidence");
    /* A supplier may send a stern reminder or a new contact before it is established. */
    bool has_usual_accounts = assess_gives_usual_accounts(
        context, context->correspondent,
        context->authentication == AUTH_PASS ? RECORD_ACCOUNT : RECORD_UNVERIFIED_ACCOUNT);
    if (context->gives_account && !has_usual_accounts &&
        assess_has_flag(context, FACT_MENTIONS_OTHER_ACCOUNT))
        return SENTENCE("{1} is a new sender, and asks for a payment to a changed account");
    if (context->authentication == AUTH_FAIL)
        return SENTENCE(
            "{1} is a new sender, and asks for a payment in a message that fails authentication");
    for (guint i = 0; i < facts->reply_to_count; i++)
        if (assess_is_third_party(context, &facts->reply_to[i]) && !assess_is_service(context) &&
            (facts->reply_to[i].flags & FACT_HOST_FREEMAIL ||
             (context->gives_account && !is_accountable(context) &&
              !(facts->from.flags & FACT_HOST_RELAY))))
            return SENTENCE("{1} is a new sender, and asks for a payment with replies going to "
                            "another address");
    if (is_demand && assess_has_flag(context, FACT_URGENT | FACT_THREATENS) &&
        !has_usual_accounts && !assess_is_service(context) &&
        (context->gives_account || is_freemail ||
         (!is_accountable(context) &&
          (!facts->link_count || assess_has_flag(context, FACT_CONCERNS_INVOICE)))))
        return SENTENCE("{1} is a new sender, and asks for a payment urgently");
    if (assess_has_flag(context, FACT_REPLY_SUBJECT) && !facts->reference_count &&
        context->gives_account && !is_accountable(context))
        return SENTENCE("{1} is a new sender, and asks for a payment in a reply to no message");
    return nullptr;
}

void first_contact_signals_check(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    /* One harmless message makes a sender known, so it takes more to stop being a stranger. */
    bool is_stranger = !(context->state & HISTORY_ESTABLISHED) && facts->from.address &&
                       !(facts->from.flags & FACT_HOST_OWN);
    if (!is_stranger || context->assessment->reason_count ||
        !(assess_has_request(context) || assess_has_flag(context, FACT_MENTIONS_ACCESS)) ||
        !history_is_mature(context->view))
        return;
    const char *sender = context->correspondent;
    bool is_solicited = context->state & HISTORY_WRITTEN_TO;
    /* Phishing copies the footer of a newsletter, but a newsletter does not threaten its readers.
     */
    bool is_mass_mail = assess_has_flag(context, FACT_BULK | FACT_DISCUSSION_LIST | FACT_BOUNCE) ||
                        (assess_has_flag(context, FACT_OFFERS_UNSUBSCRIBE) &&
                         !assess_has_flag(context, FACT_THREATENS | FACT_CLAIMS_BRAND));
    if (assess_has_flag(context, FACT_ANNOUNCES_BANK_CHANGE) &&
        (context->gives_account || (!is_mass_mail && !assess_is_service(context))))
        assess_add_reason(context, HISTORY_REASON_FIRST_CONTACT,
                          "{1} is a new sender, and announces a change of bank account",
                          SENTENCE_ARGS(sender));
    /* An appeal for donations gives an account too, but has no invoice. */
    if (is_solicited ||
        (is_mass_mail && !(context->gives_account &&
                           assess_has_flag(context, FACT_ASKS_PAYMENT | FACT_CONCERNS_INVOICE))))
        return;
    if (assess_has_flag(context, FACT_ASKS_GIFT_CARDS) && !assess_is_service(context))
        assess_add_reason(context, HISTORY_REASON_FIRST_CONTACT,
                          "{1} is a new sender, and asks for gift cards", SENTENCE_ARGS(sender));
    if (!assess_is_service(context) && mentions_credentials(context) &&
        collects_credentials(context))
        assess_add_reason(context, HISTORY_REASON_FIRST_CONTACT,
                          "{1} is a new sender, and asks for credentials", SENTENCE_ARGS(sender));
    /* A third party that joins one of the site's threads quotes its invoices and reminders. */
    bool has_suspicious_headers =
        context->authentication == AUTH_FAIL || context->has_third_party_reply_to;
    if (context->replies_to_site && !has_suspicious_headers &&
        !assess_has_account_without(context, FACT_ACCOUNT_QUOTED))
        return;
    const char *sign = context->gives_account ||
                               assess_has_flag(context, FACT_ASKS_PAYMENT | FACT_CONCERNS_INVOICE)
                           ? find_payment_sign(context)
                           : nullptr;
    if (sign)
        assess_add_reason(context, HISTORY_REASON_FIRST_CONTACT, sign, SENTENCE_ARGS(sender));
}
