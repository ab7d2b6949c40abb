/* phishweir history import: fills the correspondent history from existing mailboxes. */
#include "cli/history/history_import.h"

#include "base/error.h"
#include "base/mail/mail_walk.h"
#include "base/pipeline.h"
#include "classifier/scan.h"
#include "cli/common/store_access.h"
#include "cli/history/history_output.h"
#include "features/containers/containers.h"
#include "features/facts/header_facts.h"

typedef struct {
    GPtrArray *scanners; /* One Scanner per thread. */
    Pipeline *pipeline;
    Importer *importer;
    bool is_sent; /* The direction of the path that is being read. */
    int error_status;
} ImportState;

typedef struct {
    GBytes *bytes;
    bool is_sent;
    gint64 date;
    ScanResult *result;
} ImportJob;

static void scan_job(gpointer item, guint thread, gpointer data)
{
    ImportJob *job = item;
    const ImportState *state = data;
    Scanner *scanner = state->scanners->pdata[thread];
    scanner->facts_scope = job->is_sent ? FACTS_SCOPE_SENT : FACTS_SCOPE_RECEIVED;
    size_t size = 0;
    const guint8 *bytes = g_bytes_get_data(job->bytes, &size);
    /* An expired message is only counted, which its headers suffice for. */
    job->date = header_facts_read_date((Bytes){(const char *)bytes, size});
    MessageScope scope =
        importer_is_expired(state->importer, job->date) ? MESSAGE_SCOPE_HEADERS : MESSAGE_SCOPE_ALL;
    job->result = scanner_scan(scanner, bytes, size, scope, false);
}

static void finish_job(gpointer item, gpointer data)
{
    ImportJob *job = item;
    ImportState *state = data;
    if (job->result->error)
        state->error_status = error_report(job->result->error);
    importer_add_message(state->importer, job->result, job->date, job->is_sent);
    scan_result_free(job->result);
    g_bytes_unref(job->bytes);
    g_free(job);
}

static bool add_job(const FoundMail *mail, gpointer data)
{
    ImportState *state = data;
    ImportJob *job = g_new(ImportJob, 1);
    *job = (ImportJob){.bytes = g_bytes_ref(mail->bytes), .is_sent = state->is_sent};
    pipeline_push(state->pipeline, job, g_bytes_get_size(mail->bytes));
    return true;
}

static bool on_input_error(const GError *error, gpointer data)
{
    ((ImportState *)data)->error_status = error_report(error);
    return true;
}

static void read_paths(ImportState *state, char **paths, bool is_sent)
{
    const MailVisitor visitor = {add_job, on_input_error, state, containers_convert_msg};
    state->is_sent = is_sent;
    for (; paths && *paths; paths++)
        mail_walk_visit_path(*paths, &visitor);
}

[[nodiscard]] static bool check_settings(const Settings *settings, GError **error)
{
    if (!settings->history_retention)
        return error_set(error, EX_CONFIG, "history_retention is 0, so no history is kept");
    bool is_valid = db_check_location(settings_get_store_location(settings), error);
    g_prefix_error(error, "quarantine_store: ");
    return is_valid;
}

/* The mailboxes are read before this, while a process that started as root can still open them. */
[[nodiscard]] static const ImportReport *write_history(Importer *importer, const Settings *settings,
                                                       GError **error)
{
    g_autoptr(Db) db = store_access_create(settings, error);
    return db ? importer_run(importer, db, error) : nullptr;
}

int history_run_import([[maybe_unused]] int argc, char **argv)
{
    g_auto(GStrv) sent_paths = nullptr, received_paths = nullptr;
    g_autofree char *model_path = nullptr;
    gboolean json = false;
    int job_count = 1;
    const GOptionEntry options[] = {
        {"sent", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sent_paths,
         "Mail that the site's users sent; repeatable", "PATH"},
        {"received", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &received_paths,
         "Mail that they received; repeatable", "PATH"},
        COMMAND_FLAG("json", 0, &json, "Print the summary as one JSON object"),
        INVOCATION_MODEL_OPTION(&model_path),
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &job_count, "Scan in N threads; 0 is one per core", "N"},
        {0},
    };
    const CommandSyntax syntax = {
        .summary = "Learns the site's correspondents from existing mail, in the order of its Date "
                   "headers.\nA PATH is as for scan.",
        .options = options,
    };
    g_autoptr(GError) error = nullptr;
    g_autoptr(Invocation) invocation = invocation_new(&syntax, argv, &error);
    if (!invocation)
        return error_report(error);
    if (!sent_paths && !received_paths)
        return command_report_usage_error("expected --sent PATH or --received PATH");
    const Settings *settings = invocation->settings;
    guint thread_count = pipeline_resolve_thread_count(job_count, &error);
    if (!thread_count || !check_settings(settings, &error))
        return error_report(error);
    g_autoptr(Model) model = invocation_open_model(invocation, model_path, &error);
    g_autoptr(LocalConfig) local_config =
        model ? settings_create_local_config(settings, &error) : nullptr;
    if (!local_config)
        return error_report(error);

    g_autoptr(GPtrArray) scanners = g_ptr_array_new_with_free_func((GDestroyNotify)scanner_free);
    while (scanners->len < thread_count)
        g_ptr_array_add(scanners, scanner_new(model, local_config));
    g_autoptr(Importer) importer =
        importer_new(settings, rule_get_thresholds(&settings->rule, model_get_thresholds(model)));
    ImportState state = {.scanners = scanners, .importer = importer};
    state.pipeline = pipeline_new(&(PipelineSettings){thread_count, scan_job, finish_job, &state});
    read_paths(&state, sent_paths, true);
    read_paths(&state, received_paths, false);
    pipeline_free(state.pipeline);

    const ImportReport *report = write_history(importer, settings, &error);
    if (!report)
        return error_report(error);
    history_output_print_import(report, settings, json);
    return state.error_status;
}
