/* Extracts the MessageFacts of a scored message: its links, accounts and requests. */
#include "features/facts/fact_extractor.h"

#include "features/facts/bank_accounts.h"
#include "features/facts/header_facts.h"
#include "features/facts/own_text.h"
#include "features/intent/intent.h"
#include "features/signals/sender_profile.h"

/* Links may use this much of the strings. The rest is for the Message-IDs and recipients. */
constexpr size_t MAX_LINK_STRINGS_SIZE = 2560;
constexpr size_t MAX_SIGNATURE_SIZE = 280;
/* A link score of 0.9, which correspondence rarely reaches at a public domain. */
constexpr double LIKELY_PHISHING_LOG_ODDS = 2.2;

static const struct {
    IntentFlags intents;
    FactFlags flag;
} intent_flags[] = {
    {INTENT_CREDENTIALS | INTENT_DEVICE_CODE | INTENT_PASSWORD | INTENT_DISCLOSURE,
     FACT_ASKS_CREDENTIALS},
    {INTENT_DISCLOSURE, FACT_ASKS_DISCLOSURE},
    {INTENT_PAYMENT | INTENT_PAYMENT_DEADLINE, FACT_ASKS_PAYMENT},
    {INTENT_BANK_CHANGE, FACT_ANNOUNCES_BANK_CHANGE},
    {INTENT_GIFT_CARDS, FACT_ASKS_GIFT_CARDS},
    {INTENT_INVOICE, FACT_CONCERNS_INVOICE},
    {INTENT_MONEY, FACT_MENTIONS_MONEY},
    {INTENT_OWN_URGENCY | INTENT_PAYMENT_DEADLINE, FACT_URGENT},
    {INTENT_ACCESS, FACT_MENTIONS_ACCESS},
    {INTENT_OTHER_ACCOUNT, FACT_MENTIONS_OTHER_ACCOUNT},
    {INTENT_CONFIDENTIAL, FACT_CONFIDENTIAL},
    {INTENT_UNSUBSCRIBE, FACT_OFFERS_UNSUBSCRIBE},
    {INTENT_ERRAND, FACT_ASKS_ERRAND},
    {INTENT_ACTION, FACT_ASKS_ACTION},
    {INTENT_SECRECY, FACT_SECRET},
    {INTENT_THREAT, FACT_THREATENS},
    {INTENT_CALLBACK, FACT_ASKS_CALLBACK},
};

static const struct {
    Signal signal;
    FactFlags flag;
} signal_flags[] = {
    {SIGNAL_DOMAIN_IN_TEXT, FACT_NAMES_SENDER},
    {SIGNAL_ATTACHED_HTML, FACT_RISKY_ATTACHMENT},
    {SIGNAL_ATTACHED_PROGRAM, FACT_RISKY_ATTACHMENT},
    {SIGNAL_ATTACHED_DISGUISED, FACT_RISKY_ATTACHMENT},
    {SIGNAL_ATTACHED_ENCRYPTED, FACT_RISKY_ATTACHMENT},
    {SIGNAL_CONTACT_FREEMAIL, FACT_FREEMAIL_CONTACT},
    {SIGNAL_BRAND_IN_NAME, FACT_CLAIMS_BRAND},
    {SIGNAL_BRAND_IN_SUBJECT, FACT_CLAIMS_BRAND},
    {SIGNAL_SENDER_IRREGULAR, FACT_EVASIVE},
    {SIGNAL_HEADER_DISGUISED, FACT_EVASIVE},
    {SIGNAL_LINK_TEXT_DISGUISED, FACT_EVASIVE},
    {SIGNAL_FEEDBACK, FACT_CONFIRMED_PHISH},
};

/* A site that the message links to. The strings belong to the message. */
typedef struct {
    const char *host;
    const char *site; /* Points into `host`. */
    FactHostFlags flags;
} LinkSite;

/* Returns whether a word in `text` starts with one of the space-separated `prefixes`. */
static bool has_word_prefix(const char *text, const char *prefixes)
{
    for (const char *cursor = text; *cursor; cursor++) {
        if (cursor > text && g_ascii_isalpha(cursor[-1]))
            continue;
        for (Bytes rest = bytes_from_string(prefixes); rest.size;) {
            Bytes prefix = bytes_split(&rest, ' ');
            if (g_ascii_strncasecmp(cursor, prefix.data, prefix.size) == 0)
                return true;
        }
    }
    return false;
}

/* The URL network rates many small portals as malicious. Their pages are no scripts or archives. */
static bool has_portal_form(const Url *url)
{
    static const char words[] = "pay bill inv factur fatur fattur rechnung";
    Bytes path = {url->path, strcspn(url->path, "?#")};
    const char *dot = memrchr(path.data, '.', path.size);
    return host_has_known_suffix(url->host) &&
           (!dot || bytes_equal(bytes_from_range(dot, bytes_get_end(path)), ".pdf")) &&
           (has_word_prefix(url->host, words) || has_word_prefix(url->path, words));
}

static LinkSite get_link_site(const FactSources *sources, guint index)
{
    const RatedLink *link = &sources->rated->links[index];
    const Url *url = link->link->url;
    FactHostFlags flags = header_facts_get_host_flags(sources->rated, url->host, &link->host);
    if (sources->link_log_odds[index] > 0 && !(flags & FACT_HOST_OWN))
        flags |= FACT_HOST_MALICIOUS | (has_portal_form(url) ? 0 : FACT_HOST_MALICIOUS_NON_PORTAL);
    if (link->link->source == LINK_OCR)
        flags |= FACT_HOST_OCR;
    else if (flags & FACT_HOST_MALICIOUS_NON_PORTAL &&
             sources->link_log_odds[index] > LIKELY_PHISHING_LOG_ODDS &&
             host_has_known_suffix(url->host))
        flags |= FACT_HOST_LIKELY_PHISHING;
    return (LinkSite){url->host, flags & FACT_HOST_SHARED ? url->host : url->registrable_domain,
                      flags};
}

static bool is_reputable(FactHostFlags flags)
{
    return flags & (FACT_HOST_POPULAR | FACT_HOST_OWN | FACT_HOST_ALLOWED) &&
           !(flags & FACT_HOST_USER_CONTENT);
}

static void add_link_site(MessageFacts *facts, LinkSite link, size_t strings_end)
{
    for (FactLink *known = facts->links; known < facts->links + facts->link_count; known++)
        if (strcmp(message_facts_get_string(facts, known->site), link.site) == 0) {
            known->flags =
                (known->flags | (link.flags & ~FACT_HOST_OCR)) & (link.flags | ~FACT_HOST_OCR);
            return;
        }
    FactString host = facts->link_count < FACTS_MAX_LINKS && facts->strings_size < strings_end
                          ? message_facts_add_string(facts, link.host)
                          : 0;
    if (host)
        facts->links[facts->link_count++] =
            (FactLink){host + (link.site - link.host), host, link.flags};
    else if (!is_reputable(link.flags))
        facts->flags |= FACT_LINKS_OMITTED;
}

/* Adds the reputable sites last, so that links to them cannot displace another site. */
static void add_links(MessageFacts *facts, const FactSources *sources)
{
    const RatedMessage *rated = sources->rated;
    size_t strings_end = facts->strings_size + MAX_LINK_STRINGS_SIZE;
    for (guint pass = 0; pass < 2; pass++)
        for (guint i = 0; i < rated->link_count; i++) {
            const RatedLink *link = &rated->links[i];
            if (link->is_scored && host_reputation_is_untrusted(&link->host) == (pass == 0))
                add_link_site(facts, get_link_site(sources, i), strings_end);
        }
}

static void add_accounts(MessageFacts *facts, const Message *message)
{
    Bytes text = bytes_from_gstring(message->text);
    bank_accounts_add(facts, bytes_get_prefix(text, message->body_text_length), 0);
    bank_accounts_add(facts, bytes_from_gstring(message->uncertain_text), 0);
    bank_accounts_add(facts, bytes_skip(text, message->body_text_length), FACT_ACCOUNT_ATTACHED);
    for (guint i = 0; i < message->documents->len; i++)
        bank_accounts_add(
            facts, bytes_from_gstring(((const Document *)message->documents->pdata[i])->text),
            FACT_ACCOUNT_ATTACHED);
}

/* Returns whether `text` starts with `label`, ignoring case, spaces and punctuation. */
static bool starts_with_label(Bytes text, Bytes label)
{
    constexpr size_t MAX_GAP_SIZE = 3;
    size_t offset = 0;
    for (size_t i = 0; i < label.size; i++) {
        if (label.data[i] == '-')
            continue;
        for (size_t gap = 0;
             gap < MAX_GAP_SIZE && offset < text.size && !g_ascii_isalnum(text.data[offset]); gap++)
            offset++;
        if (offset == text.size || bytes_char_to_lower(text.data[offset++]) != label.data[i])
            return false;
    }
    return offset == text.size || !g_ascii_isalnum(text.data[offset]);
}

/* Returns whether `label` is a capitalised name in `text`, which an address or a URL is not. */
static bool spells_label(Bytes text, Bytes label)
{
    char initial = g_ascii_toupper(label.data[0]);
    for (Bytes rest = text; rest.size;) {
        const char *start = bytes_find_byte(rest, initial);
        if (!start)
            break;
        rest = bytes_from_range(start, bytes_get_end(text));
        if ((start == text.data || g_ascii_isspace(start[-1])) && starts_with_label(rest, label))
            return true;
        rest = bytes_skip(rest, 1);
    }
    return false;
}

static bool spells_sender_domain(const Message *message)
{
    Bytes domain = bytes_from_string(message->from.registrable_domain);
    Bytes label = bytes_split(&domain, '.');
    return label.size && (spells_label(bytes_from_string(message->from.name), label) ||
                          spells_label(bytes_from_gstring(message->text), label));
}

static void add_signature(MessageFacts *facts, const Message *message)
{
    Bytes body = bytes_get_prefix(bytes_from_gstring(message->text), message->body_text_length);
    Bytes name = bytes_from_string(message_facts_get_string(facts, facts->from.name));
    Bytes signature =
        bytes_get_utf8_prefix(own_text_find_signature(body, name), MAX_SIGNATURE_SIZE);
    char text[MAX_SIGNATURE_SIZE + 1];
    *(char *)mempcpy(text, signature.data, signature.size) = '\0';
    facts->signature = message_facts_add_string(facts, text);
}

static bool has_sign_in_link(const MessageFacts *facts, const FactSources *sources)
{
    static const char words[] = "login log-in logon signin sign-in verify";
    if (has_word_prefix(message_facts_get_string(facts, facts->signature), words))
        return false;
    for (guint i = 0; i < sources->rated->link_count; i++) {
        const RatedLink *link = &sources->rated->links[i];
        if (link->is_scored && has_word_prefix(link->link->url->path, words) &&
            !is_reputable(get_link_site(sources, i).flags))
            return true;
    }
    return false;
}

static FactFlags get_content_flags(const Message *message, const Signals *signals)
{
    FactFlags flags = message->exceeded_limit || message->password_field_count ? FACT_EVASIVE : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(intent_flags); i++)
        flags |= signals->intents & intent_flags[i].intents ? intent_flags[i].flag : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(signal_flags); i++)
        flags |= signals->values[signal_flags[i].signal] > 0 ? signal_flags[i].flag : 0;
    for (Signal signal = SIGNAL_FIRST_FIXED; signal < SIGNAL_COUNT; signal++)
        if (signals->values[signal] > 0 && signal_table[signal].forces_suspect)
            flags |= FACT_FORCED_SUSPECT;
    for (guint i = 0; i < message->attachments->len; i++)
        if (!(((const Attachment *)message->attachments->pdata[i])->flags & ATTACHMENT_IMAGE))
            flags |= FACT_HAS_ATTACHMENT;
    return flags;
}

MessageFacts *fact_extractor_run(const FactSources *sources)
{
    const RatedMessage *rated = sources->rated;
    MessageFacts *facts = g_new(MessageFacts, 1);
    message_facts_init(facts);
    facts->flags = get_content_flags(rated->message, sources->signals);
    /* This order and the limits guarantee capacity for the senders, the accounts and some links. */
    if (!sender_profile_is_shared(&rated->sender) && spells_sender_domain(rated->message))
        facts->flags |= FACT_SPELLS_DOMAIN;
    header_facts_add_senders(facts, rated);
    add_accounts(facts, rated->message);
    add_links(facts, sources);
    header_facts_add_fields(facts, rated, sources->scope);
    /* The last lines of mass mail are a footer. */
    if (!(facts->flags & (FACT_BULK | FACT_DISCUSSION_LIST | FACT_BOUNCE)))
        add_signature(facts, rated->message);
    if (facts->flags & FACT_MENTIONS_ACCESS && has_sign_in_link(facts, sources))
        facts->flags |= FACT_LINKS_TO_SIGN_IN;
    return facts;
}

bool fact_extractor_has_phishing_link(const FactSources *sources)
{
    const RatedMessage *rated = sources->rated;
    bool asks_credentials = sources->signals->intents & INTENT_CREDENTIALS;
    for (guint i = 0; i < rated->link_count; i++) {
        if (!rated->links[i].is_scored || !host_reputation_is_untrusted(&rated->links[i].host))
            continue;
        LinkSite link = get_link_site(sources, i);
        if (!(link.flags & (FACT_HOST_OWN | FACT_HOST_TRACKER)) &&
            strcmp(link.site, rated->message->from.registrable_domain) != 0 &&
            (asks_credentials || link.flags & (FACT_HOST_MALICIOUS | FACT_HOST_IMPERSONATES)))
            return true;
    }
    return false;
}
