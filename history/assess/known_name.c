/* The signal of a known name at a new address. */
#include "history/assess/known_name.h"

#include "features/text/normalise.h"
#include "features/url/url.h"
#include "history/assess/firm_name.h"

constexpr size_t MIN_SHARED_WORD_LENGTH = 4;

KnownName known_name_find(HistoryView view, const MessageFacts *facts, const FactMailbox *mailbox)
{
    const char *key = message_facts_get_string(facts, mailbox->name_key);
    const char *domain = message_facts_get_string(facts, mailbox->domain);
    KnownName name = {};
    if (!*key || mailbox->flags & FACT_HOST_OWN || strcmp(domain, view.scope) == 0)
        return name;
    if (history_is_colleague_name(view, key)) {
        name.kind = NAME_OF_COLLEAGUE;
        g_strlcpy(name.domain, view.scope, sizeof name.domain);
    } else if (history_find_contact_name(view, key, name.domain) &&
               (mailbox->flags & (FACT_HOST_SHARED | FACT_HOST_RELAY) ||
                strcmp(name.domain, domain) != 0)) {
        name.kind = NAME_OF_CONTACT;
    }
    FactString sender =
        mailbox->flags & FACT_HOST_RELAY ? mailbox->correspondent : mailbox->address;
    if (name.kind && history_get_correspondent(view, message_facts_get_string(facts, sender)) &
                         HISTORY_ESTABLISHED)
        name.kind = NAME_UNKNOWN;
    return name;
}

/* A program that writes in the names of many users imitates none of them. */
bool known_name_is_borrowed(const FactMailbox *mailbox, const KnownName *name)
{
    return name->kind && !(mailbox->flags & FACT_HOST_NO_REPLY);
}

/* Returns the first word of `domain` that is no trade or qualifier, which may be empty. */
static Bytes find_distinctive_word(const char *domain)
{
    Bytes rest = {domain, strcspn(domain, ".")};
    while (rest.size) {
        Bytes word = bytes_split(&rest, '-');
        if (domain_label_classify_word(word) == LABEL_WORD_DISTINCTIVE)
            return word;
    }
    return (Bytes){domain, 0};
}

/* Returns whether the From address has a word of the domain at which its name is known. */
static bool borrows_domain_word(const AssessContext *context)
{
    const FactMailbox *from = &context->facts->from;
    const char *domain = context->sender_name.domain;
    const char *address = assess_get_string(context, from->address);
    Bytes word = find_distinctive_word(domain);
    /* A family firm's domain has a surname, which its people's private addresses have too. */
    g_autofree char *name = normalise_to_ascii(assess_get_string(context, from->name));
    bool is_surname =
        from->flags & FACT_HOST_FREEMAIL && memmem(name, strlen(name), word.data, word.size);
    return word.size >= MIN_SHARED_WORD_LENGTH && !is_surname &&
           !host_is_within(assess_get_string(context, from->host), domain) &&
           memmem(address, strlen(address), word.data, word.size);
}

/* Returns whether the sender is a program that does not receive the replies to the message. */
static bool is_notice(const AssessContext *context)
{
    const MessageFacts *facts = context->facts;
    bool replies_reach_site =
        facts->reply_to_count == 1 && facts->reply_to[0].flags & FACT_HOST_OWN;
    return (facts->from.flags & FACT_HOST_NO_REPLY ||
            (replies_reach_site && assess_has_flag(context, FACT_NAME_VIA_SERVICE))) &&
           !context->has_third_party_reply_to && !assess_lacks_authentication(context);
}

/* People change employers and write from home, so a known name needs a second sign. */
static bool is_imitating_name(const AssessContext *context)
{
    bool is_freemail = context->facts->from.flags & FACT_HOST_FREEMAIL;
    bool is_colleague = context->sender_name.kind == NAME_OF_COLLEAGUE;
    bool is_signed = assess_has_flag(context, FACT_SPELLS_DOMAIN | FACT_NAMES_SENDER);
    if (assess_has_reason(context, HISTORY_REASON_LOOKALIKE_SENDER) ||
        assess_has_flag(context, FACT_ANNOUNCES_BANK_CHANGE | FACT_ASKS_GIFT_CARDS))
        return !assess_is_service(context) || context->has_third_party_reply_to;
    if (assess_gives_usual_accounts(context, context->sender_name.domain, RECORD_ACCOUNT))
        return false;
    if (context->facts->from.flags & FACT_HOST_RELAY)
        return context->has_third_party_reply_to &&
               (context->gives_account || assess_has_flag(context, FACT_CONCERNS_INVOICE));
    if (assess_is_service(context))
        return false;
    if (is_notice(context))
        return context->gives_account || (assess_has_flag(context, FACT_ASKS_CREDENTIALS) &&
                                          assess_has_malicious_link(context));
    if (assess_has_flag(context, FACT_DISCUSSION_LIST))
        return context->gives_account || assess_has_flag(context, FACT_ASKS_PAYMENT);
    if (assess_has_flag(context, FACT_SECRET))
        return true;
    /* A namesake at a correspondent, or at a firm that signs with its own name, is ordinary. */
    if (context->state & HISTORY_ESTABLISHED ||
        (is_signed && !is_colleague && !borrows_domain_word(context) &&
         !assess_lacks_authentication(context)))
        return false;
    if (assess_has_request(context) || assess_find_access_link(context) ||
        assess_has_flag(context, FACT_MENTIONS_MONEY | FACT_CONFIDENTIAL) ||
        (is_colleague && assess_has_flag(context, FACT_ASKS_ERRAND)))
        return true;
    if (assess_has_flag(context, FACT_NAME_VIA_SERVICE | FACT_AUTO_REPLY))
        return false;
    /* A note from a private mailbox rarely has the employer's signature and asks for something. */
    if ((!is_freemail || assess_has_flag(context, FACT_ASKS_ACTION)) && !is_signed &&
        firm_name_is_signed(context, context->sender_name.domain))
        return true;
    /* A contact may answer from a private mailbox, but not from a firm that is a stranger. */
    if (!is_freemail && assess_takes_over_thread(context, context->sender_name.domain))
        return true;
    /* A colleague writes from a private mailbox, but not from a firm that the text does not name.
     */
    if (is_colleague && !is_signed &&
        !(context->facts->from.flags & (FACT_HOST_SHARED | FACT_HOST_LISTED)) &&
        !assess_has_flag(context, FACT_REPLY_SUBJECT | FACT_BULK) && !context->facts->link_count)
        return true;
    return (assess_has_flag(context, FACT_URGENT) && (is_freemail || is_colleague)) ||
           assess_has_flag(context, FACT_RISKY_ATTACHMENT) ||
           context->authentication == AUTH_FAIL ||
           (context->has_third_party_reply_to && !context->facts->reference_count) ||
           assess_has_malicious_link(context) || (is_freemail && borrows_domain_word(context));
}

void known_name_check(const AssessContext *context)
{
    const FactMailbox *from = &context->facts->from;
    const KnownName *name = &context->sender_name;
    static const char *const templates[] = {
        [NAME_OF_CONTACT] =
            SENTENCE("\"{1}\" is the name of a contact at {2}, but {3} is a new address"),
        [NAME_OF_COLLEAGUE] =
            SENTENCE("\"{1}\" is the name of a colleague at {2}, but {3} is a new address"),
        [NAME_OF_FIRM] =
            SENTENCE("\"{1}\" is the name of the firm at {2}, but {3} is a new address"),
    };
    if (!name->kind || !is_imitating_name(context))
        return;
    const char *address = assess_get_string(context, from->address);
    if (name->is_in_signature)
        assess_add_reason(context, HISTORY_REASON_NAME,
                          "it is signed with the name of the firm at {1}, but {2} is a new address",
                          SENTENCE_ARGS(name->domain, address));
    else
        assess_add_reason(
            context, HISTORY_REASON_NAME, templates[name->kind],
            SENTENCE_ARGS(assess_get_string(context, from->name), name->domain, address));
}
