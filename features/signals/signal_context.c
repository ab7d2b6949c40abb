/* Queries that the signal families share. */
#include "features/signals/signal_context.h"

#include <string.h>

constexpr int MIN_LABEL_LENGTH = 4;
constexpr int MAX_SEARCH_BYTES = 20000;
/* The Intents.distinctive_callback_points from which a user is assumed to have written the text. */
constexpr guint MIN_INSERTED_CALLBACK_POINTS = 3;
constexpr guint MIN_INVOICING_CALLBACK_POINTS = 5;

bool signal_context_is_first_party(const SignalContext *context, const char *registrable_domain,
                                   const HostReputation *host)
{
    const Mailbox *from = &context->message->from;
    const HostReputation *sender = &context->sender;
    if (!*from->registrable_domain || sender->metadata.flags & DOMAIN_FREEMAIL)
        return false;
    if ((sender->metadata.flags ^ host->metadata.flags) & DOMAIN_FREE_HOSTING)
        return false;
    if (strcmp(from->registrable_domain, registrable_domain) == 0)
        return true;
    if (host->reputation == 0)
        return false;
    /* A label prefix relates shop.de to shop.com, and shop.com to shop-mail.com. */
    size_t label_length = strcspn(registrable_domain, ".");
    return (sender->metadata.owner.name &&
            sender->metadata.owner.name == host->metadata.owner.name) ||
           (sender->reputation && label_length >= 4 &&
            strncmp(from->registrable_domain, registrable_domain, label_length) == 0);
}

bool signal_context_is_brand_host(const SignalContext *context, const char *registrable_domain,
                                  const HostReputation *host, Owner brand)
{
    if (host->reputation == 0)
        return false;
    /* Compare names, because the local and the model's lists may each contain the brand. */
    return g_strcmp0(host->metadata.owner.name, brand.name) == 0 ||
           reputation_table_find_brand(context->lists, registrable_domain,
                                       strcspn(registrable_domain, "."))
                   .owner.name == brand.name ||
           (host->metadata.popularity && brand_name_matches_domain(brand.name, registrable_domain));
}

/*
 * Apple's relay forwards mail only from an application's verified domains, and rewrites the sender
 * as "news_at_shop_com_ID@privaterelay.appleid.com".
 */
static bool is_relayed_brand_sender(const Mailbox *from, Owner brand)
{
    if (strcmp(from->host, "privaterelay.appleid.com") != 0)
        return false;
    const char *original_host = strstr(from->address, "_at_");
    g_autofree char *domain = g_strdelimit(g_strconcat("_", brand.domain, "_", nullptr), ".", '_');
    return original_host && strstr(original_host, domain);
}

bool signal_context_is_brand_sender(const SignalContext *context, Owner brand)
{
    if (is_relayed_brand_sender(&context->message->from, brand))
        return true;
    return !(context->sender.metadata.flags & DOMAIN_FREEMAIL) &&
           signal_context_is_brand_host(context, context->message->from.registrable_domain,
                                        &context->sender, brand);
}

bool signal_context_is_own_sender(const SignalContext *context)
{
    return context->local_config &&
           local_config_is_own_host(context->local_config, context->message->from.host) &&
           (context->authentication == AUTH_PASS || context->authentication == AUTH_UNKNOWN);
}

bool signal_context_is_established_service(const SignalContext *context)
{
    const float *values = context->signals->values;
    return values[SIGNAL_SENDER_ESTABLISHED] > 1 && values[SIGNAL_LINKS_FIRST_PARTY] > 0;
}

static inline SimdVector match_word_end(SimdVector block)
{
    return simd_match_range(block, 0, ' ') | simd_match_set(block, "-@:");
}

/*
 * Appends `text` in lower case without separators, addresses or URLs, so that "Blue Harbor" matches
 * blueharbor.com.
 */
static void append_normalised_text(GString *letters, const char *text, size_t length)
{
    size_t output_length = letters->len;
    size_t word_offset = output_length;
    char *out = g_string_set_size(letters, output_length + length + SIMD_BYTES)->str;
    for (size_t i = 0; i < length;) {
        SimdVector block = simd_load(text + i, length - i);
        size_t letter_count = simd_find_first(match_word_end(block));
        block |= 0x20;
        memcpy(out + output_length, &block, sizeof block);
        output_length += letter_count;
        i += letter_count;
        if (letter_count == SIMD_BYTES || i == length)
            continue;
        if (text[i] == '@' || (text[i] == ':' && text[i + 1] == '/')) {
            output_length = word_offset;
            i += strcspn(text + i, " \n");
        } else if (text[i++] == ':') {
            output_length++;
        } else {
            word_offset = output_length;
        }
    }
    g_string_truncate(letters, output_length);
}

bool signal_context_mentions_domain(SignalContext *context, const char *registrable_domain)
{
    const Message *message = context->message;
    g_autoptr(GString) label = g_string_new(nullptr);
    size_t first_word_length = strcspn(registrable_domain, ".-");
    append_normalised_text(label, registrable_domain,
                           first_word_length > MIN_LABEL_LENGTH ? first_word_length
                                                                : strcspn(registrable_domain, "."));
    if (label->len < MIN_LABEL_LENGTH)
        return false;
    if (!context->normalised_text) {
        context->normalised_text = g_string_new(nullptr);
        append_normalised_text(context->normalised_text, message->subject,
                               strlen(message->subject));
        append_normalised_text(context->normalised_text, message->text->str,
                               MIN(message->text->len, MAX_SEARCH_BYTES));
    }
    return memmem(context->normalised_text->str, context->normalised_text->len, label->str,
                  label->len) != nullptr;
}

Role signal_context_find_role(const SignalContext *context)
{
    const char *name = context->message->from.name;
    Phrase words;
    phrase_split(&words, name, strlen(name));
    return display_name_find_role(name, &words);
}

bool signal_context_has_inserted_callback(const SignalContext *context)
{
    return context->platform &&
           context->intents.distinctive_callback_points >= (context->platform == PLATFORM_INVOICING
                                                                ? MIN_INVOICING_CALLBACK_POINTS
                                                                : MIN_INSERTED_CALLBACK_POINTS);
}

bool signal_context_has_calendar(const SignalContext *context)
{
    const Message *message = context->message;
    for (guint i = 0; i < message->attachments->len; i++)
        if (((const Attachment *)message->attachments->pdata[i])->flags & ATTACHMENT_CALENDAR)
            return true;
    return false;
}

bool signal_context_has_attached_file(const SignalContext *context)
{
    const Message *message = context->message;
    for (guint i = 0; i < message->attachments->len; i++)
        if (!(((const Attachment *)message->attachments->pdata[i])->flags & ATTACHMENT_IMAGE))
            return true;
    return false;
}

bool signal_context_has_anonymous_reply_to(const SignalContext *context)
{
    for (guint i = 0; i < context->message->reply_to->len; i++)
        if (context->reply_hosts[i].metadata.flags & DOMAIN_FREEMAIL ||
            (!context->reply_hosts[i].reputation &&
             context->reply_hosts[i].metadata.flags & DOMAIN_RISKY_SUFFIX))
            return true;
    return false;
}
