/* Content signals: obfuscation, forms, contact addresses and attachments. */
#include "features/signals/signal_context.h"

#include "base/i18n/sentence.h"
#include "features/mime/header.h"
#include "features/text/armour.h"
#include "features/url/linkify.h"

#include <math.h>
#include <string.h>

constexpr int MAX_BENIGN_HIDDEN_BYTES = 200; /* Responsive layouts hide duplicate headings. */
constexpr int MAX_LINE_BYTES = 160;
constexpr int MAX_DOMAIN_LENGTH = 64;
constexpr int MAX_CONTACT_COUNT = 16;
constexpr size_t MAX_COVER_NOTE_BYTES = 400;
constexpr size_t MIN_TEXT_BYTES = 20;

/* Returns whether `address` is in a quoted line or in a forwarded message's header. */
static bool is_quoted_address(const char *text, const char *address)
{
    static const char *const prefixes[] = {
        ">", "From:", "To:", "Cc:", "On ", "Final-Recipient:", nullptr};
    const char *line = address;
    while (line > text && address - line < MAX_LINE_BYTES && line[-1] != '\n')
        line--;
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (g_str_has_prefix(line, *prefix))
            return true;
    return false;
}

/* A site's form sends what a visitor entered, with the visitor's address in Reply-To. */
static bool is_form_submission(const SignalContext *context)
{
    return context->intents.cues & CUE_FORM_SUBMISSION &&
           !(context->sender.metadata.flags & DOMAIN_FREEMAIL);
}

/* Clears the Reply-To signal if the address is the one that the form's visitor entered. */
static void check_form_reply_address(const SignalContext *context)
{
    const char *address = context->signals->arguments[SIGNAL_REPLY_TO_MISMATCH][0];
    if (address && is_form_submission(context) && strcasestr(context->message->text->str, address))
        context->signals->values[SIGNAL_REPLY_TO_MISMATCH] = 0;
}

/*
 * Detects a freemail contact address in the text. Fraudulent messages give one because the sending
 * account is soon suspended.
 */
static void check_contact_addresses(const SignalContext *context)
{
    const Message *message = context->message;
    if (is_form_submission(context))
        return;
    const char *cursor = message->text->str;
    for (guint address_count = 0;
         address_count < MAX_CONTACT_COUNT && (cursor = strchr(cursor, '@')); address_count++) {
        const char *start = linkify_find_address_start(message->text->str, cursor);
        if (is_quoted_address(message->text->str, start)) {
            cursor++;
            continue;
        }
        /* Footers repeat the recipient's address, so recipients are excluded. */
        g_autofree char *local_part = g_strndup(start, cursor + 1 - start);
        char domain[MAX_DOMAIN_LENGTH + 1];
        size_t length = 0;
        for (cursor++; length < MAX_DOMAIN_LENGTH &&
                       (g_ascii_isalnum(*cursor) || *cursor == '.' || *cursor == '-');)
            domain[length++] = g_ascii_tolower(*cursor++);
        domain[length - (length && domain[length - 1] == '.')] = '\0';
        if (reputation_table_find_domain(context->lists, domain, domain).flags & DOMAIN_FREEMAIL &&
            !strcasestr(message->recipient_headers, local_part)) {
            /* This search of the whole text is last because few messages reach it. */
            const char *sender = strcasestr(message->text->str, message->from.address);
            signals_set_max(context->signals, SIGNAL_CONTACT_FREEMAIL,
                            !sender || sender == message->text->str, nullptr, nullptr);
            return;
        }
    }
}

/* Returns whether the sender and the links are consistent with a secure mail gateway's envelope. */
static bool is_plausible_secure_mail(const SignalContext *context)
{
    const float *values = context->signals->values;
    for (guint i = context->message->body_link_count; i < context->link_count; i++)
        if (context->links[i].link->source != LINK_FORM &&
            host_reputation_is_untrusted(&context->links[i].host))
            return false;
    return context->authentication != AUTH_FAIL && !(context->intents.flags & INTENT_THREAT) &&
           values[SIGNAL_SENDER_FREEMAIL] == 0 && values[SIGNAL_SENDER_LOOKALIKE] == 0 &&
           values[SIGNAL_BRAND_IN_NAME] == 0;
}

/* Returns whether the message is encrypted and has nothing else that a reader could act on. */
static bool is_only_ciphertext(const SignalContext *context)
{
    const Message *message = context->message;
    if (context->link_count || message->documents->len || context->intents.flags & ~INTENT_TOPICS ||
        message->uncertain_text->len || message->image_count)
        return false;
    for (guint i = 0; i < message->attachments->len; i++)
        if (((const Attachment *)message->attachments->pdata[i])->flags & ~ATTACHMENT_ENCRYPTED)
            return false;
    if (message->text->len)
        return armour_is_only_ciphertext(bytes_from_gstring(message->text));
    Bytes type = header_find_value(message->raw_headers, "content-type");
    return bytes_has_prefix(type, "multipart/encrypted") || bytes_find(type, "enveloped-data");
}

/*
 * Returns whether the message is an automatic reply that gives its reader nothing to act on. Any
 * sender can add the header, so the content decides. Absence notices often say "urgent".
 */
static bool is_inert_automatic_reply(const SignalContext *context)
{
    const Message *message = context->message;
    const Intents *intents = &context->intents;
    const float *values = context->signals->values;
    return context->link_count == 0 && message->attachments->len == 0 &&
           message->text->len <= MAX_COVER_NOTE_BYTES && message->uncertain_text->len == 0 &&
           !(intents->flags & ((~INTENT_TOPICS & ~INTENT_URGENCY) | INTENT_ERRAND)) &&
           !(intents->cues & (CUE_REWARD | CUE_ACCOUNT_NUMBER)) &&
           intents->cryptocurrency_count == 0 && values[SIGNAL_SENDER_FREEMAIL] == 0 &&
           values[SIGNAL_REPLY_TO_MISMATCH] == 0 && values[SIGNAL_CONTACT_FREEMAIL] == 0 &&
           values[SIGNAL_BRAND_IN_NAME] == 0 &&
           bytes_has_prefix(header_find_value(message->raw_headers, "auto-submitted"), "auto-");
}

/* Returns whether text was read from the attachment, so that it is scored as a document. */
static bool has_document(const Message *message, const Attachment *attachment)
{
    for (guint i = 0; i < message->documents->len; i++)
        if (g_str_equal(((const Document *)message->documents->pdata[i])->name, attachment->name))
            return true;
    return false;
}

/* Ignores links to other reputable sites, which any sender can add. */
static bool has_relevant_body_link(const SignalContext *context)
{
    for (guint i = 0; i < MIN(context->message->body_link_count, context->link_count); i++) {
        const RatedLink *rated = &context->links[i];
        if (!rated->host.reputation || host_reputation_is_untrusted(&rated->host) ||
            signal_context_is_first_party(context, rated->link->url->registrable_domain,
                                          &rated->host))
            return true;
    }
    return false;
}

/*
 * Detects a message whose whole content is a file, under a short note without a link. An invoice
 * has that form too, so a readable document counts only with an untrusted link.
 */
static void check_bare_attachment(const SignalContext *context)
{
    const Message *message = context->message;
    /* Colleagues and office scanners send files without comment. */
    if (has_relevant_body_link(context) || message->body_text_length > MAX_COVER_NOTE_BYTES ||
        signal_context_is_own_sender(context))
        return;
    for (guint i = 0; i < message->attachments->len; i++) {
        const Attachment *attachment = message->attachments->pdata[i];
        if (*attachment->name &&
            (context->untrusted_link_count || !has_document(message, attachment)) &&
            !(attachment->flags &
              (ATTACHMENT_MESSAGE | ATTACHMENT_CALENDAR | ATTACHMENT_SECURE_MAIL)) &&
            !g_str_has_suffix(attachment->name, ".asc") &&
            !g_str_has_suffix(attachment->name, ".p7s"))
            signals_set_max(context->signals, SIGNAL_BARE_ATTACHMENT, 1, attachment->name, nullptr);
    }
}

static void check_attachment(Signals *signals, const Attachment *attachment, bool accepts_envelope)
{
    static const struct {
        AttachmentFlags flag;
        Signal signal;
    } kinds[] = {
        {ATTACHMENT_HTML, SIGNAL_ATTACHED_HTML},
        {ATTACHMENT_PASSWORD, SIGNAL_ATTACHED_PASSWORD},
        {ATTACHMENT_SCRIPT, SIGNAL_ATTACHED_SCRIPT},
        {ATTACHMENT_EXECUTABLE, SIGNAL_ATTACHED_PROGRAM},
        {ATTACHMENT_DISGUISED, SIGNAL_ATTACHED_DISGUISED},
        {ATTACHMENT_ENCRYPTED, SIGNAL_ATTACHED_ENCRYPTED},
    };
    /* A wrong file extension is a risk only for HTML and executables. */
    AttachmentFlags flags = attachment->flags;
    if (accepts_envelope && flags & ATTACHMENT_SECURE_MAIL)
        flags &= ~(ATTACHMENT_HTML | ATTACHMENT_PASSWORD | ATTACHMENT_SCRIPT);
    if (!(flags & (ATTACHMENT_HTML | ATTACHMENT_EXECUTABLE)))
        flags &= ~ATTACHMENT_DISGUISED;
    /*
     * A password form usually has a script, as in banks' secure messages, so count only the form.
     */
    if (flags & ATTACHMENT_PASSWORD)
        flags &= ~ATTACHMENT_SCRIPT;
    /*
     * Halve the value for archives and PDFs: source archives and encrypted bank statements are ham.
     */
    float strength = flags & (ATTACHMENT_IN_ARCHIVE | ATTACHMENT_PDF) ? 0.5F : 1;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        signals_set_max(signals, kinds[i].signal, flags & kinds[i].flag ? strength : 0,
                        *attachment->name ? attachment->name : sentence_missing_name, nullptr);
}

/* A mail client's reply names the earlier message in a header, or quotes it. */
static bool is_false_reply(const Message *message)
{
    if (g_ascii_strncasecmp(message->subject, "re:", strlen("re:")) != 0)
        return false;
    if (header_find_value(message->raw_headers, "in-reply-to references thread-index").size)
        return false;
    static const char *const quotation_marks[] = {"\n>", "wrote:", "From:", "Subject:", nullptr};
    for (const char *const *mark = quotation_marks; *mark; mark++)
        if (strstr(message->text->str, *mark))
            return false;
    return true;
}

/* Detects missing parts. Colleagues and office devices omit them too, so they are exempt. */
static void check_omissions(const SignalContext *context)
{
    const Message *message = context->message;
    if (!*message->from.address || signal_context_is_own_sender(context))
        return;
    signals_set_max(context->signals, SIGNAL_SUBJECT_EMPTY, !*message->subject, nullptr, nullptr);
    signals_set_max(context->signals, SIGNAL_FALSE_REPLY, is_false_reply(message), nullptr,
                    nullptr);
    if (context->main_link && message->text->len < MIN_TEXT_BYTES)
        signals_set_max(context->signals, SIGNAL_LINK_ONLY, 1, context->main_link->url->host,
                        nullptr);
}

void content_signals_compute(SignalContext *context)
{
    Signals *signals = context->signals;
    const Message *message = context->message;
    guint obfuscation_count = message->body_normalisation.invisible_count +
                              message->body_normalisation.homoglyph_word_count;
    signals_set_max(signals, SIGNAL_TEXT_DISGUISED, log2f(1 + obfuscation_count), nullptr, nullptr);
    if (message->hidden_text->len > MAX_BENIGN_HIDDEN_BYTES)
        signals_set_max(signals, SIGNAL_TEXT_HIDDEN,
                        (float)message->hidden_text->len /
                            (message->hidden_text->len + message->text->len),
                        nullptr, nullptr);
    if (!signal_context_is_established_service(context))
        signals_set_max(signals, SIGNAL_IMAGE_BORROWED, message->public_image_host != nullptr,
                        message->public_image_host, nullptr);
    signals_set_max(signals, SIGNAL_FORM,
                    message->password_field_count ? 2
                                                  : message->form_count || message->script_count,
                    nullptr, nullptr);
    signals_set_max(signals, SIGNAL_MIME_AMBIGUOUS, message->is_ambiguous, nullptr, nullptr);
    bool is_plausible = is_plausible_secure_mail(context);
    for (guint i = 0; i < message->attachments->len; i++)
        check_attachment(signals, message->attachments->pdata[i], is_plausible);
    check_omissions(context);
    check_form_reply_address(context);
    check_contact_addresses(context);
    signals_set_max(signals, SIGNAL_AUTOMATIC_REPLY, is_inert_automatic_reply(context), nullptr,
                    nullptr);
    if (is_only_ciphertext(context))
        signals_set_max(signals, SIGNAL_ENCRYPTED_BODY, 1, nullptr, nullptr);
    else
        check_bare_attachment(context);
}
