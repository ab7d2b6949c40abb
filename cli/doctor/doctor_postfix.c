/* Postfix checks of `phishweir doctor`: which SMTP servers pass their mail to the milter. */
#include "cli/doctor/doctor.h"
#include "cli/doctor/doctor_postconf.h"

#include <stdlib.h>
#include <sys/socket.h>

constexpr int SUBMISSION_PORT = 587;
constexpr int SUBMISSIONS_PORT = 465;

typedef enum {
    ROLE_INBOUND,     /* Receives mail from the Internet. */
    ROLE_REINJECTION, /* May receive mail from the content filter of an inbound server. */
    ROLE_OTHER,
} ServerRole;

/* The reason why a server does not pass its mail to the milter. */
typedef enum {
    BYPASS_NONE,
    BYPASS_INVALID_OPTION,
    BYPASS_PROXY_FILTER,
    BYPASS_NO_MILTERS,
    BYPASS_MILTER_MAPS,
    BYPASS_NOT_LISTED,
} BypassCause;

/* A service that runs smtpd. */
typedef struct {
    const PostfixService *service;
    ServerRole role;
    BypassCause bypass;
    char *bypass_detail; /* The option, client address or list that causes the bypass. */
    GPtrArray *milters;
    guint milter_index;
    bool has_proxy_filter;
    bool is_internal; /* Whether the server listens on loopback or accepts XFORWARD. */
    char *filter;     /* The value of smtpd_proxy_filter, else of content_filter, else "". */
} SmtpServer;

/* An entry of smtpd_milters is a socket, or "{ socket, option=value, ... }". */
static char *extract_socket(const char *entry)
{
    entry += strspn(entry, "{ \t");
    return g_strndup(entry, strcspn(entry, ",} \t"));
}

static char *get_milter_option(const PostfixService *server, const char *entry, const char *option)
{
    g_autofree char *pattern = g_strconcat("\\b", option, "\\s*=\\s*(\\w+)", nullptr);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, entry, 0, 0);
    g_autofree char *name = g_strconcat("milter_", option, nullptr);
    return parts[1] ? g_strdup(parts[1]) : postconf_get(server, name);
}

static bool is_milter_entry(const Doctor *doctor, const PostfixService *server,
                            const char *queue_directory, const char *entry)
{
    g_autofree char *text = extract_socket(entry);
    g_autoptr(Endpoint) endpoint = endpoint_parse(text, nullptr);
    /* Postfix supports neither PORT@HOST nor inet6:. */
    if (!endpoint ||
        (endpoint->family != AF_UNIX && (strchr(text, '@') || !g_str_has_prefix(text, "inet:"))))
        return false;
    if (endpoint->family == AF_UNIX && (server->is_chrooted || *endpoint->name != '/')) {
        g_autofree char *relative_path = endpoint->name;
        endpoint->name = g_build_filename(queue_directory, relative_path, nullptr);
    }
    return doctor_is_milter_endpoint(doctor, endpoint);
}

/* Returns the milter's socket in `server`'s syntax. Prints a fix if it is outside the chroot. */
static char *format_socket_name(const Doctor *doctor, const PostfixService *server,
                                const char *queue_directory)
{
    const Endpoint *milter_endpoint = doctor->socket;
    g_autofree char *queue_prefix = g_strconcat(queue_directory, "/", nullptr);
    if (milter_endpoint->family != AF_UNIX)
        return g_strdup_printf(milter_endpoint->family == AF_INET6 ? "inet:[%s]:%u" : "inet:%s:%u",
                               milter_endpoint->name, milter_endpoint->port);
    if (g_str_has_prefix(milter_endpoint->name, queue_prefix))
        return g_strconcat("unix:", milter_endpoint->name + strlen(queue_prefix), nullptr);
    if (!server->is_chrooted)
        return g_strconcat("unix:", milter_endpoint->name, nullptr);
    doctor_suggest_fix("It is chrooted in %s, and cannot see the socket. In phishweir.conf set\n"
                       "    socket = unix:%sphishweir/milter.sock",
                       queue_directory, queue_prefix);
    return g_strdup("unix:phishweir/milter.sock");
}

/* Prints an smtpd_milters value that keeps the other `milters` and replaces any Phishweir entry. */
static void suggest_milter_list(const Doctor *doctor, const PostfixService *server,
                                const char *queue_directory, const GPtrArray *milters)
{
    bool has_override = g_hash_table_contains(server->overrides, "smtpd_milters");
    g_autoptr(GString) setting = g_string_new(nullptr);
    g_string_printf(setting, "%s%ssmtpd_milters=", has_override ? server->name : "",
                    has_override ? "/" : "");
    for (guint i = 0; i < milters->len; i++) {
        g_autofree char *text = extract_socket(milters->pdata[i]);
        g_autoptr(Endpoint) endpoint = endpoint_parse(text, nullptr);
        if (!endpoint || !doctor_is_milter_endpoint(doctor, endpoint))
            g_string_append_printf(setting, "%s,", (char *)milters->pdata[i]);
    }
    g_autofree char *socket = format_socket_name(doctor, server, queue_directory);
    g_autofree char *quoted = g_shell_quote(g_string_append(setting, socket)->str);
    doctor_suggest_fix("Add it, and let mail through while it is down:\n"
                       "    postconf %s%s\n"
                       "    postconf milter_default_action=accept\n"
                       "    postfix reload",
                       has_override ? "-P " : "", quoted);
}

static void check_options(Doctor *doctor, const PostfixService *server, const char *entry)
{
    g_autofree char *action = get_milter_option(server, entry, "default_action");
    if (g_ascii_strcasecmp(action, "accept") != 0) {
        doctor_report_warning(doctor, "While the milter is down, %s gives all mail \"%s\".",
                              server->name, action);
        doctor_suggest_fix("To let it through: postconf milter_default_action=accept");
    }
    g_autofree char *protocol = get_milter_option(server, entry, "protocol");
    if (strtol(protocol, nullptr, 10) < 6) {
        doctor_report_warning(doctor, "Version %s of the milter protocol is slower.", protocol);
        doctor_suggest_fix("postconf milter_protocol=6");
    }
}

static bool has_override_option(const PostfixService *service, const char *option)
{
    g_autoptr(GPtrArray) options = postconf_get_list(service, "receive_override_options");
    return g_ptr_array_find_with_equal_func(options, option, g_str_equal, nullptr);
}

/* smtpd exits on any other word in receive_override_options, even one in another case. */
static char *find_invalid_option(const PostfixService *service)
{
    static const char *const valid[] = {"no_unknown_recipient_checks", "no_address_mappings",
                                        "no_header_body_checks", "no_milters", nullptr};
    g_autoptr(GPtrArray) options = postconf_get_list(service, "receive_override_options");
    for (guint i = 0; i < options->len; i++)
        if (!g_strv_contains(valid, options->pdata[i]))
            return g_strdup(options->pdata[i]);
    return nullptr;
}

/* Sets `server->milters` for the client at `address`, and `milter_index` to Phishweir's entry. */
static BypassCause find_milter(const Doctor *doctor, SmtpServer *server, const char *address)
{
    const PostfixService *service = server->service;
    g_autofree char *queue_directory = postconf_get(service, "queue_directory");
    g_autofree char *mapped = postconf_look_up(service, "smtpd_milter_maps", address);
    g_autofree char *list = mapped ? g_strdup(mapped) : postconf_get(service, "smtpd_milters");
    g_clear_pointer(&server->milters, g_ptr_array_unref);
    server->milters = postconf_split_list(list);
    for (server->milter_index = 0; server->milter_index < server->milters->len;
         server->milter_index++)
        if (is_milter_entry(doctor, service, queue_directory,
                            server->milters->pdata[server->milter_index]))
            return BYPASS_NONE;
    server->bypass_detail = g_strdup(mapped ? address : list);
    return mapped ? BYPASS_MILTER_MAPS : BYPASS_NOT_LISTED;
}

static BypassCause find_bypass(const Doctor *doctor, SmtpServer *server)
{
    if ((server->bypass_detail = find_invalid_option(server->service)))
        return BYPASS_INVALID_OPTION;
    if (server->has_proxy_filter)
        return BYPASS_PROXY_FILTER;
    if (has_override_option(server->service, "no_milters"))
        return BYPASS_NO_MILTERS;
    if (server->role != ROLE_INBOUND)
        return find_milter(doctor, server, "127.0.0.1");
    /* Documentation addresses represent clients on the Internet. */
    BypassCause bypass = find_milter(doctor, server, "192.0.2.1");
    g_autofree char *protocols = postconf_get(server->service, "inet_protocols");
    return bypass != BYPASS_NONE || g_str_equal(protocols, "ipv4")
               ? bypass
               : find_milter(doctor, server, "2001:db8::1");
}

static void free_server(gpointer data)
{
    SmtpServer *server = data;
    g_free(server->bypass_detail);
    g_clear_pointer(&server->milters, g_ptr_array_unref);
    g_free(server->filter);
    g_free(server);
}

static bool is_reinjection_candidate(const Doctor *doctor, const SmtpServer *inbound,
                                     const SmtpServer *server)
{
    guint16 port = server->service->port;
    const char *release_server = doctor->settings->release_server;
    return server->role != ROLE_INBOUND && port != SUBMISSION_PORT && port != SUBMISSIONS_PORT &&
           !(release_server && port == postconf_parse_port(release_server)) &&
           !g_str_equal(server->filter, inbound->filter);
}

/*
 * Returns whether the filter of `inbound` may return mail to `candidate`. master.cf specifies
 * that only if the filter's address is another server's. Otherwise internal servers are preferred.
 */
static bool is_reinjection_target(const Doctor *doctor, const GPtrArray *servers,
                                  const SmtpServer *inbound, const SmtpServer *candidate)
{
    if (!*inbound->filter || inbound->role != ROLE_INBOUND)
        return false;
    guint16 filter_port = postconf_parse_port(inbound->filter);
    bool has_internal = false;
    for (guint i = 0; i < servers->len; i++) {
        const SmtpServer *server = servers->pdata[i];
        if (server->role != ROLE_INBOUND && filter_port && server->service->port == filter_port)
            return server == candidate;
        has_internal |= server->is_internal && is_reinjection_candidate(doctor, inbound, server);
    }
    return is_reinjection_candidate(doctor, inbound, candidate) &&
           (candidate->is_internal || !has_internal);
}

static GPtrArray *read_servers(const Doctor *doctor, const GPtrArray *services)
{
    GPtrArray *servers = g_ptr_array_new_with_free_func(free_server);
    bool has_inbound = false;
    for (guint i = 0; i < services->len; i++) {
        const PostfixService *service = services->pdata[i];
        if (!g_str_equal(service->command, "smtpd"))
            continue;
        /* postscreen passes its connections to a service of type pass. */
        bool is_inbound =
            service->port == DOCTOR_SMTP_PORT || g_str_has_suffix(service->name, "/pass");
        g_autofree char *proxy = postconf_get(service, "smtpd_proxy_filter");
        g_autofree char *xforward_hosts = postconf_get(service, "smtpd_authorized_xforward_hosts");
        SmtpServer *server = g_new(SmtpServer, 1);
        *server = (SmtpServer){
            .service = service,
            .role = is_inbound ? ROLE_INBOUND : ROLE_OTHER,
            .has_proxy_filter = *proxy != '\0',
            .is_internal =
                *xforward_hosts || g_regex_match_simple("^(127\\.|localhost:|\\[(127\\.|::1\\]))",
                                                        service->name, 0, 0),
            .filter = *proxy ? g_strdup(proxy) : postconf_get(service, "content_filter"),
        };
        has_inbound |= is_inbound;
        g_ptr_array_add(servers, server);
    }
    if (!has_inbound && servers->len)
        ((SmtpServer *)servers->pdata[0])->role = ROLE_INBOUND;
    for (guint i = 0; i < servers->len; i++) {
        SmtpServer *server = servers->pdata[i];
        for (guint j = 0; j < servers->len; j++)
            if (is_reinjection_target(doctor, servers, servers->pdata[j], server))
                server->role = ROLE_REINJECTION;
        server->bypass = find_bypass(doctor, server);
    }
    return servers;
}

static void report_bypass(Doctor *doctor, const SmtpServer *server, bool is_failure)
{
    const PostfixService *service = server->service;
    g_autofree char *prefix =
        g_strdup_printf("Postfix's %s does not reach the milter", service->name);
    void (*report)(Doctor *, const char *, ...) =
        is_failure ? doctor_report_failure : doctor_report_warning;
    if (server->bypass == BYPASS_INVALID_OPTION) {
        doctor_report_failure(doctor,
                              "Postfix's %s cannot start: receive_override_options has \"%s\".",
                              service->name, server->bypass_detail);
        doctor_suggest_fix("Write each option as postconf(5) does, in lower case.");
    } else if (server->bypass == BYPASS_PROXY_FILTER) {
        report(doctor, "%s: with smtpd_proxy_filter, a milter sees no content.", prefix);
        doctor_suggest_fix("Enable the milter on the port to which %s returns the mail.",
                           server->filter);
    } else if (server->bypass == BYPASS_NO_MILTERS) {
        report(doctor, "%s: its receive_override_options has no_milters.", prefix);
        doctor_suggest_fix("Take no_milters out of this service's receive_override_options.");
    } else if (server->bypass == BYPASS_MILTER_MAPS) {
        report(doctor, "%s for the client %s: smtpd_milter_maps leaves it out.", prefix,
               server->bypass_detail);
        doctor_suggest_fix("Add the milter to that entry of the table, or remove the entry.");
    } else {
        g_autofree char *queue_directory = postconf_get(service, "queue_directory");
        report(doctor, "%s: its smtpd_milters is \"%s\".", prefix, server->bypass_detail);
        suggest_milter_list(doctor, service, queue_directory, server->milters);
    }
}

/* After a content filter the client is on loopback, so local_mail applies to all mail. */
static void check_local_mail(Doctor *doctor, const SmtpServer *inbound)
{
    Submission local_mail = doctor->settings->local_mail;
    if (local_mail == SUBMISSION_FILTER)
        return;
    (local_mail == SUBMISSION_SKIP ? doctor_report_failure : doctor_report_warning)(
        doctor, "Mail from %s returns from its filter as local mail, which local_mail %s.",
        inbound->service->name, local_mail == SUBMISSION_SKIP ? "skips" : "only tags");
    doctor_suggest_fix("Set local_mail = filter.");
}

/* An inbound server that bypasses the milter may still have its mail scanned on re-injection. */
static void check_bypassed_inbound(Doctor *doctor, const GPtrArray *servers,
                                   const SmtpServer *inbound)
{
    const SmtpServer *scanning = nullptr;
    const SmtpServer *bypassed = nullptr;
    for (guint i = 0; i < servers->len; i++) {
        const SmtpServer *server = servers->pdata[i];
        if (is_reinjection_target(doctor, servers, inbound, server))
            *(server->bypass == BYPASS_NONE ? &scanning : &bypassed) = server;
    }
    if (!scanning || inbound->bypass == BYPASS_INVALID_OPTION) {
        report_bypass(doctor, inbound, true);
        return;
    }
    if (!inbound->has_proxy_filter) {
        report_bypass(doctor, inbound, false);
        doctor_suggest_fix(
            "Until then its mail is scanned only on %s, where a rejection is a bounce.",
            scanning->service->name);
    } else if (!bypassed) {
        doctor_report_success("Mail from %s passes smtpd_proxy_filter, and is scanned on %s.",
                              inbound->service->name, scanning->service->name);
    }
    if (bypassed) {
        doctor_report_warning(doctor, "Mail from %s is not scanned if its filter returns it to %s.",
                              inbound->service->name, bypassed->service->name);
        doctor_suggest_fix("Make sure that %s returns it to %s.", inbound->filter,
                           scanning->service->name);
    }
    check_local_mail(doctor, inbound);
}

/* Returns whether `server` is a re-injection server whose mail has all been scanned already. */
static bool is_scanned_upstream(const Doctor *doctor, const GPtrArray *servers,
                                const SmtpServer *server)
{
    for (guint i = 0; i < servers->len; i++) {
        const SmtpServer *inbound = servers->pdata[i];
        if (inbound->bypass != BYPASS_NONE &&
            is_reinjection_target(doctor, servers, inbound, server))
            return false;
    }
    return server->role == ROLE_REINJECTION && server->is_internal;
}

/* Header checks belong to the cleanup service, so an -o option of smtpd does not change them. */
static bool is_header_removed(const GPtrArray *services, const PostfixService *server,
                              const char *header)
{
    g_autofree char *cleanup_name = postconf_get(server, "cleanup_service_name");
    g_autofree char *name = g_strconcat(cleanup_name, "/unix", nullptr);
    for (guint i = 0; i < services->len; i++) {
        const PostfixService *cleanup = services->pdata[i];
        if (!g_str_equal(cleanup->name, name))
            continue;
        g_autofree char *action = postconf_look_up(cleanup, "header_checks", header);
        return action && g_regex_match_simple("^(ignore|strip|replace|reject|discard)\\b", action,
                                              G_REGEX_CASELESS, 0);
    }
    return false;
}

static void check_forgery(Doctor *doctor, const GPtrArray *services, const PostfixService *server,
                          const char *id)
{
    g_autofree char *plain = g_strdup_printf("Authentication-Results: %s; dmarc=pass", id);
    g_autofree char *folded = g_strdup_printf("authentication-results:\n\t%s 1; spf=pass", id);
    if (has_override_option(server, "no_header_body_checks")) {
        doctor_report_failure(doctor, "Anyone can forge a pass from %s: %s has no header checks.",
                              id, server->name);
        doctor_suggest_fix("Take no_header_body_checks out of its receive_override_options.");
    } else if (!is_header_removed(services, server, plain) ||
               !is_header_removed(services, server, folded)) {
        g_autofree char *pattern = g_regex_escape_string(id, -1);
        doctor_report_failure(doctor, "Anyone can forge a pass from %s in Authentication-Results.",
                              id);
        doctor_suggest_fix("Add this line to a regexp: table in header_checks:\n"
                           "    /^Authentication-Results:[[:space:]]*%s/ IGNORE",
                           pattern);
    } else {
        doctor_report_success("Postfix's %s removes forged results of %s.", server->name, id);
    }
}

static void check_scanning_server(Doctor *doctor, const GPtrArray *services,
                                  const SmtpServer *server)
{
    g_autofree char *maps = postconf_get(server->service, "smtpd_milter_maps");
    doctor_report_success("Postfix's %s calls the milter%s.", server->service->name,
                          *maps ? ", except for any clients that smtpd_milter_maps exempts" : "");
    doctor_check_milter_order(doctor, server->milter_index, server->milters->len);
    check_options(doctor, server->service, server->milters->pdata[server->milter_index]);
    for (char **id = doctor->settings->trusted_auth_ids; *id; id++)
        check_forgery(doctor, services, server->service, *id);
}

void doctor_check_postfix(Doctor *doctor, const char *directory)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(GPtrArray) services = postconf_read_services(directory, &error);
    if (!services) {
        doctor_report_failure(doctor, "Postfix's settings cannot be read: %s", error->message);
        doctor_suggest_fix(
            "Name the directory of main.cf with --postfix, and have postconf on the PATH.");
        return;
    }
    g_autoptr(GPtrArray) servers = read_servers(doctor, services);
    g_autofree char *user = nullptr;
    for (guint i = 0; i < servers->len; i++) {
        const SmtpServer *server = servers->pdata[i];
        const char *name = server->service->name;
        bool is_scanned = is_scanned_upstream(doctor, servers, server);
        if (server->bypass == BYPASS_NONE) {
            check_scanning_server(doctor, services, server);
            if (is_scanned) {
                doctor_report_warning(
                    doctor, "Mail that content_filter returns to %s is scanned twice.", name);
                doctor_suggest_fix(
                    "If only the filter uses that port: postconf -P '%s/smtpd_milters='", name);
            }
            if (!user)
                user = postconf_get(server->service, "mail_owner");
        } else if (server->role == ROLE_INBOUND) {
            check_bypassed_inbound(doctor, servers, server);
        } else if (is_scanned && server->bypass != BYPASS_INVALID_OPTION) {
            doctor_report_success("Postfix's %s need not scan what content_filter returns to it.",
                                  name);
        } else {
            /* Other services, such as submission, may omit the milter intentionally. */
            report_bypass(doctor, server, false);
        }
    }
    if (user)
        doctor_check_socket_permissions(doctor, user);
    if (servers->len == 0) {
        doctor_report_failure(doctor,
                              "Postfix runs no SMTP server, so no mail from outside is filtered.");
        doctor_suggest_fix("Enable the smtp service in master.cf.");
    }
}
