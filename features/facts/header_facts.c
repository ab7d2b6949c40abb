/* Extracts the facts in a message's headers: its mailboxes, thread, date and kind. */
#include "features/facts/header_facts.h"

#include "features/facts/display_name.h"
#include "features/mime/header.h"
#include "features/signals/sender_profile.h"
#include "features/util/name_index.h"

#include <gmime/gmime.h>

constexpr size_t MAX_ADDRESS_SIZE = 254; /* RFC 5321. */
constexpr size_t MAX_NAME_SIZE = 60;
constexpr size_t MAX_MESSAGE_ID_SIZE = 200;
constexpr size_t MAX_DATE_SIZE = 80;

typedef enum {
    FIELD_AUTO_SUBMITTED,
    FIELD_AUTOREPLY,
    FIELD_AUTORESPOND,
    FIELD_BCC,
    FIELD_CC,
    FIELD_CONTENT_TYPE,
    FIELD_DATE,
    FIELD_DELIVERED_TO,
    FIELD_IN_REPLY_TO,
    FIELD_LIST_ID,
    FIELD_LIST_POST,
    FIELD_LIST_UNSUBSCRIBE,
    FIELD_MESSAGE_ID,
    FIELD_ORIGINAL_TO,
    FIELD_PRECEDENCE,
    FIELD_REFERENCES,
    FIELD_RETURN_PATH,
    FIELD_SENDER,
    FIELD_TO,
    FIELD_COUNT,
} Field;

static const char *const field_names[FIELD_COUNT] = {
    [FIELD_AUTO_SUBMITTED] = "auto-submitted",
    [FIELD_AUTOREPLY] = "x-autoreply",
    [FIELD_AUTORESPOND] = "x-autorespond",
    [FIELD_BCC] = "bcc",
    [FIELD_CC] = "cc",
    [FIELD_CONTENT_TYPE] = "content-type",
    [FIELD_DATE] = "date",
    [FIELD_DELIVERED_TO] = "delivered-to",
    [FIELD_IN_REPLY_TO] = "in-reply-to",
    [FIELD_LIST_ID] = "list-id",
    [FIELD_LIST_POST] = "list-post",
    [FIELD_LIST_UNSUBSCRIBE] = "list-unsubscribe",
    [FIELD_MESSAGE_ID] = "message-id",
    [FIELD_ORIGINAL_TO] = "x-original-to",
    [FIELD_PRECEDENCE] = "precedence",
    [FIELD_REFERENCES] = "references",
    [FIELD_RETURN_PATH] = "return-path",
    [FIELD_SENDER] = "sender",
    [FIELD_TO] = "to",
};

static NameIndex field_index = NAME_INDEX(field_names);

/* Exchange marks some out-of-office replies only by their subject. */
static const char *const auto_reply_subjects[] = {
    "automatic reply",      "auto-reply",           "autoreply",           "out of office",
    "automatische antwort", "abwesenheitsnotiz",    "réponse automatique", "respuesta automática",
    "resposta automática",  "automatisch antwoord", "risposta automatica"};

static const char *const no_reply_words[] = {
    "noreply", "no-reply",   "no_reply", "donotreply", "do-not-reply",    "do_not_reply",
    "notif",   "automation", "jira",     "confluence", "ne-pas-repondre", "nepasrepondre"};

/* The local lists rate a partner as popular, but that does not make it a well-known service. */
static bool is_popular(const RatedMessage *rated, const char *host,
                       const HostReputation *reputation)
{
    const ReputationTable *model_lists = rated->lists ? rated->lists->next : nullptr;
    if (!reputation->reputation || !model_lists || reputation->metadata.owner.name)
        return reputation->reputation > 0;
    const char *domain = host_get_registrable_domain(host);
    return reputation_table_find_domain(model_lists, host, domain).popularity > 0;
}

static bool is_no_reply_address(const char *address)
{
    Bytes local_part = {address, strcspn(address, "@")};
    for (size_t i = 0; i < G_N_ELEMENTS(no_reply_words); i++)
        if (bytes_find(local_part, no_reply_words[i]))
            return true;
    return false;
}

FactHostFlags header_facts_get_host_flags(const RatedMessage *rated, const char *host,
                                          const HostReputation *reputation)
{
    DomainFlags flags = reputation->metadata.flags;
    if (rated->local_config && local_config_is_own_host(rated->local_config, host))
        return FACT_HOST_OWN;
    return (sender_profile_is_shared(reputation) ? FACT_HOST_SHARED : 0) |
           (flags & DOMAIN_FREEMAIL ? FACT_HOST_FREEMAIL : 0) |
           (is_popular(rated, host, reputation) ? FACT_HOST_POPULAR : 0) |
           (reputation->is_established ? FACT_HOST_LISTED : 0) |
           (flags & DOMAIN_TRACKER ? FACT_HOST_TRACKER : 0) |
           (flags & (DOMAIN_USER_CONTENT | DOMAIN_FREE_HOSTING | DOMAIN_SHORTENER)
                ? FACT_HOST_USER_CONTENT
                : 0) |
           (reputation->impersonation.kind ? FACT_HOST_IMPERSONATES : 0) |
           (flags & DOMAIN_ALLOWED ? FACT_HOST_ALLOWED : 0);
}

/* Sets `*is_via_service` unless it is nullptr. The address is empty if `mailbox` is unusable. */
static FactMailbox convert_mailbox(MessageFacts *facts, const RatedMessage *rated,
                                   const Mailbox *mailbox, const HostReputation *reputation,
                                   bool *is_via_service)
{
    FactMailbox result = {.host = message_facts_add_string(facts, mailbox->host)};
    if (result.host) {
        result.domain = result.host + (mailbox->registrable_domain - mailbox->host);
        result.flags = header_facts_get_host_flags(rated, mailbox->host, reputation);
        if (strlen(mailbox->address) <= MAX_ADDRESS_SIZE)
            result.address = message_facts_add_string(facts, mailbox->address);
        result.correspondent = result.flags & FACT_HOST_SHARED ? result.address : result.domain;
        if (!(result.flags & FACT_HOST_FREEMAIL) && is_no_reply_address(mailbox->address))
            result.flags |= FACT_HOST_NO_REPLY;
    }
    if (!*mailbox->name)
        return result;
    Bytes prefix = bytes_get_utf8_prefix(bytes_from_string(mailbox->name), MAX_NAME_SIZE);
    char truncated[MAX_NAME_SIZE + 1];
    g_strlcpy(truncated, prefix.data, prefix.size + 1);
    DisplayName name = display_name_compute_key(mailbox->name);
    result.name = message_facts_add_string(facts, truncated);
    result.name_key = message_facts_add_string(facts, name.key);
    if (is_via_service)
        *is_via_service = name.is_via_service;
    return result;
}

/*
 * Returns whether From is a service that sends for its only Reply-To. A stolen account that
 * redirects replies is none, because it keeps the name that belongs to its address or domain.
 */
static bool is_relay(const MessageFacts *facts, const Mailbox *from)
{
    const FactMailbox *reply = facts->reply_to;
    if (facts->reply_to_count != 1 || !reply->correspondent || !facts->from.address ||
        (facts->from.flags | reply->flags) & FACT_HOST_OWN ||
        facts->from.flags & FACT_HOST_FREEMAIL || facts->flags & FACT_DISCUSSION_LIST)
        return false;
    const char *reply_domain = message_facts_get_string(facts, reply->domain);
    if (strcmp(reply_domain, from->registrable_domain) == 0)
        return false;
    bool is_popular_service = facts->from.flags & FACT_HOST_POPULAR;
    if (facts->flags & FACT_NAME_VIA_SERVICE && is_popular_service)
        return true;
    if (brand_name_matches_domain(from->name, from->registrable_domain) ||
        brand_name_matches_domain(from->name, from->address))
        return false;
    return is_popular_service
               ? facts->from.name_key != 0
               : !(facts->flags & FACT_SPELLS_DOMAIN) && !(reply->flags & FACT_HOST_SHARED) &&
                     brand_name_matches_domain(from->name, reply_domain);
}

static void mark_relay(MessageFacts *facts, const Mailbox *from)
{
    g_autofree char *user =
        g_strdelimit(g_strdup(message_facts_get_correspondent(facts, facts->reply_to)), "@", '=');
    g_autofree char *key = g_strconcat(user, "@", from->registrable_domain, nullptr);
    facts->from.correspondent = message_facts_add_string(facts, key);
    facts->from.flags |= FACT_HOST_RELAY;
}

void header_facts_add_senders(MessageFacts *facts, const RatedMessage *rated)
{
    const Message *message = rated->message;
    bool is_via_service = false;
    facts->from = convert_mailbox(facts, rated, &message->from, &rated->sender, &is_via_service);
    facts->flags |= is_via_service ? FACT_NAME_VIA_SERVICE : 0;
    for (guint i = 0; i < message->reply_to->len; i++) {
        const Mailbox *reply = &g_array_index(message->reply_to, Mailbox, i);
        if (!*reply->host || strcmp(reply->address, message->from.address) == 0)
            continue;
        if (facts->reply_to_count == FACTS_MAX_REPLY_TO) {
            facts->flags |= FACT_REPLY_TO_OMITTED;
            break;
        }
        facts->reply_to[facts->reply_to_count++] =
            convert_mailbox(facts, rated, reply, &rated->reply_hosts[i], nullptr);
    }
}

static void add_recipients(MessageFacts *facts, const RatedMessage *rated, Bytes value)
{
    if (value.size == 0)
        return;
    g_autoptr(GArray) mailboxes = g_array_new(false, false, sizeof(Mailbox));
    g_array_set_clear_func(mailboxes, (GDestroyNotify)header_mailbox_clear);
    header_parse_mailboxes(value, mailboxes, nullptr);
    for (guint i = 0; i < mailboxes->len && facts->recipient_count < FACTS_MAX_RECIPIENTS; i++) {
        const Mailbox *mailbox = &g_array_index(mailboxes, Mailbox, i);
        if (!*mailbox->host)
            continue;
        HostReputation host =
            host_reputation_find(rated->lists, mailbox->host, mailbox->registrable_domain);
        FactMailbox recipient = convert_mailbox(facts, rated, mailbox, &host, nullptr);
        if (recipient.address)
            facts->recipients[facts->recipient_count++] = recipient;
    }
}

/*
 * Sets `*host` to the first host in `addresses` that is within `own_domains`, and returns true.
 * Otherwise sets it to the first host unless it is set. This is much faster than parsing them.
 */
static bool find_own_host(const RatedMessage *rated, Bytes addresses, char **host)
{
    constexpr guint MAX_CANDIDATE_COUNT = 16;
    bool has_own_domains = rated->local_config && local_config_get_own_domains(rated->local_config);
    bytes_split(&addresses, '@');
    for (guint i = 0; i < MAX_CANDIDATE_COUNT && addresses.size; i++) {
        Bytes rest = bytes_split(&addresses, '@');
        g_autofree char *candidate =
            host_canonicalise(rest.data, bytes_count_until(rest, " >,;\"')"));
        bool is_own = candidate && (!has_own_domains ||
                                    local_config_is_own_host(rated->local_config, candidate));
        if (is_own || !*host) {
            g_free(*host);
            *host = g_steal_pointer(&candidate);
        }
        if (is_own)
            return true;
    }
    return false;
}

static void add_recipient_domain(MessageFacts *facts, const RatedMessage *rated,
                                 const Bytes *fields)
{
    g_autofree char *host = nullptr;
    if (!find_own_host(rated, bytes_from_string(rated->message->recipient_headers), &host) &&
        !find_own_host(rated, fields[FIELD_DELIVERED_TO], &host))
        find_own_host(rated, fields[FIELD_ORIGINAL_TO], &host);
    if (host)
        facts->recipient_domain = message_facts_add_string(facts, host);
}

/* Removes the last Message-ID from `value`, and adds it to the strings. Returns 0 if it fails. */
static FactString take_last_message_id(MessageFacts *facts, Bytes *value)
{
    const char *bracket = memrchr(value->data, '<', value->size);
    Bytes rest = bracket ? bytes_from_range(bracket + 1, bytes_get_end(*value)) : *value;
    value->size = bracket ? (size_t)(bracket - value->data) : 0;
    Bytes id = bytes_trim(bytes_split(&rest, '>'));
    if (id.size > MAX_MESSAGE_ID_SIZE)
        return 0;
    char text[MAX_MESSAGE_ID_SIZE + 1];
    memcpy(text, id.data, id.size);
    text[id.size] = '\0';
    return message_facts_add_string(facts, text);
}

static void add_references(MessageFacts *facts, Bytes value, guint max_count)
{
    while (value.size && facts->reference_count < max_count) {
        FactString id = take_last_message_id(facts, &value);
        if (id && (!facts->reference_count ||
                   strcmp(message_facts_get_string(facts, facts->references[0]),
                          message_facts_get_string(facts, id)) != 0))
            facts->references[facts->reference_count++] = id;
    }
}

static gint64 parse_date(Bytes value)
{
    g_autofree char *text = header_unfold(bytes_get_prefix(value, MAX_DATE_SIZE));
    g_autoptr(GDateTime) date = g_mime_utils_header_decode_date(text);
    return date ? g_date_time_to_unix(date) : 0;
}

static bool is_auto_reply(const Bytes *fields, Bytes subject)
{
    for (size_t i = 0; i < G_N_ELEMENTS(auto_reply_subjects); i++)
        if (bytes_has_prefix(subject, auto_reply_subjects[i]))
            return true;
    return bytes_has_prefix(fields[FIELD_AUTO_SUBMITTED], "auto-replied") ||
           fields[FIELD_AUTOREPLY].size || fields[FIELD_AUTORESPOND].size ||
           bytes_equal(fields[FIELD_PRECEDENCE], "auto_reply") ||
           (fields[FIELD_IN_REPLY_TO].size &&
            bytes_has_prefix(fields[FIELD_AUTO_SUBMITTED], "auto"));
}

static FactFlags classify_message(const Message *message, const Bytes *fields)
{
    Bytes subject = bytes_from_string(message->subject);
    Bytes address = bytes_from_string(message->from.address);
    bool is_bounce = bytes_equal(fields[FIELD_RETURN_PATH], "<>") ||
                     bytes_has_prefix(fields[FIELD_CONTENT_TYPE], "multipart/report") ||
                     bytes_is_in_list(bytes_split(&address, '@'), "mailer-daemon postmaster");
    bool is_resent = fields[FIELD_SENDER].size && *message->from.host &&
                     !bytes_find(fields[FIELD_SENDER], message->from.registrable_domain);
    bool is_discussion =
        bytes_find(fields[FIELD_LIST_POST], "@") || (fields[FIELD_LIST_ID].size && is_resent);
    bool is_bulk = fields[FIELD_LIST_ID].size || fields[FIELD_LIST_UNSUBSCRIBE].size ||
                   bytes_is_in_list(fields[FIELD_PRECEDENCE], "bulk list");
    bool is_reply = is_auto_reply(fields, subject);
    Bytes prefix = bytes_trim(bytes_split(&subject, ':'));
    return (is_reply ? FACT_AUTO_REPLY : 0) | (is_bounce ? FACT_BOUNCE : 0) |
           (is_discussion ? FACT_DISCUSSION_LIST : 0) | (is_bulk ? FACT_BULK : 0) |
           (bytes_is_in_list(prefix, "re aw r res antw sv") ? FACT_REPLY_SUBJECT : 0);
}

/* Sets each of `fields` to its first non-empty value in the headers that start `rest`. */
static void read_fields(Bytes rest, Bytes fields[static FIELD_COUNT])
{
    for (Field field = 0; field < FIELD_COUNT; field++)
        fields[field] = bytes_from_string("");
    for (HeaderField header; header_read_field(&rest, &header);) {
        int field = name_index_find(&field_index, header.name);
        if (field >= 0 && fields[field].size == 0)
            fields[field] = header.value;
    }
}

gint64 header_facts_read_date(Bytes message)
{
    Bytes fields[FIELD_COUNT];
    read_fields(message, fields);
    return parse_date(fields[FIELD_DATE]);
}

void header_facts_add_fields(MessageFacts *facts, const RatedMessage *rated, FactsScope scope)
{
    Bytes fields[FIELD_COUNT];
    read_fields(bytes_from_gstring(rated->message->raw_headers), fields);
    facts->flags |= classify_message(rated->message, fields);
    if (is_relay(facts, &rated->message->from))
        mark_relay(facts, &rated->message->from);
    facts->message_id = take_last_message_id(facts, &fields[FIELD_MESSAGE_ID]);
    if (!facts->message_id)
        facts->date = parse_date(fields[FIELD_DATE]);
    add_references(facts, fields[FIELD_IN_REPLY_TO], 1);
    add_references(facts, fields[FIELD_REFERENCES], FACTS_MAX_REFERENCES);
    add_recipient_domain(facts, rated, fields);
    if (scope == FACTS_SCOPE_SENT || facts->from.flags & FACT_HOST_OWN) {
        add_recipients(facts, rated, fields[FIELD_TO]);
        add_recipients(facts, rated, fields[FIELD_CC]);
        add_recipients(facts, rated, fields[FIELD_BCC]);
    }
}
