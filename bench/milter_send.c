/* milter-send: sends message files to a milter as an MTA, to print responses or generate load. */
#include "base/command.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/mail/milter_client.h"
#include "base/system/endpoint.h"
#include "bench/null_milter.h"

#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    const char *socket;
    char **paths;
    GPtrArray *messages; /* One GBytes per input file. */
    int message_count;
    int messages_per_connection;
    gboolean quiet;

    atomic_int next_number;
    atomic_int failure_count;
    atomic_int unscanned_count;
    gint64 *latencies_us; /* Latency of each message, from connection to response. */
} LoadGenerator;

static void print_response(const char *path, const ClientResponse *response)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "%s: %s\n", path, response->reply ? response->reply : response->action);
    for (guint i = 0; i < response->changes->len; i++)
        g_string_append_printf(text, "    %s\n", (char *)response->changes->pdata[i]);
    g_autofree char *escaped = escape_lines(text->str);
    fputs(escaped, stdout);
}

[[nodiscard]] static bool send_message(LoadGenerator *generator, Client **client, int number,
                                       GError **error)
{
    if (!*client && !(*client = client_connect(generator->socket, "192.0.2.1", error)))
        return false;
    guint index = number % generator->messages->len;
    size_t size;
    const char *text = g_bytes_get_data(generator->messages->pdata[index], &size);
    g_autofree char *queue_id = g_strdup_printf("%08X", number);
    g_autoptr(ClientResponse) response =
        client_send_message(*client, &(ClientEnvelope){.queue_id = queue_id}, text, size, error);
    if (!response)
        return false;
    if (g_strcmp0(client_response_get_header(response, "X-Phishweir-Verdict"), "unscanned") == 0)
        generator->unscanned_count++;
    if (!generator->quiet)
        print_response(generator->paths[index], response);
    return true;
}

static gpointer run_sender_thread(gpointer data)
{
    LoadGenerator *generator = data;
    g_autoptr(Client) client = nullptr;
    for (int sent_count = 1, number; (number = generator->next_number++) < generator->message_count;
         sent_count++) {
        g_autoptr(GError) error = nullptr;
        gint64 start = g_get_monotonic_time();
        if (!send_message(generator, &client, number, &error) && generator->failure_count++ == 0)
            error_report(error);
        generator->latencies_us[number] = g_get_monotonic_time() - start;
        if (error || sent_count % generator->messages_per_connection == 0)
            g_clear_pointer(&client, client_free);
    }
    return nullptr;
}

static int compare_latencies(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static double get_percentile_ms(const LoadGenerator *generator, gint64 percent)
{
    gint64 index = (generator->message_count - 1) * percent / 100;
    return generator->latencies_us[index] / 1e3;
}

static void print_totals(LoadGenerator *generator, double seconds)
{
    qsort(generator->latencies_us, generator->message_count, sizeof *generator->latencies_us,
          compare_latencies);
    printf("answered=%d failed=%d unscanned=%d per_second=%.0f median_ms=%.2f p99_ms=%.2f "
           "longest_ms=%.2f\n",
           generator->message_count - generator->failure_count,
           atomic_load(&generator->failure_count), atomic_load(&generator->unscanned_count),
           generator->message_count / seconds, get_percentile_ms(generator, 50),
           get_percentile_ms(generator, 99), get_percentile_ms(generator, 100));
}

static void generate_load(LoadGenerator *generator, int connection_count)
{
    g_autofree gint64 *latencies_us = generator->latencies_us =
        g_new(gint64, generator->message_count);
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (int i = 0; i < connection_count; i++)
        g_ptr_array_add(threads, g_thread_new("send", run_sender_thread, generator));
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    if (generator->quiet)
        print_totals(generator, g_timer_elapsed(timer, nullptr));
}

int main(int argc, char **argv)
{
    LoadGenerator generator = {.messages_per_connection = 1};
    int connection_count = 1;
    g_autofree char *null_socket = nullptr;
    const GOptionEntry entries[] = {
        {"count", 'n', 0, G_OPTION_ARG_INT, &generator.message_count,
         "Send N messages, cycling the files", "N"},
        {"connections", 'c', 0, G_OPTION_ARG_INT, &connection_count, "Use N parallel connections",
         "N"},
        {"reuse", 'r', 0, G_OPTION_ARG_INT, &generator.messages_per_connection,
         "Send N per connection", "N"},
        COMMAND_FLAG("quiet", 'q', &generator.quiet, "Print totals, not responses"),
        {"null", 0, 0, G_OPTION_ARG_STRING, &null_socket,
         "Run a milter on SOCKET that accepts all mail, and send nothing", "SOCKET"},
        {0},
    };
    g_autoptr(GError) error = nullptr;
    g_autoptr(GOptionContext) context = g_option_context_new("SOCKET FILE...");
    g_option_context_add_main_entries(context, entries, nullptr);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return error_report(error);
    if (null_socket)
        return null_milter_serve(null_socket, &error) ? EX_OK : error_report(error);
    if (argc < 3 || generator.message_count < 0 || connection_count < 1 ||
        generator.messages_per_connection < 1)
        error_set(&error, EX_USAGE, "expected a socket, files and positive numbers; try --help");

    /* This call also initialises GLib's number parser, whose first use is not thread-safe. */
    g_autoptr(Endpoint) endpoint = error ? nullptr : endpoint_parse(argv[1], &error);
    g_autoptr(GPtrArray) messages = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (int i = 2; i < argc && !error; i++) {
        char *text;
        size_t size;
        if (g_file_get_contents(argv[i], &text, &size, &error))
            g_ptr_array_add(messages, g_bytes_new_take(text, size));
    }
    if (error)
        return error_report(error);
    generator.socket = argv[1];
    generator.paths = argv + 2;
    generator.messages = messages;
    generator.message_count =
        generator.message_count ? generator.message_count : (int)messages->len;
    generate_load(&generator, connection_count);
    return generator.failure_count ? EX_UNAVAILABLE : EX_OK;
}
