/*
 * The checkpoint file: a header line, then one JSON object per line. Truncated lines are skipped.
 */
#include "trainer/search/checkpoint.h"

#include "base/error.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HEADER_LINE "phishweir search journal 1\n"
/* A relative tolerance, because processors round differently. */
constexpr double TOLERANCE = 1e-5;

struct Checkpoint {
    char *path;
    const SearchProblem *problem;
    FILE *file;
    GHashTable *evaluations;     /* Maps a GBytes of values to its SearchEvaluation. */
    GBytes *first_key;           /* The first key inserted in `evaluations`. */
    bool has_dimension_mismatch; /* An evaluation in the file has a different number of values. */
};

static void parse_line(Checkpoint *checkpoint, const char *line)
{
    json_auto_t *object = json_loads(line, 0, nullptr);
    const char *name;
    json_t *list, *cost;
    double elapsed;
    if (json_unpack(object, "{s:s, s:o, s:o, s:F}", "search", &name, "values", &list, "cost", &cost,
                    "elapsed", &elapsed) ||
        strcmp(name, checkpoint->problem->name) != 0)
        return;
    size_t count = json_array_size(list);
    checkpoint->has_dimension_mismatch |= count != checkpoint->problem->dimensions;
    double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = json_number_value(json_array_get(list, i));
    g_autoptr(GBytes) key = g_bytes_new_take(values, count * sizeof *values);
    if (g_hash_table_contains(checkpoint->evaluations, key))
        return;
    SearchEvaluation evaluation = {json_is_number(cost) ? json_number_value(cost) : INFINITY,
                                   elapsed};
    g_hash_table_insert(checkpoint->evaluations, g_bytes_ref(key),
                        g_memdup2(&evaluation, sizeof evaluation));
    if (!checkpoint->first_key)
        checkpoint->first_key = key;
}

static bool is_same_search(const Checkpoint *checkpoint)
{
    if (!checkpoint->first_key || checkpoint->has_dimension_mismatch)
        return !checkpoint->has_dimension_mismatch;
    const SearchProblem *problem = checkpoint->problem;
    const double *values = g_bytes_get_data(checkpoint->first_key, nullptr);
    for (guint i = 0; i < problem->dimensions; i++)
        if (values[i] < problem->variables[i].low || values[i] > problem->variables[i].high)
            return false;
    double stored_cost = ((const SearchEvaluation *)g_hash_table_lookup(checkpoint->evaluations,
                                                                        checkpoint->first_key))
                             ->cost;
    double current_cost = problem->objective(values, problem->data);
    return isfinite(stored_cost) ? fabs(current_cost - stored_cost) <= TOLERANCE * fabs(stored_cost)
                                 : !isfinite(current_cost);
}

[[nodiscard]] static bool read_lines(Checkpoint *checkpoint, GError **error)
{
    char *line = nullptr;
    size_t capacity = 0;
    bool is_empty = getline(&line, &capacity, checkpoint->file) < 0;
    bool is_checkpoint = is_empty || strcmp(line, HEADER_LINE) == 0;
    bool ends_with_newline = true;
    while (is_checkpoint && getline(&line, &capacity, checkpoint->file) > 0) {
        parse_line(checkpoint, line);
        ends_with_newline = g_str_has_suffix(line, "\n");
    }
    free(line);
    if (!is_checkpoint)
        return error_set(error, EX_DATAERR, "%s: not a search checkpoint file", checkpoint->path);
    if (!is_same_search(checkpoint))
        return error_set(error, EX_DATAERR,
                         "%s: the checkpoint was written with different data, options or seed",
                         checkpoint->path);
    if (is_empty || !ends_with_newline)
        fputs(is_empty ? HEADER_LINE : "\n", checkpoint->file);
    fflush(checkpoint->file);
    return checkpoint_check_writes(checkpoint, error);
}

Checkpoint *checkpoint_open(const char *path, const SearchProblem *problem, GError **error)
{
    FILE *file = fopen(path, "a+e");
    if (!file) {
        error_set(error, EX_CANTCREAT, "cannot write %s: %s", path, g_strerror(errno));
        return nullptr;
    }
    g_autoptr(Checkpoint) checkpoint = g_new(Checkpoint, 1);
    *checkpoint =
        (Checkpoint){.path = g_strdup(path),
                     .problem = problem,
                     .file = file,
                     .evaluations = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                          (GDestroyNotify)g_bytes_unref, g_free)};
    return read_lines(checkpoint, error) ? g_steal_pointer(&checkpoint) : nullptr;
}

void checkpoint_free(Checkpoint *checkpoint)
{
    fclose(checkpoint->file);
    g_hash_table_unref(checkpoint->evaluations);
    g_free(checkpoint->path);
    g_free(checkpoint);
}

bool checkpoint_find_evaluation(const Checkpoint *checkpoint, const double *values,
                                SearchEvaluation *evaluation)
{
    g_autoptr(GBytes) key =
        g_bytes_new_static(values, checkpoint->problem->dimensions * sizeof *values);
    const SearchEvaluation *stored = g_hash_table_lookup(checkpoint->evaluations, key);
    if (stored)
        *evaluation = *stored;
    return stored != nullptr;
}

void checkpoint_add_evaluation(Checkpoint *checkpoint, const double *values,
                               SearchEvaluation evaluation)
{
    json_t *list = json_array();
    for (guint i = 0; i < checkpoint->problem->dimensions; i++)
        json_array_append_new(list, json_real(values[i]));
    json_auto_t *object =
        json_pack("{s:s, s:o, s:o, s:f}", "search", checkpoint->problem->name, "values", list,
                  "cost", isfinite(evaluation.cost) ? json_real(evaluation.cost) : json_null(),
                  "elapsed", evaluation.elapsed);
    flockfile(checkpoint->file);
    json_dumpf(object, checkpoint->file, JSON_COMPACT);
    fputc('\n', checkpoint->file);
    fflush(checkpoint->file);
    funlockfile(checkpoint->file);
}

bool checkpoint_check_writes(const Checkpoint *checkpoint, GError **error)
{
    return !ferror(checkpoint->file) ||
           error_set(error, EX_IOERR, "cannot write the checkpoint file %s", checkpoint->path);
}
