/* The part of one message that the history can learn. */
#include "history/store/history_event.h"

#include "base/json_output.h"

constexpr size_t STRING_CHUNK_SIZE = 512;
/* The structures of an event and of its arrays, and the unused part of a string chunk. */
constexpr size_t FIXED_EVENT_SIZE = 1024;

/* The layout that json_pack() writes and json_unpack() reads. Stored texts must stay readable. */
#define EVENT_FORMAT "{s:s, s:I, s:i, s:b, s:{s:s, s:s, s:s, s:s, s:b, s:b}, s:o}"

static HistoryEvent *create_event(void)
{
    HistoryEvent *event = g_new(HistoryEvent, 1);
    *event = (HistoryEvent){
        .answered_id = "",
        .recipients = g_array_new(false, false, sizeof(EventParty)),
        .details = g_array_new(false, false, sizeof(EventDetail)),
        .strings = g_string_chunk_new(STRING_CHUNK_SIZE),
    };
    return event;
}

void history_event_free(HistoryEvent *event)
{
    g_array_unref(event->recipients);
    g_array_unref(event->details);
    g_string_chunk_free(event->strings);
    g_free(event);
}

static const char *copy_text(HistoryEvent *event, const char *text)
{
    event->strings_size += strlen(text) + 1;
    return g_string_chunk_insert(event->strings, text);
}

static const char *copy_fact(HistoryEvent *event, const MessageFacts *facts, FactString string)
{
    return copy_text(event, message_facts_get_string(facts, string));
}

static EventParty copy_party(HistoryEvent *event, const MessageFacts *facts,
                             const FactMailbox *mailbox)
{
    return (EventParty){
        .correspondent = copy_text(event, message_facts_get_correspondent(facts, mailbox)),
        .address = copy_fact(event, facts, mailbox->address),
        .domain = copy_fact(event, facts, mailbox->domain),
        .name_key = copy_fact(event, facts, mailbox->name_key),
    };
}

EventParty *history_event_add_recipient(HistoryEvent *event, const MessageFacts *facts,
                                        const FactMailbox *mailbox)
{
    EventParty party = copy_party(event, facts, mailbox);
    g_array_append_val(event->recipients, party);
    return &g_array_index(event->recipients, EventParty, event->recipients->len - 1);
}

static void add_detail(HistoryEvent *event, RecordKind kind, const char *value)
{
    if (*value)
        g_array_append_vals(event->details, &(EventDetail){kind, copy_text(event, value)}, 1);
}

static void add_details(HistoryEvent *event, const MessageFacts *facts)
{
    for (guint i = 0; i < facts->account_count; i++)
        if (!(facts->accounts[i].flags & (FACT_ACCOUNT_QUOTED | FACT_ACCOUNT_RECIPIENTS)))
            add_detail(event, RECORD_ACCOUNT,
                       message_facts_get_string(facts, facts->accounts[i].id));
    if (event->is_sent)
        return;
    for (guint i = 0; i < facts->link_count; i++) {
        const char *site = message_facts_get_string(facts, facts->links[i].site);
        /* The sender's own site is always usual. */
        if (!g_str_equal(site, event->sender.correspondent))
            add_detail(event, RECORD_LINK_SITE, site);
    }
    for (guint i = 0; i < facts->reply_to_count; i++)
        add_detail(event, RECORD_REPLY_TO,
                   message_facts_get_correspondent(facts, &facts->reply_to[i]));
}

/* A web form or a ticket system puts its visitor's name, not the sender's, in From. */
static bool has_third_party_name(const MessageFacts *facts)
{
    bool is_third_party = facts->flags & FACT_NAME_VIA_SERVICE;
    for (guint i = 0; facts->from.flags & FACT_HOST_OWN && i < facts->reply_to_count; i++)
        is_third_party |= !(facts->reply_to[i].flags & FACT_HOST_OWN);
    return is_third_party;
}

HistoryEvent *history_event_new(const MessageFacts *facts, bool is_sent)
{
    /* Anyone can subscribe to the site's own newsletter, so its recipients earn no trust. */
    FactFlags excluded_flags = FACT_AUTO_REPLY | FACT_BOUNCE | (is_sent ? FACT_BULK : 0);
    if (facts->flags & excluded_flags || !facts->from.address || !facts->from.domain)
        return nullptr;
    HistoryEvent *event = create_event();
    event->is_sent = is_sent;
    event->is_reply = facts->reference_count > 0 || facts->flags & FACT_REPLY_SUBJECT;
    event->announces_bank_change = facts->flags & FACT_ANNOUNCES_BANK_CHANGE;
    event->is_accountless_invoice = facts->flags & FACT_CONCERNS_INVOICE && !facts->account_count &&
                                    !event->is_reply && !(facts->flags & FACT_BULK);
    event->sender = copy_party(event, facts, &facts->from);
    if (has_third_party_name(facts))
        event->sender.name_key = "";
    if (facts->message_id) {
        event->message_id = copy_fact(event, facts, facts->message_id);
    } else {
        g_autofree char *substitute =
            g_strdup_printf("%" G_GINT64_FORMAT " %s", facts->date, event->sender.address);
        event->message_id = copy_text(event, substitute);
    }
    if (facts->reference_count > 0)
        event->answered_id = copy_fact(event, facts, facts->references[0]);
    add_details(event, facts);
    return event;
}

size_t history_event_get_size(const HistoryEvent *event)
{
    return FIXED_EVENT_SIZE + event->strings_size + event->recipients->len * sizeof(EventParty) +
           event->details->len * sizeof(EventDetail);
}

char *history_event_serialise(const HistoryEvent *event)
{
    json_t *details = json_array();
    for (guint i = 0; i < event->details->len; i++) {
        const EventDetail *detail = &g_array_index(event->details, EventDetail, i);
        json_array_append_new(details, json_pack("[i, s]", detail->kind, detail->value));
    }
    const EventParty *sender = &event->sender;
    json_auto_t *object =
        json_pack(EVENT_FORMAT, "message_id", event->message_id, "time", (json_int_t)event->time,
                  "authentication", event->authentication, "sent", event->is_sent, "sender",
                  "correspondent", sender->correspondent, "address", sender->address, "domain",
                  sender->domain, "name_key", sender->name_key, "colleague", sender->is_colleague,
                  "namesake", sender->is_namesake, "details", details);
    GString *text = g_string_new(nullptr);
    json_output_append_line(text, object);
    return g_string_free(text, false);
}

HistoryEvent *history_event_parse(const char *text)
{
    json_auto_t *object = json_loads(text, 0, nullptr);
    const char *message_id, *correspondent, *address, *domain, *name_key;
    json_int_t time;
    int authentication, is_sent, is_colleague, is_namesake;
    json_t *details;
    if (json_unpack(object, EVENT_FORMAT, "message_id", &message_id, "time", &time,
                    "authentication", &authentication, "sent", &is_sent, "sender", "correspondent",
                    &correspondent, "address", &address, "domain", &domain, "name_key", &name_key,
                    "colleague", &is_colleague, "namesake", &is_namesake, "details", &details) != 0)
        return nullptr;
    HistoryEvent *event = create_event();
    event->time = time;
    event->authentication = authentication;
    event->is_sent = is_sent;
    event->message_id = copy_text(event, message_id);
    event->sender = (EventParty){copy_text(event, correspondent), copy_text(event, address),
                                 copy_text(event, domain),        copy_text(event, name_key),
                                 .is_colleague = is_colleague,    .is_namesake = is_namesake};
    for (size_t i = 0; i < json_array_size(details); i++) {
        int kind;
        const char *value;
        if (json_unpack(json_array_get(details, i), "[i, s]", &kind, &value) == 0)
            add_detail(event, kind, value);
    }
    return event;
}
