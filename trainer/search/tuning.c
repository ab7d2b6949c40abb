/* The options common to all training commands, and hyperparameter selection. */
#include "trainer/search/tuning.h"

#include "base/error.h"
#include "base/parallel.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

constexpr int UNSET = G_MININT;
constexpr int DEFAULT_BUDGET = 40;
constexpr int MAX_BUDGET = 1000000;
constexpr int MAX_THREADS = 64;

GOptionEntry *training_options_init(TrainingOptions *options)
{
    *options = (TrainingOptions){.seed = 1, .budget = UNSET};
    const GOptionEntry entries[] = {
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &options->output, "Write the model to MODEL",
         "MODEL"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &options->seed, "Random seed (default: 1)", "N"},
        {"threads", 'j', 0, G_OPTION_ARG_INT, &options->threads,
         "Use N threads (default: one per core)", "N"},
        {"tune", 0, 0, G_OPTION_ARG_STRING, &options->optimizer,
         "Search for hyperparameters with the optimizer NAME", "NAME"},
        {"budget", 0, 0, G_OPTION_ARG_INT, &options->budget,
         "Maximum number of networks that the search trains (default: 40)", "EVALUATIONS"},
        {"time", 0, 0, G_OPTION_ARG_DOUBLE, &options->seconds,
         "Start no evaluation after SECONDS of searching", "SECONDS"},
        {"resume", 0, 0, G_OPTION_ARG_FILENAME, &options->checkpoint_path,
         "Append each evaluation to the checkpoint FILE, and resume from it", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->assignments,
         "Fix a hyperparameter; repeatable", "NAME=VALUE"},
        {"record", 0, 0, G_OPTION_ARG_FILENAME, &options->record_path,
         "Write the search record to FILE", "FILE"},
        {"tuned", 0, 0, G_OPTION_ARG_FILENAME, &options->tuned_path,
         "Read the hyperparameters from the search record FILE", "FILE"},
        {0},
    };
    return g_memdup2(entries, sizeof entries);
}

[[nodiscard]] static bool check_writable(const char *path, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, EX_CANTCREAT, "cannot write %s: it is not a regular file", path);
    return access(directory, W_OK) == 0 ||
           error_set(error, EX_CANTCREAT, "cannot write %s: %s", path, g_strerror(errno));
}

bool training_options_apply(const TrainingOptions *options, GError **error)
{
    if (!options->output)
        return error_set(error, EX_USAGE, "--output is required: the path of the model to write");
    if (options->budget != UNSET && (options->budget < 1 || options->budget > MAX_BUDGET))
        return error_set(error, EX_USAGE, "--budget %d is out of range 1..%d", options->budget,
                         MAX_BUDGET);
    if (!(options->seconds >= 0 && isfinite(options->seconds)))
        return error_set(error, EX_USAGE,
                         "--time %g must be a finite, non-negative number of seconds",
                         options->seconds);
    if (!options->optimizer && (options->budget != UNSET || options->seconds > 0))
        return error_set(error, EX_USAGE, "--budget and --time require a search; add --tune");
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return error_set(error, EX_USAGE, "--threads %d is out of range 1..%d", options->threads,
                         MAX_THREADS);
    if (options->record_path && !options->optimizer)
        return error_set(error, EX_USAGE, "--record requires a search; add --tune");
    /* OpenBLAS has buffers for a limited number of threads. */
    parallel_set_thread_count(options->threads ? (guint)options->threads
                                               : MIN(g_get_num_processors(), MAX_THREADS));
    return (!options->optimizer || optimizer_find(options->optimizer, error)) &&
           check_writable(options->output, error) &&
           (!options->checkpoint_path || check_writable(options->checkpoint_path, error)) &&
           (!options->record_path || check_writable(options->record_path, error));
}

json_t *read_json_file(const char *path, GError **error)
{
    g_autofree char *text = nullptr;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, error))
        return nullptr;
    json_error_t json_error;
    json_t *value = json_loadb(text, size, 0, &json_error);
    if (!value)
        error_set(error, EX_DATAERR, "%s:%d: %s", path, json_error.line, json_error.text);
    return value;
}

[[nodiscard]] static Variable *set_hyperparameter(Hyperparameters *hyperparameters,
                                                  const char *name, double value, GError **error)
{
    g_autoptr(GString) names = g_string_new(nullptr);
    for (guint i = 0; i < hyperparameters->variables->len; i++) {
        Variable *variable = &g_array_index(hyperparameters->variables, Variable, i);
        g_string_append_printf(names, "%s%s", i ? ", " : "", variable->name);
        if (strcmp(variable->name, name) != 0)
            continue;
        bool is_integer = variable_is_integer(variable);
        if (value >= variable->low && value <= variable->high &&
            (!is_integer || value == round(value))) {
            hyperparameters->values[i] = variable->initial = value;
            return variable;
        }
        error_set(error, EX_USAGE, "%s must be %s from %g to %g", name,
                  is_integer ? "an integer" : "a number", variable->low, variable->high);
        return nullptr;
    }
    error_set(error, EX_USAGE, "unknown hyperparameter \"%s\"; choose from %s", name, names->str);
    return nullptr;
}

[[nodiscard]] static bool load_search_record(Hyperparameters *hyperparameters, const char *path,
                                             GError **error)
{
    if (!(hyperparameters->search = read_json_file(path, error)))
        return false;
    json_t *best = json_object_get(hyperparameters->search, "best");
    if (!json_is_object(best))
        return error_set(error, EX_DATAERR, "%s: not a search record: \"best\" is missing", path);
    for (void *iterator = json_object_iter(best); iterator;
         iterator = json_object_iter_next(best, iterator)) {
        json_t *value = json_object_iter_value(iterator);
        if (!set_hyperparameter(hyperparameters, json_object_iter_key(iterator),
                                json_is_number(value) ? json_number_value(value) : NAN, error)) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
    }
    return true;
}

[[nodiscard]] static bool apply_assignment(Hyperparameters *hyperparameters, const char *assignment,
                                           GError **error)
{
    g_autofree char *name = g_strndup(assignment, strcspn(assignment, "="));
    const char *text = assignment + strlen(name) + (assignment[strlen(name)] == '=');
    char *end;
    double value = g_ascii_strtod(text, &end);
    Variable *variable =
        set_hyperparameter(hyperparameters, name, *text && !*end ? value : NAN, error);
    if (variable)
        variable->kind = variable_is_integer(variable) ? VARIABLE_FIXED_INTEGER : VARIABLE_FIXED;
    return variable != nullptr;
}

bool hyperparameters_init(Hyperparameters *hyperparameters, const Variable *variables, guint count,
                          const TrainingOptions *options, GError **error)
{
    hyperparameters->variables =
        g_array_append_vals(g_array_new(false, false, sizeof(Variable)), variables, count);
    hyperparameters->values = g_new(double, count);
    for (guint i = 0; i < count; i++)
        hyperparameters->values[i] = variables[i].initial;
    if (options->tuned_path && !load_search_record(hyperparameters, options->tuned_path, error))
        return false;
    for (char **assignment = options->assignments; assignment && *assignment; assignment++)
        if (!apply_assignment(hyperparameters, *assignment, error))
            return false;
    return true;
}

static json_t *values_to_json(const Hyperparameters *hyperparameters)
{
    return variables_to_json((const Variable *)hyperparameters->variables->data,
                             hyperparameters->variables->len, hyperparameters->values);
}

bool hyperparameters_tune(Hyperparameters *hyperparameters, const TrainingOptions *options,
                          Objective objective, gpointer data, const char *metric_name,
                          GError **error)
{
    if (!options->optimizer)
        return true;
    const Optimizer *optimizer = optimizer_find(options->optimizer, error);
    if (!optimizer)
        return false;
    guint default_budget = options->seconds > 0 ? 0 : DEFAULT_BUDGET;
    SearchProblem problem = {
        .name = "hyperparameters",
        .variables = (const Variable *)hyperparameters->variables->data,
        .dimensions = hyperparameters->variables->len,
        .objective = objective,
        .data = data,
        .budget = options->budget == UNSET ? default_budget : (guint)options->budget,
        .seconds = options->seconds,
        .seed = options->seed,
        .progress = progress_new("tuning", 1),
    };
    g_autoptr(Search) search = search_run(optimizer, &problem, options->checkpoint_path, error);
    progress_free(problem.progress);
    if (!search)
        return false;
    memcpy(hyperparameters->values, search_get_best_values(search),
           problem.dimensions * sizeof(double));
    json_decref(hyperparameters->search);
    hyperparameters->search = search_to_json(search, optimizer, metric_name);
    search_print_summary(search, optimizer, metric_name);
    return !options->record_path ||
           json_dump_file(hyperparameters->search, options->record_path, JSON_INDENT(2)) == 0 ||
           error_set(error, EX_CANTCREAT, "cannot write %s: %s", options->record_path,
                     g_strerror(errno));
}

json_t *hyperparameters_add_to_json(const Hyperparameters *hyperparameters, json_t *network)
{
    json_object_set_new(network, "hyperparameters", values_to_json(hyperparameters));
    if (hyperparameters->search)
        json_object_set(network, "search", hyperparameters->search);
    return network;
}

void hyperparameters_clear(Hyperparameters *hyperparameters)
{
    g_clear_pointer(&hyperparameters->variables, g_array_unref);
    g_free(hyperparameters->values);
    json_decref(hyperparameters->search);
}

json_t *describe_single_network(const char *part, json_t *network)
{
    json_t *description =
        model_create_description((Thresholds){.suspect = 0.5, .phish = 0.9},
                                 "the defaults for one network; set them with calibrate");
    json_object_set_new(json_object_get(description, "networks"), part, network);
    return description;
}
