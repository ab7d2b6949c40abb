/* phishweir quarantine review: lists the labels that recipients have proposed. */
#include "cli/quarantine/quarantine_review.h"

#include "base/error.h"
#include "base/escape.h"
#include "base/mail/feedback.h"
#include "base/mail/header_iterator.h"
#include "quarantine/format/display.h"
#include "settings/invocation.h"

#include <gmime/gmime.h>
#include <stdio.h>

constexpr int MAX_HEADER_BYTES = 1000;
constexpr int LINE_WIDTH = 120;

static void print_header(GBytes *message, const char *name)
{
    HeaderIterator iterator = header_iterator_from_message(message);
    if (!header_iterator_find_next(&iterator, (const char *[]){name, nullptr}))
        return;
    g_autofree char *raw = g_strndup(iterator.value, MIN(iterator.value_size, MAX_HEADER_BYTES));
    g_autofree char *unfolded = g_mime_utils_header_unfold(raw);
    g_autofree char *decoded = g_mime_utils_header_decode_text(nullptr, unfolded);
    g_autofree char *line = display_format_line(decoded, LINE_WIDTH);
    printf("    %s: %s\n", name, line);
}

[[nodiscard]] static bool print_proposals(const char *directory, FeedbackLabel label,
                                          guint *total_count, GError **error)
{
    g_auto(GStrv) paths = feedback_list_unreviewed(directory, label, error);
    for (char **path = paths; path && *path; path++, ++*total_count) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(*path, false, error);
        if (!file)
            return false;
        g_autoptr(GBytes) message = g_mapped_file_get_bytes(file);
        g_autofree char *escaped_path = escape_line(*path);
        printf("%s %s\n", label == FEEDBACK_HAM ? "released " : "confirmed", escaped_path);
        print_header(message, "From");
        print_header(message, "Subject");
    }
    return paths != nullptr;
}

int quarantine_run_review([[maybe_unused]] int argc, char **argv)
{
    const CommandSyntax syntax = {
        .summary = "Lists the messages that recipients have released or confirmed.\n"
                   "None is training data until `phishweir learn` labels it.",
    };
    g_autoptr(GError) error = nullptr;
    g_autoptr(Invocation) invocation =
        invocation_new_with_lists(&syntax, argv, INVOCATION_NO_LISTS, &error);
    if (!invocation)
        return error_report(error);
    const char *directory = invocation->settings->feedback_directory;
    guint total_count = 0;
    g_mime_init();
    if (!print_proposals(directory, FEEDBACK_HAM, &total_count, &error) ||
        !print_proposals(directory, FEEDBACK_PHISH, &total_count, &error))
        return error_report(error);
    g_autofree char *count = display_format_count(total_count, "message");
    printf("%s to review%s\n", count,
           total_count ? " with: phishweir learn --ham|--phish|--forget PATH" : "");
    return EX_OK;
}
