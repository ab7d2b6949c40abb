/* Generates synthetic ham, and phishing messages with the same wording, from phrase files. */
#include "trainer/generator/generator.h"

#include "base/error.h"
#include "classifier/model/model.h"
#include "trainer/corpus/corpus.h"
#include "trainer/generator/generator_mime.h"

#include <stdlib.h>
#include <string.h>

/*
 * Returns the phrase directory next to the default model. In a build tree, messages.txt there is a
 * symbolic link, and the directory of its target is returned.
 */
static char *find_default_phrase_directory(void)
{
    g_autofree char *model_path = model_get_default_path();
    g_autofree char *directory = g_path_get_dirname(model_path);
    g_autofree char *messages_path =
        g_build_filename(directory, "phrases", "messages.txt", nullptr);
    g_autofree char *resolved_path = realpath(messages_path, nullptr);
    return g_path_get_dirname(resolved_path ? resolved_path : messages_path);
}

[[nodiscard]] static bool add_sample(GArray *samples, TemplateExpander *expander,
                                     guint message_number, GError **error)
{
    g_autofree char *lines = template_expander_expand_rule(expander, "message");
    g_autoptr(GBytes) bytes = template_expander_render_mime(expander, lines);
    const char *kind = template_expander_get_variable(expander, "source");
    if (!template_expander_check_error(expander, error))
        return false;
    /* `kind` becomes part of a directory name, so its characters are restricted. */
    if (!*kind || kind[strspn(kind, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return error_set(error, EX_DATAERR,
                         "invalid source \"%s\" in the phrases: use a-z, 0-9 and hyphens", kind);

    g_autofree char *source = g_strconcat("model-written-", kind, nullptr);
    MailSample sample = {
        .bytes = g_steal_pointer(&bytes),
        .is_phish = g_str_has_prefix(kind, "lure-"),
        .source = g_intern_string(source),
        .location = g_strdup_printf("%s/%06u.eml", source, message_number),
    };
    g_array_append_val(samples, sample);
    return true;
}

bool generator_run(GArray *samples, const GeneratorSettings *settings, GError **error)
{
    g_autofree char *directory = settings->phrase_directory ? g_strdup(settings->phrase_directory)
                                                            : find_default_phrase_directory();
    g_autoptr(Grammar) grammar = grammar_read(directory, error);
    if (!grammar)
        return false;
    for (guint i = 0; i < settings->count; i++) {
        g_autoptr(TemplateExpander) expander =
            template_expander_new(grammar, settings->brands, settings->seed, i);
        if (!add_sample(samples, expander, i + 1, error))
            return false;
    }
    return true;
}
