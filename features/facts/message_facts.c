/* Builds and validates the string table of MessageFacts. */
#include "features/facts/message_facts.h"

#include "features/util/bytes.h"

#include <string.h>

constexpr size_t FIXED_SIZE = offsetof(MessageFacts, strings);

void message_facts_init(MessageFacts *facts)
{
    memset(facts, 0, FIXED_SIZE + 1);
    facts->strings_size = 1;
}

FactString message_facts_add_string(MessageFacts *facts, const char *text)
{
    size_t length = strlen(text);
    FactString offset = facts->strings_size;
    if (length == 0 || length >= FACTS_STRINGS_CAPACITY - offset ||
        bytes_count_valid_utf8((Bytes){text, length}) < length)
        return 0;
    memcpy(facts->strings + offset, text, length + 1);
    facts->strings_size += length + 1;
    return offset;
}

/* The table is valid UTF-8, so a string is valid if it does not start inside a character. */
static bool is_valid_string(const MessageFacts *facts, FactString string)
{
    return string < facts->strings_size && ((guchar)facts->strings[string] & 0xc0) != 0x80;
}

static bool are_valid_mailboxes(const MessageFacts *facts, const FactMailbox *mailboxes,
                                guint count)
{
    for (const FactMailbox *mailbox = mailboxes; mailbox < mailboxes + count; mailbox++)
        if (!is_valid_string(facts, mailbox->address) || !is_valid_string(facts, mailbox->host) ||
            !is_valid_string(facts, mailbox->domain) || !is_valid_string(facts, mailbox->name) ||
            !is_valid_string(facts, mailbox->name_key) ||
            !is_valid_string(facts, mailbox->correspondent))
            return false;
    return true;
}

static bool is_valid_string_table(const MessageFacts *facts)
{
    const char *end = facts->strings + facts->strings_size;
    if (facts->strings[0] || end[-1])
        return false;
    for (const char *text = facts->strings; text < end;) {
        size_t length = strlen(text);
        if (bytes_count_valid_utf8((Bytes){text, length}) < length)
            return false;
        text += length + 1;
    }
    return true;
}

bool message_facts_unpack(MessageFacts *facts, const void *data, size_t size)
{
    if (size <= FIXED_SIZE || size > FIXED_SIZE + FACTS_STRINGS_CAPACITY)
        return false;
    memcpy(facts, data, size);
    if (message_facts_get_size(facts) != size || facts->reply_to_count > FACTS_MAX_REPLY_TO ||
        facts->recipient_count > FACTS_MAX_RECIPIENTS || facts->link_count > FACTS_MAX_LINKS ||
        facts->account_count > FACTS_MAX_ACCOUNTS ||
        facts->reference_count > FACTS_MAX_REFERENCES || !is_valid_string_table(facts))
        return false;
    bool is_valid = is_valid_string(facts, facts->message_id) &&
                    is_valid_string(facts, facts->signature) &&
                    is_valid_string(facts, facts->recipient_domain) &&
                    are_valid_mailboxes(facts, &facts->from, 1) &&
                    are_valid_mailboxes(facts, facts->reply_to, facts->reply_to_count) &&
                    are_valid_mailboxes(facts, facts->recipients, facts->recipient_count);
    for (guint i = 0; i < facts->link_count; i++)
        is_valid &= is_valid_string(facts, facts->links[i].site) &&
                    is_valid_string(facts, facts->links[i].host);
    for (guint i = 0; i < facts->account_count; i++)
        is_valid &= is_valid_string(facts, facts->accounts[i].id);
    for (guint i = 0; i < facts->reference_count; i++)
        is_valid &= is_valid_string(facts, facts->references[i]);
    return is_valid;
}
