/* phishweir-train generate: writes synthetic messages to files, for inspection or training. */
#include "base/error.h"
#include "trainer/commands/command_runner.h"
#include "trainer/commands/commands.h"
#include "trainer/corpus/corpus.h"
#include "trainer/corpus/lists.h"
#include "trainer/generator/generator.h"

#include <errno.h>
#include <stdio.h>

constexpr int DEFAULT_MESSAGE_COUNT = 3000;
constexpr int MAX_MESSAGES = 50000; /* All messages are kept in memory. */

typedef struct {
    char *output_directory;
    char *phrase_directory;
    GStrv lists;
    int count;
    int seed;
} Options;

[[nodiscard]] static bool save_sample(const char *output_directory, const MailSample *sample,
                                      GError **error)
{
    g_autofree char *path = g_build_filename(output_directory, sample->is_phish ? "phish" : "ham",
                                             sample->location, nullptr);
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return error_set(error, EX_CANTCREAT, "%s: %s", directory, g_strerror(errno));
    gsize size;
    const char *bytes = g_bytes_get_data(sample->bytes, &size);
    return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

[[nodiscard]] static bool run_command(const void *data, GError **error)
{
    const Options *options = data;
    if (!options->output_directory || !*options->output_directory)
        return error_set(error, EX_USAGE, "--output must name a directory");
    if (options->count < 1 || options->count > MAX_MESSAGES)
        return error_set(error, EX_USAGE, "--count must be from 1 to %d, not %d", MAX_MESSAGES,
                         options->count);
    g_autoptr(GDir) existing = g_dir_open(options->output_directory, 0, nullptr);
    if (existing && g_dir_read_name(existing))
        return error_set(error, EX_CANTCREAT, "%s: the --output directory is not empty",
                         options->output_directory);
    g_autoptr(Lists) lists = lists_read((const char *const *)options->lists, error);
    if (!lists)
        return false;
    g_autoptr(GArray) samples = corpus_new_mail_array();
    GeneratorSettings settings = {options->phrase_directory, options->seed, options->count,
                                  lists->brands};
    if (!generator_run(samples, &settings, error))
        return false;

    guint phish_count = 0;
    for (guint i = 0; i < samples->len; i++) {
        const MailSample *sample = &g_array_index(samples, MailSample, i);
        if (!save_sample(options->output_directory, sample, error))
            return false;
        phish_count += sample->is_phish;
    }
    printf("%s: %u ham messages, %u phishing messages\n", options->output_directory,
           samples->len - phish_count, phish_count);
    return true;
}

int command_generate([[maybe_unused]] int argc, char **argv)
{
    Options options = {.count = DEFAULT_MESSAGE_COUNT, .seed = 1};
    const GOptionEntry entries[] = {
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &options.output_directory,
         "A new or empty directory, in which ham/ and phish/ are created", "DIR"},
        {"count", 0, 0, G_OPTION_ARG_INT, &options.count, "Number of messages (3000)", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "Random seed of the generator (1)", "N"},
        {"phrases", 0, 0, G_OPTION_ARG_FILENAME, &options.phrase_directory,
         "A directory of phrase files, instead of the installed one", "DIR"},
        {"lists", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.lists,
         "Reference lists, whose brands become senders; repeatable", "PATH"},
        {0},
    };
    const CommandSyntax syntax = {"Generates synthetic ham and phishing messages for training.",
                                  nullptr, entries, nullptr};
    return command_runner_execute(&syntax, argv, run_command, &options);
}
