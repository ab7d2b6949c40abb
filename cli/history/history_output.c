/* Prints the results of the history commands, as text or as JSON lines. */
#include "cli/history/history_output.h"

#include "base/escape.h"
#include "base/json_output.h"
#include "quarantine/format/display.h"

#include <stdio.h>

static const struct {
    const char *key, *description;
} import_outcomes[IMPORT_OUTCOME_COUNT] = {
    [IMPORT_SENT] = {"sent", "sent"},
    [IMPORT_AUTHENTICATED] = {"authenticated", "received and authenticated"},
    [IMPORT_UNAUTHENTICATED] = {"unauthenticated",
                                "received without authentication, which establish no sender"},
    [IMPORT_PHISH] = {"phish", "skipped: phishing"},
    [IMPORT_REPEATED] = {"repeated", "skipped: already imported"},
    [IMPORT_AUTOMATIC] = {"automatic", "skipped: bounces, automatic replies and own bulk mail"},
    [IMPORT_UNDATED] = {"undated", "skipped: no Date header, or one in the future"},
    [IMPORT_EXPIRED] = {"expired", "skipped: older than history_retention"},
    [IMPORT_FOREIGN] = {"foreign", "skipped: not from (--sent) or to (--received) own_domains"},
    [IMPORT_UNREADABLE] = {"unreadable", "skipped: unreadable, or no From address"},
};

static GList *list_sorted_keys(GHashTable *set)
{
    return g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strcmp);
}

static json_t *create_correspondent_array(GHashTable *correspondents)
{
    json_t *array = json_array();
    g_autoptr(GList) items = list_sorted_keys(correspondents);
    for (const GList *item = items; item; item = item->next)
        json_array_append_new(array, json_output_create_string(item->data));
    return array;
}

static void print_correspondents(const char *heading, GHashTable *correspondents)
{
    g_autoptr(GList) items = list_sorted_keys(correspondents);
    if (items)
        puts(heading);
    for (const GList *item = items; item; item = item->next) {
        g_autofree char *correspondent = escape_line(item->data);
        printf("    %s\n", correspondent);
    }
}

static void print_import_json(const ImportReport *report)
{
    json_auto_t *object = json_object();
    for (ImportOutcome outcome = 0; outcome < IMPORT_OUTCOME_COUNT; outcome++)
        json_object_set_new(object, import_outcomes[outcome].key,
                            json_integer(report->counts[outcome]));
    json_object_set_new(object, "account_changes",
                        create_correspondent_array(report->account_changes));
    json_object_set_new(object, "second_accounts",
                        create_correspondent_array(report->second_accounts));
    json_output_print_line(object);
}

void history_output_print_import(const ImportReport *report, const Settings *settings, bool json)
{
    if (json) {
        print_import_json(report);
        return;
    }
    size_t total_count = 0;
    for (ImportOutcome outcome = 0; outcome < IMPORT_OUTCOME_COUNT; outcome++)
        total_count += report->counts[outcome];
    g_autofree char *total = display_format_count(total_count, "message");
    printf("Read %s\n", total);
    for (ImportOutcome outcome = 0; outcome < IMPORT_OUTCOME_COUNT; outcome++)
        if (report->counts[outcome] > 0)
            printf("%8zu %s\n", report->counts[outcome], import_outcomes[outcome].description);
    if (report->counts[IMPORT_UNAUTHENTICATED] > 0 && !*settings->trusted_auth_ids)
        puts("If your mail server added Authentication-Results headers, set trusted_auth_ids and "
             "import again.");
    print_correspondents(
        "These correspondents have changed their bank account. Verify each change, and then "
        "run `phishweir history accept`:",
        report->account_changes);
    print_correspondents(
        "These correspondents have used two bank accounts from the start, and both are now on "
        "record. Run `phishweir history forget` for any that has only one:",
        report->second_accounts);
}

static json_t *create_time(gint64 time)
{
    char text[DISPLAY_TIME_SIZE];
    return time ? json_string(display_format_time(time, DISPLAY_FORMAT_ISO, text)) : json_null();
}

static const char *get_status_name(HistoryState state)
{
    return state & HISTORY_ESTABLISHED ? "established" : state ? "seen" : "unknown";
}

static void add_observations(json_t *object, const char *direction, ObservationSummary summary)
{
    if (summary.day_count > 0)
        json_object_set_new(object, direction,
                            json_pack("{s:o, s:o}", "first", create_time(summary.first_time),
                                      "last", create_time(summary.last_time)));
}

static void add_summary(json_t *object, const CorrespondentSummary *summary)
{
    json_object_set_new(object, "own_domain", json_output_create_string(summary->scope));
    add_observations(object, "received", summary->received);
    add_observations(object, "sent", summary->sent);
    json_object_update_new(
        object,
        json_pack("{s:b, s:b, s:i, s:i, s:i, s:i, s:i, s:i, s:i}", "always_authenticated",
                  (summary->state & HISTORY_ALWAYS_AUTHENTICATED) != 0, "reported",
                  (summary->state & HISTORY_REPORTED) != 0, "addresses", summary->address_count,
                  "contact_names", summary->name_count, "colleague_names", summary->colleague_count,
                  "link_sites", summary->link_site_count, "reply_addresses",
                  summary->reply_to_count, "accounts", summary->account_count, "pending_accounts",
                  summary->pending_account_count));
    if (summary->pending_account_count > 0)
        json_object_set_new(object, "pending_account_time",
                            create_time(summary->pending_account_time));
}

void history_output_print_summary(const HistorySubject *subject,
                                  const CorrespondentSummary *summary, bool json)
{
    json_auto_t *object =
        json_pack("{s:o, s:s}", "correspondent", json_output_create_string(subject->correspondent),
                  "status", get_status_name(summary ? summary->state : 0));
    if (subject->address) {
        json_object_set_new(object, "address", json_output_create_string(subject->address));
        json_object_set_new(object, "address_known",
                            json_boolean(summary && summary->address_state));
    }
    if (summary)
        add_summary(object, summary);
    g_autoptr(GString) out = g_string_new(nullptr);
    (json ? json_output_append_line : json_output_append_outline)(out, object);
    fputs(out->str, stdout);
}

void history_output_print_acceptance(const HistorySubject *subject, Acceptance acceptance)
{
    g_autofree char *correspondent = escape_line(subject->correspondent);
    g_autofree char *scope = escape_line(subject->scope);
    printf("Accepted %s for %s", correspondent, scope);
    char time[DISPLAY_TIME_SIZE];
    if (acceptance.account_count + acceptance.reply_to_count == 0)
        puts("; no new bank account or Reply-To address was pending");
    else if (!acceptance.message_time)
        puts(", with the given bank account");
    else
        printf(", with the new %s in its message of %s\n",
               !acceptance.reply_to_count  ? "bank account"
               : !acceptance.account_count ? "Reply-To address"
                                           : "bank account and Reply-To address",
               display_format_time(acceptance.message_time, DISPLAY_FORMAT_SHORT, time));
}
