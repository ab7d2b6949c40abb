/* Sendmail checks of `phishweir doctor`, which parse sendmail.cf. */
#include "cli/doctor/doctor.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>

constexpr int DEFAULT_READ_TIMEOUT_SECONDS = 10;

/* Returns group 1 of each match of `pattern`. Matching is multiline and case-insensitive. */
static GPtrArray *find_all_matches(const char *pattern, const char *text)
{
    GPtrArray *matches = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr))
        g_ptr_array_add(matches, g_match_info_fetch(match, 1));
    return matches;
}

/* Returns group 1 of the last match, since a later line overrides an earlier one, or "". */
static char *find_last_match(const char *pattern, const char *text)
{
    g_autoptr(GPtrArray) matches = find_all_matches(pattern, text);
    return g_strdup(matches->len ? matches->pdata[matches->len - 1] : "");
}

/* Returns the X line that has the milter's socket, without the X, or nullptr. */
static char *find_milter_definition(const Doctor *doctor, const char *text)
{
    g_autoptr(GPtrArray) filters = find_all_matches("^X(.*)", text);
    for (guint i = 0; i < filters->len; i++) {
        g_autofree char *socket = find_last_match(",\\s*S\\w*=\\s*([^,\\s]+)", filters->pdata[i]);
        g_autoptr(Endpoint) endpoint = endpoint_parse(socket, nullptr);
        if (endpoint && doctor_is_milter_endpoint(doctor, endpoint) &&
            (endpoint->family == AF_UNIX || strchr(socket, '@')))
            return g_strdup(filters->pdata[i]);
    }
    return nullptr;
}

static void suggest_filter_definition(const Doctor *doctor)
{
    const Endpoint *milter_endpoint = doctor->socket;
    g_autofree char *socket =
        milter_endpoint->family == AF_UNIX
            ? g_strconcat("unix:", milter_endpoint->name, nullptr)
            : g_strdup_printf("inet%s:%u@%s", milter_endpoint->family == AF_INET6 ? "6" : "",
                              milter_endpoint->port, milter_endpoint->name);
    doctor_suggest_fix("Add this line to sendmail.mc, run make there, and restart Sendmail:\n"
                       "    INPUT_MAIL_FILTER(`phishweir', `S=%s, T=C:10s;S:1m;R:1m;E:5m')dnl",
                       socket);
}

static bool is_smtp_port(const char *options)
{
    g_autofree char *port = find_last_match("\\bPort=\\s*([^,\\s]*)", options);
    return !*port || g_str_equal(port, "smtp") || g_str_equal(port, G_STRINGIFY(DOCTOR_SMTP_PORT));
}

/* Each daemon port calls its own list of filters, or else the global InputMailFilters. */
static void check_ports(Doctor *doctor, const char *text, const char *filter)
{
    g_autofree char *name = g_strndup(filter, strcspn(filter, ", \t"));
    g_autofree char *global_filters = find_last_match("^O *InputMailFilters *=(.*)", text);
    g_autoptr(GPtrArray) ports = find_all_matches("^O *DaemonPortOptions *=(.*)", text);
    if (ports->len == 0)
        g_ptr_array_add(ports, g_strdup("Name=MTA"));
    for (guint i = 0; i < ports->len; i++) {
        g_autofree char *port = find_last_match("\\bName=([^,]*)", ports->pdata[i]);
        g_autofree char *port_filters = find_last_match("\\bInput\\w*=([^,]*)", ports->pdata[i]);
        g_autoptr(GPtrArray) filters =
            find_all_matches("([^,;\\s]+)", *port_filters ? port_filters : global_filters);
        guint milter_index;
        if (g_ptr_array_find_with_equal_func(filters, name, g_str_equal, &milter_index)) {
            doctor_report_success("Sendmail's port %s calls the milter.", port);
            doctor_check_milter_order(doctor, milter_index, filters->len);
        } else {
            (i == 0 || is_smtp_port(ports->pdata[i]) ? doctor_report_failure
                                                     : doctor_report_warning)(
                doctor, "Sendmail's port %s does not call the milter.", port);
            doctor_suggest_fix("Add %s to %s in sendmail.mc.", name,
                               *port_filters ? "the port's InputMailFilters"
                                             : "confINPUT_MAIL_FILTERS");
        }
    }
}

static void check_options(Doctor *doctor, const char *filter)
{
    g_autofree char *flags = find_last_match(",\\s*F\\w*=\\s*([^,\\s]*)", filter);
    if (*flags) {
        doctor_report_warning(
            doctor, "While the milter is down, Sendmail turns all mail away (F=%s).", flags);
        doctor_suggest_fix("To let it through, take F= out of INPUT_MAIL_FILTER.");
    }
    g_autofree char *timeout = find_last_match("[=;]\\s*R:(\\w+)", filter);
    char *unit;
    long seconds = *timeout ? strtol(timeout, &unit, 10) : DEFAULT_READ_TIMEOUT_SECONDS;
    if (*timeout && *unit != 's')
        seconds *= *unit == 'm' ? 60 : 3600;
    /* A message may wait for a worker while another runs up to its deadline. */
    if (seconds * 1000 < 2 * doctor->settings->scan_timeout) {
        doctor_report_warning(doctor, "Sendmail gives up on a busy milter after %ld seconds.",
                              seconds);
        doctor_suggest_fix("Set R: in the filter's T= to at least twice scan_timeout, as in R:1m.");
    }
}

static void check_socket_directories(Doctor *doctor)
{
    g_autofree char *path = g_canonicalize_filename(doctor->socket->name, nullptr);
    for (char *slash; (slash = strrchr(path, '/')) && slash > path;) {
        struct stat status;
        *slash = '\0';
        if (stat(path, &status) == 0 && status.st_mode & (S_IWGRP | S_IWOTH)) {
            doctor_report_failure(
                doctor, "Sendmail refuses a socket under %s, where others may write.", path);
            doctor_suggest_fix("Move the socket to /run/phishweir, or run: chmod go-w %s", path);
            return;
        }
    }
}

static char *find_header_ruleset(const char *text)
{
    return find_last_match("^HAuthentication-Results: *\\$>\\+?(\\w+)", text);
}

static char *find_forgery_pattern(const char *text)
{
    return find_last_match("^Kforged_result +regex .* (\\S+)$", text);
}

static bool matches_id(const char *pattern, const char *id)
{
    g_autofree char *value = g_strconcat(" ", id, "; dmarc=pass", nullptr);
    return *pattern && g_regex_match_simple(pattern, value, G_REGEX_CASELESS, 0);
}

/* A release renames only the results of trusted_auth_ids, so the ruleset may reject others. */
static void check_releases(Doctor *doctor, const char *text)
{
    g_autofree char *ruleset = find_header_ruleset(text);
    g_autofree char *pattern = find_forgery_pattern(text);
    char **trusted_ids = doctor->settings->trusted_auth_ids;
    if (!*ruleset || !settings_require_store(doctor->settings))
        return;
    g_autoptr(GPtrArray) names = find_all_matches("((?:[\\w-]+\\\\?\\.)+[\\w-]+)", pattern);
    bool is_refused = !*trusted_ids;
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(GString) name = g_string_ascii_down(g_string_new(names->pdata[i]));
        g_string_replace(name, "\\", "", 0);
        bool is_trusted = false;
        for (char **id = trusted_ids; *id; id++)
            is_trusted |= g_ascii_strcasecmp(*id, name->str) == 0;
        is_refused |= !is_trusted && matches_id(pattern, name->str);
    }
    if (!is_refused)
        return;
    (*trusted_ids ? doctor_report_warning : doctor_report_failure)(
        doctor,
        "The ruleset %s refuses the release of a message with results under a name that "
        "trusted_auth_ids lacks.",
        ruleset);
    doctor_suggest_fix(
        "List the name that your filters write in trusted_auth_ids, or remove the ruleset.");
}

static void check_forgery(Doctor *doctor, const char *text, const char *id)
{
    g_autofree char *ruleset = find_header_ruleset(text);
    g_autofree char *pattern = find_forgery_pattern(text);
    if (*ruleset && matches_id(pattern, id)) {
        doctor_report_success("Sendmail refuses forged results of %s.", id);
    } else if (*ruleset && !*pattern) {
        doctor_report_warning(doctor, "Only the ruleset %s stands against a forged pass from %s.",
                              ruleset, id);
        doctor_suggest_fix("Make sure that it refuses a header with that name.");
    } else {
        doctor_report_failure(doctor, "Anyone can forge a pass from %s in Authentication-Results.",
                              id);
        doctor_suggest_fix("Enable the ruleset in Phishweir's example sendmail.mc, for that name.");
    }
}

static void check_modification_time(Doctor *doctor, const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *source = g_build_filename(directory, "sendmail.mc", nullptr);
    struct stat cf_status, mc_status;
    if (stat(path, &cf_status) == 0 && stat(source, &mc_status) == 0 &&
        mc_status.st_mtime > cf_status.st_mtime) {
        doctor_report_warning(doctor, "%s has changed since %s was made.", source, path);
        doctor_suggest_fix("Run make in %s, and restart Sendmail.", directory);
    }
}

void doctor_check_sendmail(Doctor *doctor, const char *path)
{
    g_autoptr(GError) error = nullptr;
    g_autofree char *text = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, &error)) {
        doctor_report_failure(doctor, "Sendmail's settings cannot be read: %s", error->message);
        doctor_suggest_fix("Name sendmail.cf with --sendmail.");
        return;
    }
    check_modification_time(doctor, path);
    g_autofree char *filter = find_milter_definition(doctor, text);
    if (!filter) {
        doctor_report_failure(doctor, "No filter in %s has the milter's socket.", path);
        suggest_filter_definition(doctor);
        return;
    }
    check_ports(doctor, text, filter);
    check_options(doctor, filter);
    if (doctor->socket->family == AF_UNIX)
        check_socket_directories(doctor);
    g_autofree char *user = find_last_match("^O *RunAsUser *= *([^:\\s]+)", text);
    doctor_check_socket_permissions(doctor, *user ? user : "root");
    for (char **id = doctor->settings->trusted_auth_ids; *id; id++)
        check_forgery(doctor, text, *id);
    check_releases(doctor, text);
}
