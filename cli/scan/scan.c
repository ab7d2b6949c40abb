/* phishweir scan: classifies the messages in files, mailboxes and directories. */
#include "base/error.h"
#include "base/mail/address.h"
#include "base/pipeline.h"
#include "base/system/heap.h"
#include "cli/common/commands.h"
#include "cli/scan/scan_output.h"
#include "features/blocklist/feed_match.h"
#include "features/containers/containers.h"
#include "features/message/budget.h"
#include "history/service/message_history.h"
#include "history/store/history_reader.h"
#include "policy/reason_allowance.h"
#include "quarantine/response/link_block.h"
#include "quarantine/store/store.h"
#include "settings/invocation.h"
#include "settings/link_lists.h"

/* With a lower threshold, malloc unmaps each image buffer, causing page faults on every message. */
constexpr int MMAP_THRESHOLD_BYTES = 32 << 20;

static_assert(MAIL_WALK_MAX_BYTES > LIMIT_MESSAGE_BYTES);

typedef struct {
    gboolean json;
    gboolean explain;
    Thresholds thresholds;
    const Settings *settings;
    const HistoryIndex *history; /* nullptr if no history applies. */
    const Policy *policy;        /* nullptr if the settings and options call for no decision. */
    char **recipients;           /* The values of --recipient, or nullptr. */
    GPtrArray *scanners;         /* One Scanner per thread. */
    Pipeline *pipeline;
    size_t verdict_counts[VERDICT_UNSCANNED + 1];
    int error_status;
} ScanState;

typedef struct {
    GBytes *bytes;
    char *path;
    guint line;
    Verdict verdict;
    GString *output;
    GError *error;
} ScanJob;

static bool request_ocr_permission(const MessageFacts *conclusive_facts, void *data)
{
    const ScanState *state = data;
    return !conclusive_facts ||
           history_is_header_sender_established(state->history, state->settings, conclusive_facts);
}

static void run_scan_job(gpointer item, guint thread, gpointer data)
{
    ScanJob *job = item;
    const ScanState *state = data;
    size_t size = 0;
    const guint8 *bytes = g_bytes_get_data(job->bytes, &size);
    g_autoptr(ScanResult) result = scanner_scan(state->scanners->pdata[thread], bytes, size,
                                                MESSAGE_SCOPE_ALL, state->explain);
    if (result->verdict != VERDICT_UNSCANNED)
        result->verdict = verdict_from_score(result->score, result->past_limit, state->thresholds);
    bool is_anomalous = state->history && history_adjust_result(state->history, state->settings,
                                                                state->thresholds, result);
    g_autoptr(ScanDecision) decision =
        state->policy ? scan_policy_decide(state->policy, state->recipients, is_anomalous, result)
                      : nullptr;

    job->verdict = result->verdict;
    job->error = g_steal_pointer(&result->error);
    job->output = g_string_new(nullptr);
    FoundMail mail = {.path = job->path, .line = job->line};
    (state->json ? scan_output_append_json : scan_output_append_text)(job->output, &mail, result,
                                                                      decision, state->explain);
}

static void print_job(gpointer item, gpointer data)
{
    ScanJob *job = item;
    ScanState *state = data;
    fputs(job->output->str, stdout);
    state->verdict_counts[job->verdict]++;
    if (job->error)
        state->error_status = error_report(job->error);

    g_clear_error(&job->error);
    g_string_free(job->output, true);
    g_bytes_unref(job->bytes);
    g_free(job->path);
    g_free(job);
}

static bool add_job(const FoundMail *mail, gpointer data)
{
    ScanJob *job = g_new(ScanJob, 1);
    *job = (ScanJob){
        .bytes = g_bytes_ref(mail->bytes),
        .path = g_strdup(mail->path),
        .line = mail->line,
    };
    pipeline_push(((ScanState *)data)->pipeline, job, g_bytes_get_size(mail->bytes));
    return !ferror(stdout);
}

static bool on_input_error(const GError *error, gpointer data)
{
    ((ScanState *)data)->error_status = error_report(error);
    return true;
}

static void print_summary(const ScanState *state)
{
    size_t total = 0;
    g_autoptr(GString) parts = g_string_new(nullptr);
    for (Verdict verdict = VERDICT_CLEAN; verdict <= VERDICT_UNSCANNED; verdict++) {
        if (state->verdict_counts[verdict] > 0)
            g_string_append_printf(parts, "%s %zu %s", total ? "," : ":",
                                   state->verdict_counts[verdict], verdict_get_name(verdict));
        total += state->verdict_counts[verdict];
    }
    fflush(stdout);
    if (total != 1 && (total > 0 || !state->error_status))
        fprintf(stderr, "%zu messages%s\n", total, parts->str);
}

static int scan_paths(ScanState *state, char **paths)
{
    heap_configure((HeapOptions){.mmap_threshold = MMAP_THRESHOLD_BYTES});
    state->pipeline =
        pipeline_new(&(PipelineSettings){state->scanners->len, run_scan_job, print_job, state});
    const MailVisitor visitor = {add_job, on_input_error, state, containers_convert_msg};
    while (*paths && mail_walk_visit_path(*paths, &visitor))
        paths++;
    pipeline_free(state->pipeline);

    if (!state->json)
        print_summary(state);
    if (state->error_status)
        return state->error_status;
    return state->verdict_counts[VERDICT_PHISH] > 0 ? EXIT_FOUND : EX_OK;
}

static GPtrArray *create_scanners(const Model *model, const LocalConfig *local_config,
                                  const LinkSet *feeds, DnsResolver *resolver, guint count)
{
    GPtrArray *scanners = g_ptr_array_new_with_free_func((GDestroyNotify)scanner_free);
    while (scanners->len < count) {
        Scanner *scanner = scanner_new(model, local_config);
        scanner->feeds = feeds;
        scanner->resolver = resolver;
        g_ptr_array_add(scanners, scanner);
    }
    return scanners;
}

/* As for the history, it is no error if the store is absent, or is the service's and unreadable. */
static GHashTable *load_link_blocks(const Settings *settings)
{
    if (!*settings->report_recipients)
        return nullptr;
    gint64 now = store_get_current_time();
    bool has_table = false;
    g_autoptr(GError) warning = nullptr;
    g_autoptr(Db) db = db_open(settings_get_store_location(settings), false, &warning);
    g_autoptr(GHashTable) blocks =
        db && db_has_table(db, "link_blocks", &has_table, &warning) && has_table
            ? link_block_load(db, now, &warning)
            : nullptr;
    if (warning && warning->code != EX_NOINPUT &&
        (warning->code != EX_NOPERM || settings->quarantine_store)) {
        g_prefix_error(&warning, "warning: scanning without the link blocks: ");
        error_report(warning);
    }
    g_autofree char *text = blocks ? link_block_format(blocks, now) : nullptr;
    return text ? feed_match_parse_blocks(text) : nullptr;
}

static HistoryIndex *open_history(const Settings *settings)
{
    g_autoptr(GError) warning = nullptr;
    HistoryIndex *history = history_open_index(settings, &warning);
    if (warning) {
        g_prefix_error(&warning, "warning: scanning without the history: ");
        error_report(warning);
    }
    return history;
}

/* Returns whether the settings can make a verdict or an action depend on more than the score. */
static bool has_conditional_policy(const Settings *settings)
{
    return settings->site_rules->len || g_hash_table_size(settings->sections) ||
           *settings->allow_senders || *settings->deny_senders || *settings->deny_links;
}

int command_run_scan([[maybe_unused]] int argc, char **argv)
{
    ScanState state = {0};
    int job_count = 1;
    g_autofree char *model_path = nullptr;
    g_auto(GStrv) recipients = nullptr;
    const GOptionEntry options[] = {
        COMMAND_FLAG("json", 0, &state.json, "Print one JSON object per message"),
        COMMAND_FLAG("explain", 0, &state.explain,
                     "Show the text, links, signals and words that the classifier used"),
        INVOCATION_MODEL_OPTION(&model_path),
        {"recipient", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &recipients,
         "Apply the policy for ADDRESS instead of To and Cc; may be repeated", "ADDRESS"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &job_count, "Scan in N threads; 0 is one per core", "N"},
        {0},
    };
    const CommandSyntax syntax = {
        .summary = "Classifies mail. A PATH is a message, an mbox, a Maildir, a directory tree, "
                   "or - for standard input.",
        .operands = "PATH...",
        .options = options,
    };
    g_autoptr(GError) error = nullptr;
    g_autoptr(Invocation) invocation = invocation_new(&syntax, argv, &error);
    if (!invocation)
        return error_report(error);
    if (!invocation->operands[0])
        return command_report_usage_error("expected a file or directory, or - for standard input");
    for (char **recipient = recipients; recipient && *recipient; recipient++)
        if (!address_is_plain(*recipient))
            return command_report_usage_error("--recipient: expected one address, not \"%s\"",
                                              *recipient);
    if (!reason_allowance_check_codes(invocation->settings, &error))
        return error_report(error);
    guint thread_count = pipeline_resolve_thread_count(job_count, &error);
    if (!thread_count)
        return error_report(error);

    g_autoptr(Model) model = invocation_open_model(invocation, model_path, &error);
    if (!model)
        return error_report(error);
    g_autoptr(LocalConfig) local_config =
        settings_create_local_config(invocation->settings, &error);
    g_autoptr(DnsResolver) resolver = nullptr;
    if (!local_config || !invocation_create_resolver(invocation, &resolver, &error))
        return error_report(error);

    g_autoptr(LinkSet) feeds = settings_load_feeds(invocation->settings, &error);
    g_autoptr(LinkSet) denied_links =
        feeds ? settings_load_denied_links(invocation->settings, &error) : nullptr;
    if (!denied_links)
        return error_report(error);

    g_autoptr(GPtrArray) scanners =
        create_scanners(model, local_config, feeds, resolver, thread_count);
    g_autoptr(HistoryIndex) history = open_history(invocation->settings);
    g_autoptr(GHashTable) link_blocks = load_link_blocks(invocation->settings);
    for (guint i = 0; i < scanners->len; i++) {
        Scanner *scanner = scanners->pdata[i];
        scanner->facts_scope = history ? FACTS_SCOPE_RECEIVED : FACTS_SCOPE_NONE;
        scanner->link_blocks = link_blocks;
        scanner->conclusive_score =
            settings_get_conclusive_score(invocation->settings, model_get_thresholds(model));
        scanner->request_ocr_permission = request_ocr_permission;
        scanner->permission_data = &state;
    }
    state.settings = invocation->settings;
    state.history = history;
    state.scanners = scanners;
    state.thresholds =
        rule_get_thresholds(&invocation->settings->rule, model_get_thresholds(model));
    g_autoptr(Policy) policy =
        recipients || has_conditional_policy(invocation->settings)
            ? policy_new(g_steal_pointer(&invocation->settings),
                         &(ModelMetadata){.thresholds = model_get_thresholds(model)})
            : nullptr;
    if (policy)
        policy_set_denied_links(policy, g_steal_pointer(&denied_links));
    state.policy = policy;
    state.recipients = recipients;
    return scan_paths(&state, invocation->operands);
}
