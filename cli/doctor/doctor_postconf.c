/* Reads Postfix's services, parameters and tables with postconf and postmap. */
#include "cli/doctor/doctor_postconf.h"

#include "base/error.h"

#include <arpa/inet.h>
#include <netdb.h>

/* Returns the trimmed output of `command`, or nullptr if it cannot run or fails with a message. */
[[nodiscard]] static char *run_postfix_command(const char *command, const char *directory,
                                               const char *const *arguments, GError **error)
{
    g_autofree char *found_program = g_find_program_in_path(command);
    g_autofree char *program =
        found_program ? g_strdup(found_program) : g_strconcat("/usr/sbin/", command, nullptr);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program, "-c", directory, nullptr);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    g_autofree char *output = nullptr;
    g_autofree char *error_output = nullptr;
    int status;
    if (!g_spawn_sync(nullptr, argv, nullptr, 0, nullptr, nullptr, &output, &error_output, &status,
                      error))
        return nullptr;
    if (status != 0 && *error_output) {
        error_set(error, EX_CONFIG, "%s", g_strstrip(error_output));
        return nullptr;
    }
    return g_strdup(g_strstrip(output));
}

char *postconf_get(const PostfixService *service, const char *name)
{
    /* A value in main.cf may refer to a parameter that the service overrides. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, service->overrides);
    for (gpointer key, value; g_hash_table_iter_next(&iterator, &key, &value);) {
        g_autofree char *override = g_strconcat(key, "=", value, nullptr);
        g_strv_builder_add_many(builder, "-o", override, nullptr);
    }
    g_strv_builder_add_many(builder, "-xh", name, nullptr);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    char *value = run_postfix_command("postconf", service->directory,
                                      (const char *const *)arguments, nullptr);
    return value ? value : g_strdup("");
}

GPtrArray *postconf_split_list(const char *list)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    while (*(list += strspn(list, ", \t"))) {
        size_t length = 0;
        for (int depth = 0; list[length] && (depth > 0 || !strchr(", \t", list[length])); length++)
            depth += (list[length] == '{') - (list[length] == '}');
        g_ptr_array_add(entries, g_strndup(list, length));
        list += length;
    }
    return entries;
}

GPtrArray *postconf_get_list(const PostfixService *service, const char *name)
{
    g_autofree char *list = postconf_get(service, name);
    return postconf_split_list(list);
}

char *postconf_look_up(const PostfixService *service, const char *name, const char *key)
{
    g_autoptr(GPtrArray) tables = postconf_get_list(service, name);
    for (guint i = 0; i < tables->len; i++) {
        g_autofree char *result =
            run_postfix_command("postmap", service->directory,
                                (const char *[]){"-q", key, tables->pdata[i], nullptr}, nullptr);
        if (result && *result)
            return g_steal_pointer(&result);
    }
    return nullptr;
}

guint16 postconf_parse_port(const char *address)
{
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : address;
    guint64 number;
    if (g_ascii_string_to_unsigned(port, 10, 1, G_MAXUINT16, &number, nullptr))
        return (guint16)number;
    const struct servent *entry = getservbyname(port, "tcp");
    return entry ? ntohs((guint16)entry->s_port) : 0;
}

static void free_service(gpointer data)
{
    PostfixService *service = data;
    g_free(service->name);
    g_free(service->command);
    g_hash_table_unref(service->overrides);
    g_free(service);
}

/* Each of `lines` is "SERVICE/TYPE/NAME = VALUE". */
static void read_overrides(PostfixService *service, char *const *lines)
{
    g_autofree char *prefix = g_strconcat(service->name, "/", nullptr);
    for (; *lines; lines++) {
        if (!g_str_has_prefix(*lines, prefix))
            continue;
        g_auto(GStrv) pair = g_strsplit(*lines + strlen(prefix), "=", 2);
        if (pair[0] && pair[1])
            g_hash_table_insert(service->overrides, g_strdup(g_strstrip(pair[0])),
                                g_strdup(g_strstrip(pair[1])));
    }
}

/* A pattern of master_service_disable is TYPE, NAME/TYPE or NAME.TYPE, and "!" negates it. */
static bool is_disabled(const GPtrArray *patterns, const char *name, const char *type)
{
    g_autofree char *with_slash = g_strconcat(name, "/", type, nullptr);
    g_autofree char *with_dot = g_strconcat(name, ".", type, nullptr);
    for (guint i = 0; i < patterns->len; i++) {
        const char *pattern = patterns->pdata[i];
        bool is_negated = *pattern == '!';
        g_autofree char *glob = g_ascii_strdown(pattern + is_negated, -1);
        if (g_pattern_match_simple(glob, type) || g_pattern_match_simple(glob, with_slash) ||
            g_pattern_match_simple(glob, with_dot))
            return !is_negated;
    }
    return false;
}

GPtrArray *postconf_read_services(const char *directory, GError **error)
{
    g_autofree char *master =
        run_postfix_command("postconf", directory, (const char *[]){"-M", nullptr}, error);
    g_autofree char *overrides =
        master ? run_postfix_command("postconf", directory, (const char *[]){"-P", nullptr}, error)
               : nullptr;
    if (!overrides)
        return nullptr;
    g_autoptr(GHashTable) no_overrides = g_hash_table_new(nullptr, nullptr);
    const PostfixService defaults = {.directory = directory, .overrides = no_overrides};
    g_autofree char *level = postconf_get(&defaults, "compatibility_level");
    g_autoptr(GPtrArray) disabled = postconf_get_list(&defaults, "master_service_disable");

    GPtrArray *services = g_ptr_array_new_with_free_func(free_service);
    g_auto(GStrv) override_lines = g_strsplit(overrides, "\n", -1);
    g_auto(GStrv) lines = g_strsplit(master, "\n", -1);
    for (char **line = lines; *line; line++) {
        /* Name, type, private, unprivileged, chroot, wake-up, limit and command. */
        g_auto(GStrv) fields = g_regex_split_simple("\\s+", *line, 0, 0);
        if (g_strv_length(fields) < 8 || is_disabled(disabled, fields[0], fields[1]))
            continue;
        PostfixService *service = g_new(PostfixService, 1);
        *service = (PostfixService){
            .directory = directory,
            .name = g_strconcat(fields[0], "/", fields[1], nullptr),
            .command = g_strdup(fields[7]),
            .port = g_str_equal(fields[1], "inet") ? postconf_parse_port(fields[0]) : 0,
            .is_chrooted = *fields[4] == 'y' || (*fields[4] == '-' && *level == '0'),
            .overrides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        };
        read_overrides(service, override_lines);
        g_ptr_array_add(services, service);
    }
    return services;
}
