/* Formats a scan result as JSON or text. */
#include "cli/scan/scan_output.h"

#include "base/escape.h"
#include "base/json_output.h"
#include "features/message/attachment_traits.h"

constexpr int WEIGHT_DECIMALS = 4;

static const char *const link_sources[] = {
    [LINK_ANCHOR] = "anchor",   [LINK_TEXT] = "text",         [LINK_FORM] = "form",
    [LINK_REFRESH] = "refresh", [LINK_CALENDAR] = "calendar", [LINK_PDF] = "pdf",
    [LINK_QR] = "qr",           [LINK_OCR] = "ocr",
};

static void add_flag_name(json_t *flag_names, bool is_set, const char *name)
{
    if (is_set)
        json_array_append_new(flag_names, json_string(name));
}

static json_t *get_link_flag_names(const Link *link)
{
    json_t *flag_names = json_array();
    add_flag_name(flag_names, link->is_attached, "attached");
    add_flag_name(flag_names, link->is_hidden, "hidden");
    add_flag_name(flag_names, link->is_indicator, "defanged");
    add_flag_name(flag_names, link->is_image_link, "on-image");
    add_flag_name(flag_names, link->is_obfuscated, "disguised");
    return flag_names;
}

static json_t *get_attachment_flag_names(const Attachment *attachment)
{
    json_t *flag_names = json_array();
    for (const AttachmentTrait *trait = attachment_traits; trait->name; trait++)
        add_flag_name(flag_names, (attachment->flags & trait->flag) != 0, trait->name);
    return flag_names;
}

/*
 * JSON output. The result, its reasons and its links are written directly: building them as a
 * Jansson tree cost `scan --json` 12% more CPU time (15% more instructions) on 1,296 messages.
 */

static void set_string(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_output_create_string(text));
}

static void append_reasons(GString *out, const GArray *reasons)
{
    for (guint i = 0; i < reasons->len; i++) {
        const Reason *reason = &g_array_index(reasons, Reason, i);
        json_auto_t *weight = json_output_create_rounded(reason->weight, WEIGHT_DECIMALS);
        json_output_append_member(g_string_append(out, i ? ", " : ""), "{\"code\": ", reason->code);
        json_output_append_member(out, ", \"detail\": ", reason->detail);
        json_output_append_fragment(g_string_append(out, ", \"weight\": "), weight);
        g_string_append_c(out, '}');
    }
}

static void append_links(GString *out, const ScanResult *result, bool explain)
{
    for (guint i = 0; result->message && i < result->message->links->len; i++) {
        const Link *link = result->message->links->pdata[i];
        UrlScore score = g_array_index(result->link_scores, UrlScore, i);
        json_output_append_member(g_string_append(out, i ? ", " : ""),
                                  "{\"url\": ", link->url->text);
        json_output_append_member(out, ", \"host\": ", link->url->host);
        json_output_append_member(out, ", \"class\": ", score.class_name);
        json_output_append_number(g_string_append(out, ", \"score\": "), score.score);
        if (explain) {
            json_auto_t *flag_names = get_link_flag_names(link);
            json_output_append_member(out, ", \"shown\": ", link->visible_text);
            json_output_append_member(out, ", \"source\": ", link_sources[link->source]);
            if (link->wrapper_url)
                json_output_append_member(out, ", \"carrier\": ", link->wrapper_url->text);
            json_output_append_fragment(g_string_append(out, ", \"traits\": "), flag_names);
        }
        g_string_append_c(out, '}');
    }
}

static json_t *describe_attachments(const Message *message)
{
    json_t *list = json_array();
    for (guint i = 0; message && i < message->attachments->len; i++) {
        const Attachment *attachment = message->attachments->pdata[i];
        json_array_append_new(list, json_pack("{so so}", "name",
                                              json_output_create_string(attachment->name), "traits",
                                              get_attachment_flag_names(attachment)));
    }
    return list;
}

static json_t *describe_contributions(const GArray *items, const char *key)
{
    json_t *list = json_array();
    for (guint i = 0; items && i < items->len; i++) {
        const Contribution *item = &g_array_index(items, Contribution, i);
        json_array_append_new(
            list, json_pack("{so so so}", key, json_output_create_string(item->name), "value",
                            json_output_create_rounded(item->value, WEIGHT_DECIMALS), "weight",
                            json_output_create_rounded(item->weight, WEIGHT_DECIMALS)));
    }
    return list;
}

/* Returns the text of the body, including its uncertain text, and of every document. */
static GString *join_text(const Message *message)
{
    GString *text = g_string_new(message ? message->text->str : "");
    if (message && message->uncertain_text->len)
        g_string_append(g_string_append(text, text->len ? "\n" : ""), message->uncertain_text->str);
    for (guint i = 0; message && i < message->documents->len; i++) {
        const Document *document = message->documents->pdata[i];
        g_string_append(g_string_append(text, text->len ? "\n" : ""), document->text->str);
    }
    return text;
}

static json_t *describe_explanation(const ScanResult *result)
{
    json_t *object = json_object();
    const Message *message = result->message;
    set_string(object, "from", message ? message->from.address : "");
    set_string(object, "from_name", message ? message->from.name : "");
    set_string(object, "subject", message ? message->subject : "");
    g_autoptr(GString) text = join_text(message);
    set_string(object, "text", text->str);
    set_string(object, "uncertain_text", message ? message->uncertain_text->str : "");
    set_string(object, "hidden_text", message ? message->hidden_text->str : "");
    json_object_set_new(object, "attachments", describe_attachments(message));
    json_object_set_new(object, "signals", describe_contributions(result->signals, "name"));
    json_object_set_new(object, "words", describe_contributions(result->words, "word"));
    return object;
}

static void append_authentication(GString *out, const LookupResult *lookup)
{
    if (!lookup->report.is_checked && lookup->authentication == AUTH_UNKNOWN)
        return;
    json_output_append_member(
        out, ", \"auth\": {\"result\": ", auth_get_result_name(lookup->authentication));
    if (lookup->report.is_checked) {
        json_output_append_member(out, ", \"spf\": ", auth_status_get_name(lookup->report.spf));
        json_output_append_member(out, ", \"dkim\": ", auth_status_get_name(lookup->report.dkim));
        json_output_append_member(out, ", \"dmarc\": ", auth_status_get_name(lookup->report.dmarc));
    }
    g_string_append_c(out, '}');
}

static void append_decision(GString *out, const ScanDecision *scan_decision)
{
    const Decision *decision = scan_decision->decision;
    json_output_append_member(out, ", \"action\": ", action_get_name(decision->enforcing_action));
    g_string_append(out, ", \"recipients\": [");
    for (guint i = 0; i < decision->outcomes->len; i++) {
        const RecipientOutcome *outcome = &g_array_index(decision->outcomes, RecipientOutcome, i);
        json_output_append_member(g_string_append(out, i ? ", " : ""),
                                  "{\"address\": ", scan_decision->recipients->pdata[i]);
        json_output_append_member(out, ", \"verdict\": ", verdict_get_name(outcome->verdict));
        json_output_append_member(out,
                                  ", \"action\": ", action_get_name(outcome->requested_action));
        if (outcome->rule_name)
            json_output_append_member(out, ", \"rule\": ", outcome->rule_name);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

void scan_output_append_json(GString *out, const FoundMail *mail, const ScanResult *result,
                             const ScanDecision *decision, bool explain)
{
    json_output_append_member(out, "{\"path\": ", mail->path);
    if (mail->line)
        g_string_append_printf(out, ", \"line\": %u", mail->line);
    json_output_append_member(out, ", \"verdict\": ", verdict_get_name(result->verdict));
    json_output_append_number(g_string_append(out, ", \"score\": "), result->score);
    append_authentication(out, &result->lookup);
    if (decision)
        append_decision(out, decision);
    append_reasons(g_string_append(out, ", \"reasons\": ["), result->reasons);
    append_links(g_string_append(out, "], \"links\": ["), result, explain);
    g_string_append_c(out, ']');
    if (explain) {
        json_auto_t *explanation = describe_explanation(result);
        json_output_append_fragment(g_string_append(out, ", "), explanation);
    }
    g_string_append(out, "}\n");
}

/* Text output. */

/* Appends `line` escaped, so that text from the sender cannot inject a line break. */
static void add_escaped_line(GString *out, const char *line)
{
    g_autofree char *escaped = escape_line(line);
    g_string_append_c(g_string_append(out, g_strchomp(escaped)), '\n');
}

G_GNUC_PRINTF(2, 3) static void add_line(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_escaped_line(out, line);
}

/* Returns `flag_names` as " (first, second)", or "" if it is empty, and releases the array. */
static char *join_flag_names(json_t *flag_names)
{
    GString *text = g_string_new(nullptr);
    size_t i = 0;
    const json_t *flag_name = nullptr;
    json_array_foreach (flag_names, i, flag_name)
        g_string_append_printf(text, "%s%s", i ? ", " : " (", json_string_value(flag_name));
    json_decref(flag_names);
    return g_string_free(g_string_append(text, text->len ? ")" : ""), false);
}

static void add_quoted_text(GString *out, const char *title, const GString *text)
{
    if (text->len == 0)
        return;
    add_line(out, "  %s", title);
    for (const char *cursor = text->str; *cursor;) {
        size_t length = strcspn(cursor, "\n");
        g_autofree char *line = g_strdelimit(g_strndup(cursor, length), "\t\r", ' ');
        add_line(out, "    | %s", line);
        cursor += length + (cursor[length] == '\n');
    }
}

static void add_links(GString *out, const ScanResult *result)
{
    const GPtrArray *links = result->message->links;
    if (links->len > 0)
        add_line(out, "  Links");
    for (guint i = 0; i < links->len; i++) {
        const Link *link = links->pdata[i];
        UrlScore score = g_array_index(result->link_scores, UrlScore, i);
        g_autofree char *flag_names = join_flag_names(get_link_flag_names(link));
        add_line(out, "    %s", link->url->text);
        add_line(out, "      %s %.4f, from %s%s", score.class_name, score.score,
                 link_sources[link->source], flag_names);
        if (*link->visible_text && link->source != LINK_TEXT)
            add_line(out, "      shown as: %s", link->visible_text);
        if (link->wrapper_url)
            add_line(out, "      carried by: %s", link->wrapper_url->text);
    }
}

static void add_attachments(GString *out, const GPtrArray *attachments)
{
    if (attachments->len > 0)
        add_line(out, "  Attachments");
    for (guint i = 0; i < attachments->len; i++) {
        const Attachment *attachment = attachments->pdata[i];
        g_autofree char *flag_names = join_flag_names(get_attachment_flag_names(attachment));
        add_line(out, "    %s%s", *attachment->name ? attachment->name : "[no name]", flag_names);
    }
}

static void add_contributions(GString *out, const char *title, const GArray *items)
{
    if (!items || items->len == 0)
        return;
    add_line(out, "  %-9s %8s", title, "value");
    for (guint i = 0; i < items->len; i++) {
        const Contribution *item = &g_array_index(items, Contribution, i);
        add_line(out, "    %+6.2f  %8.3g  %s", item->weight, item->value, item->name);
    }
}

static void add_message(GString *out, const ScanResult *result)
{
    const Message *message = result->message;
    add_line(out, "  From: %s%s<%s>", message->from.name, *message->from.name ? " " : "",
             message->from.address);
    add_line(out, "  Subject: %s", message->subject);
    add_quoted_text(out, "Text", message->text);
    for (guint i = 0; i < message->documents->len; i++) {
        const Document *document = message->documents->pdata[i];
        g_autofree char *title =
            g_strconcat("Text of ", *document->name ? document->name : "an attachment", nullptr);
        add_quoted_text(out, title, document->text);
    }
    add_quoted_text(out, "Text that only some clients show", message->uncertain_text);
    add_quoted_text(out, "Hidden text", message->hidden_text);
    add_links(out, result);
    add_attachments(out, message->attachments);
    add_contributions(out, "Signals", result->signals);
    add_contributions(out, "Words", result->words);
    g_string_append_c(out, '\n');
}

static void add_decision(GString *out, const ScanDecision *scan_decision)
{
    const Decision *decision = scan_decision->decision;
    add_line(out, "  Action: %s", action_get_name(decision->enforcing_action));
    for (guint i = 0; i < decision->outcomes->len; i++) {
        const RecipientOutcome *outcome = &g_array_index(decision->outcomes, RecipientOutcome, i);
        const char *address = scan_decision->recipients->pdata[i];
        add_line(out, "    %s: %s, %s%s%s", *address ? address : "[no recipient]",
                 verdict_get_name(outcome->verdict), action_get_name(outcome->requested_action),
                 outcome->rule_name ? ", rule " : "", outcome->rule_name ? outcome->rule_name : "");
    }
}

void scan_output_append_text(GString *out, const FoundMail *mail, const ScanResult *result,
                             const ScanDecision *decision, bool explain)
{
    g_autofree char *location = mail_walk_format_location(mail);
    add_line(out, "%s: %s %.4f", location, verdict_get_name(result->verdict), result->score);
    for (guint i = 0; i < result->reasons->len; i++) {
        const Reason *reason = &g_array_index(result->reasons, Reason, i);
        char weight[G_ASCII_DTOSTR_BUF_SIZE];
        g_snprintf(weight, sizeof weight, "    %+6.2f  ", reason->weight);
        g_string_append(g_string_append(g_string_append(out, weight), reason->code), ": ");
        add_escaped_line(out, reason->detail);
    }
    g_autofree char *auth = auth_report_format(result->lookup.report);
    if (auth)
        add_line(out, "  Authentication: %s", auth);
    if (decision)
        add_decision(out, decision);
    if (explain && result->message)
        add_message(out, result);
}

json_t *scan_output_describe_url(const char *url, UrlScore score)
{
    return json_pack("{so ss sf}", "url", json_output_create_string(url), "class", score.class_name,
                     "score", score.score);
}
