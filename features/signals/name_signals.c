/* Signals from the wording of the From header and the subject. */
#include "base/i18n/sentence.h"
#include "base/mail/header_iterator.h"
#include "features/reputation/display_name.h"
#include "features/signals/signal_context.h"

#include <string.h>

constexpr guint MAX_DECORATION_COUNT = 3;
constexpr size_t MIN_CODE_LENGTH = 6;
constexpr guint MIN_CODE_TRANSITION_COUNT = 4;

/* Returns whether `text` has a replacement or control character, or an undecoded encoded word. */
static bool is_corrupt(const char *text)
{
    for (const char *cursor = text; (cursor = strchr(cursor, '\xc2')); cursor++)
        if ((guchar)cursor[1] < 0xa0)
            return true;
    const char *encoded_word = strstr(text, "=?");
    return strstr(text, "\uFFFD") || (encoded_word && strchr(encoded_word + 2, '?'));
}

/* Returns 2 if From or Subject has bytes that are not UTF-8, 1 if it has raw UTF-8, or else 0. */
static guint rate_unencoded_bytes(const GString *headers)
{
    if (bytes_count_non_ascii(bytes_from_gstring(headers)) == 0)
        return 0;
    g_autoptr(GBytes) bytes = g_bytes_new_static(headers->str, headers->len);
    guint severity = 0;
    for (HeaderIterator field = header_iterator_from_message(bytes);
         severity < 2 &&
         header_iterator_find_next(&field, (const char *[]){"From", "Subject", nullptr});)
        if (bytes_count_non_ascii((Bytes){field.value, field.value_size}))
            severity = g_utf8_validate_len(field.value, field.value_size, nullptr) ? 1 : 2;
    return severity;
}

/* Returns whether a word of `text` alternates between letter cases or digits, as "x7GqPw" does. */
static bool has_random_code(const char *text)
{
    while (*text) {
        guint transition_count = 0;
        size_t length = 0;
        for (; g_ascii_isalnum(text[length]); length++)
            transition_count +=
                length > 0 && g_ascii_isupper(text[length]) && !g_ascii_isupper(text[length - 1]) &&
                !(g_ascii_islower(text[length + 1]) && g_ascii_islower(text[length + 2]));
        bool has_lower_case = false;
        for (size_t i = 1; i < length; i++) {
            has_lower_case |= g_ascii_islower(text[i]);
            transition_count += g_ascii_islower(text[i]) && !g_ascii_islower(text[i - 1]) && i > 1;
        }
        if (length >= MIN_CODE_LENGTH && has_lower_case &&
            transition_count >= MIN_CODE_TRANSITION_COUNT &&
            strspn(text, "0123456789abcdef") < length)
            return true;
        text += MAX(length, 1);
    }
    return false;
}

/* Counts the symbols and codes in `name` that the names of people and companies do not have. */
static guint count_decorations(const char *name)
{
    guint count = has_random_code(name);
    for (const char *cursor = name; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar character = g_utf8_get_char(cursor);
        count += character < 0x80
                     ? strchr("_#*!~=<>{}$%^", *cursor) != nullptr
                     : g_unichar_type(character) == G_UNICODE_OTHER_SYMBOL && character != U'®';
    }
    return MIN(count, MAX_DECORATION_COUNT);
}

/* Returns whether `text` has a time with seconds, as in "7:29:54". */
static bool has_timestamp(const char *text)
{
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++)
        if (colon > text && g_ascii_isdigit(colon[-1]) && strspn(colon + 1, "0123456789") == 2 &&
            colon[3] == ':' && strspn(colon + 4, "0123456789") == 2 && colon[6] != ':')
            return true;
    return false;
}

/* Phishing kits make each subject unique, so that filters cannot match it. */
static void check_subject(const SignalContext *context)
{
    const char *subject = context->message->subject;
    if (has_timestamp(subject))
        signals_set_max_with_sentence(context->signals, SIGNAL_SUBJECT_GENERATED, 1,
                                      SENTENCE("the subject has a timestamp"), nullptr);
    else if (has_random_code(subject))
        signals_set_max(context->signals, SIGNAL_SUBJECT_GENERATED, 1, nullptr, nullptr);
}

static void check_local_part(const SignalContext *context)
{
    const Mailbox *from = &context->message->from;
    Owner brand = brand_find_in_local_part(context->lists, from->address);
    if (brand.name && !signal_context_is_brand_sender(context, brand))
        signals_set_max(context->signals, SIGNAL_BRAND_IN_ADDRESS, 1, brand.name, from->address);
}

/* An invoicing service sends under its customer's name, and replies go to that customer. */
static bool matches_reply_domain(const SignalContext *context)
{
    const Message *message = context->message;
    return message->reply_to->len == 1 && !context->claimed_brand.owner.name &&
           !(context->reply_hosts[0].metadata.flags & DOMAIN_FREEMAIL) &&
           brand_name_matches_domain(
               message->from.name, g_array_index(message->reply_to, Mailbox, 0).registrable_domain);
}

/* Checks what a display name claims that the sender's domain does not support. */
static void check_claims(const SignalContext *context)
{
    Signals *signals = context->signals;
    const Mailbox *from = &context->message->from;
    Owner claimed = context->claimed_brand.owner;
    if (signals->values[SIGNAL_NAME_MATCHES_DOMAIN] > 0 || signal_context_is_own_sender(context) ||
        (claimed.name && signal_context_is_brand_sender(context, claimed)))
        return;
    Phrase words;
    phrase_split(&words, from->name, strlen(from->name));
    const char *domain = *from->registrable_domain ? from->registrable_domain : from->address;
    bool is_freemail = context->sender.metadata.flags & DOMAIN_FREEMAIL;
    Role role = display_name_find_role(from->name, &words);
    if (role && !signal_context_is_established_service(context))
        signals_set_max(signals, SIGNAL_NAME_IS_ROLE, role + is_freemail, from->name, domain);
    if (words.word_count == 0)
        return;
    bool matches_address = display_name_matches_address(&words, from->address);
    /* A well-known service sends notifications under the names of its users. */
    bool is_service =
        signals->values[SIGNAL_SENDER_CONSISTENT] > 0 ||
        signal_context_is_established_service(context) ||
        (signals->values[SIGNAL_SENDER_KNOWN] > 0 &&
         signals->values[SIGNAL_SENDER_ESTABLISHED] > 0 && context->authentication == AUTH_PASS);
    if (!matches_address && !is_service && !matches_reply_domain(context))
        signals_set_max(signals, SIGNAL_NAME_UNRELATED, 1, from->name, from->address);
    /* People separate their names in an address, and a phishing kit joins the words. */
    if (!is_freemail && !context->sender.reputation && context->main_link &&
        context->main_link->source == LINK_ANCHOR && words.word_count > 1 &&
        bytes_find((Bytes){from->address, strcspn(from->address, "@")}, words.letters))
        signals_set_max(signals, SIGNAL_NAME_IN_LOCAL_PART, 1, from->name, domain);
    /* A single word that is also in the address is probably a first name. */
    if (!(matches_address && words.word_count == 1) &&
        !display_name_matches_address(&words, from->registrable_domain))
        signals_set_max(signals, SIGNAL_NAME_IS_SITE,
                        display_name_get_site_popularity(context->lists, &words), from->name,
                        domain);
}

void name_signals_compute(const SignalContext *context)
{
    Signals *signals = context->signals;
    const Message *message = context->message;
    const Mailbox *from = &message->from;
    signals_set_max(signals, SIGNAL_HEADER_CORRUPT,
                    is_corrupt(from->name) + is_corrupt(message->subject), nullptr, nullptr);
    signals_set_max(signals, SIGNAL_HEADER_UNENCODED, rate_unencoded_bytes(message->raw_headers),
                    nullptr, nullptr);
    check_subject(context);
    if (!*from->address)
        return;
    check_local_part(context);
    if (g_ascii_strcasecmp(from->name, from->address) == 0)
        return;
    signals_set_max(signals, SIGNAL_NAME_DECORATED, count_decorations(from->name), from->name,
                    nullptr);
    check_claims(context);
}
