/* Prints the findings of `phishweir doctor`, and runs the checks common to both mail servers. */
#include "cli/doctor/doctor.h"

#include "base/escape.h"
#include "base/system/account.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static G_GNUC_PRINTF(2, 0) void print_finding(const char *label, const char *format,
                                              va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *escaped = escape_lines(text);
    g_auto(GStrv) lines = g_strsplit(escaped, "\n", -1);
    for (char **line = lines; *line; line++)
        printf("%-6s%s\n", line == lines ? label : "", *line);
}

#define PRINT_FINDING(label, format)                                                               \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    print_finding(label, format, arguments);                                                       \
    va_end(arguments)

void doctor_report_success(const char *format, ...)
{
    PRINT_FINDING("ok", format);
}

void doctor_report_warning(Doctor *doctor, const char *format, ...)
{
    doctor->warning_count++;
    PRINT_FINDING("WARN", format);
}

void doctor_report_failure(Doctor *doctor, const char *format, ...)
{
    doctor->failure_count++;
    PRINT_FINDING("FAIL", format);
}

void doctor_suggest_fix(const char *format, ...)
{
    PRINT_FINDING("  fix", format);
}

/* Resolves symbolic links in the directory of `path` only, since the socket may not exist. */
static char *resolve_socket_path(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *resolved = realpath(directory, nullptr);
    return resolved ? g_build_filename(resolved, name, nullptr)
                    : g_canonicalize_filename(path, nullptr);
}

static const char *normalise_host(const char *host)
{
    return g_ascii_strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
}

bool doctor_is_milter_endpoint(const Doctor *doctor, const Endpoint *endpoint)
{
    const Endpoint *milter_endpoint = doctor->socket;
    if (endpoint->port != milter_endpoint->port)
        return false;
    if (milter_endpoint->family != AF_UNIX)
        return g_str_equal(milter_endpoint->name, "0.0.0.0") ||
               g_str_equal(milter_endpoint->name, "::") ||
               g_ascii_strcasecmp(normalise_host(milter_endpoint->name),
                                  normalise_host(endpoint->name)) == 0;
    g_autofree char *milter_path = resolve_socket_path(milter_endpoint->name);
    g_autofree char *endpoint_path = resolve_socket_path(endpoint->name);
    return g_str_equal(milter_path, endpoint_path);
}

void doctor_check_socket_permissions(Doctor *doctor, const char *user)
{
    g_autoptr(GError) error = nullptr;
    if (doctor->socket->family != AF_UNIX || access(doctor->socket->name, F_OK) != 0)
        return;
    if (account_check_access(user, doctor->socket->name, W_OK, &error)) {
        doctor_report_success("The user %s may connect to the socket.", user);
        return;
    }
    doctor_report_failure(doctor, "The mail server cannot connect: %s.", error->message);
    doctor_suggest_fix(
        "Set socket_group to a group of %s, or give the socket's directory that group\n"
        "and mode 2750 and set socket_mode = 0660. Then restart the milter.",
        user);
}

void doctor_check_milter_order(Doctor *doctor, guint milter_index, guint milter_count)
{
    if (milter_index + 1 == milter_count || !*doctor->settings->trusted_auth_ids)
        return;
    doctor_report_warning(doctor,
                          "Phishweir is milter %u of %u, and cannot see what later ones find.",
                          milter_index + 1, milter_count);
    doctor_suggest_fix("List it after the milters that write Authentication-Results.");
}
