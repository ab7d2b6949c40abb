/* A client for the milter protocol, which acts as the MTA. */
#include "base/mail/milter_client.h"

#include "base/error.h"
#include "base/system/channel.h"
#include "base/system/endpoint.h"

#include "base/mail/libmilter.h"
#include <errno.h>
#include <unistd.h>

constexpr int TIMEOUT_SECONDS = 60;
constexpr guint32 MAX_PACKET_SIZE = 1 << 20;

/* A connection. `error` records the first failure, after which all I/O is skipped. */
struct Client {
    int fd;
    guint32 protocol_flags; /* SMFIP flags that the milter negotiated. */
    GString *input;
    GString *output;
    GString *packet; /* Last packet received: its command byte and its payload. */
    GError *error;
};

static void flush_output(Client *client)
{
    for (size_t offset = 0; !client->error && offset < client->output->len;) {
        gssize sent = send(client->fd, client->output->str + offset, client->output->len - offset,
                           MSG_NOSIGNAL);
        if (sent < 0)
            error_set(&client->error, EX_UNAVAILABLE, "cannot write to the milter: %s",
                      g_strerror(errno));
        offset += sent;
    }
    g_string_truncate(client->output, 0);
}

static void write_packet(Client *client, char command, const void *data, size_t size)
{
    guint32 length = g_htonl(size + 1);
    g_string_append_len(client->output, (const char *)&length, sizeof length);
    g_string_append_len(g_string_append_c(client->output, command), data, size);
    if (client->output->len > MILTER_CHUNK_SIZE)
        flush_output(client);
}

[[nodiscard]] static bool receive_bytes(Client *client, void *data, size_t size)
{
    while (!client->error && client->input->len < size) {
        char buffer[4096];
        bool is_readable = channel_wait_readable(client->fd, TIMEOUT_SECONDS * 1000);
        gssize count = is_readable ? recv(client->fd, buffer, sizeof buffer, 0) : -1;
        if (count > 0)
            g_string_append_len(client->input, buffer, count);
        else
            error_set(&client->error, EX_UNAVAILABLE, "the milter %s",
                      is_readable ? "closed the connection" : "response timed out");
    }
    if (client->error)
        return false;
    memcpy(data, client->input->str, size);
    g_string_erase(client->input, 0, size);
    return true;
}

/* Reads the next packet into `client->packet`. Returns its command byte, or 0 on failure. */
[[nodiscard]] static char read_packet(Client *client)
{
    guint32 length = 0;
    flush_output(client);
    if (!receive_bytes(client, &length, sizeof length))
        return 0;
    length = g_ntohl(length);
    if (length == 0 || length > MAX_PACKET_SIZE)
        return error_set(&client->error, EX_PROTOCOL,
                         "the peer is not a milter: packet length %u is out of range 1..%u", length,
                         MAX_PACKET_SIZE);
    g_string_set_size(client->packet, length);
    return receive_bytes(client, client->packet->str, length) ? *client->packet->str : 0;
}

/*
 * Sends `command` unless the milter negotiated `omit_flag`, and waits for the reply unless it
 * negotiated `no_reply_flag`.
 */
static void send_command(Client *client, char command, const void *data, size_t size,
                         guint32 omit_flag, guint32 no_reply_flag)
{
    if (client->protocol_flags & omit_flag)
        return;
    write_packet(client, command, data, size);
    if (!(client->protocol_flags & no_reply_flag) && read_packet(client) != SMFIR_CONTINUE &&
        !client->error)
        error_set(&client->error, EX_PROTOCOL, "the milter responded before end-of-message");
}

static GString *add_string(GString *data, const char *text)
{
    return g_string_append_len(data, text, strlen(text) + 1);
}

static void write_macro(Client *client, char stage, const char *name, const char *value)
{
    if (!value)
        return;
    g_autoptr(GString) data = add_string(add_string(g_string_new_len(&stage, 1), name), value);
    write_packet(client, SMFIC_MACRO, data->str, data->len);
}

[[nodiscard]] static bool check_client_error(const Client *client, GError **error)
{
    if (client->error)
        g_propagate_error(error, g_error_copy(client->error));
    return !client->error;
}

static void send_handshake(Client *client, const char *peer)
{
    guint32 options[] = {g_htonl(SMFI_PROT_VERSION), g_htonl(SMFI_CURR_ACTS),
                         g_htonl(SMFI_CURR_PROT & ~SMFIP_SKIP)};
    write_packet(client, SMFIC_OPTNEG, options, sizeof options);
    if (read_packet(client) == SMFIC_OPTNEG && client->packet->len > sizeof options)
        memcpy(options, client->packet->str + 1, sizeof options);
    else if (!client->error)
        error_set(&client->error, EX_PROTOCOL, "milter option negotiation failed");
    client->protocol_flags = g_ntohl(options[2]);

    const char *host = "client.example.org";
    g_autoptr(GString) data = add_string(g_string_new(nullptr), host);
    g_string_append_c(data, strchr(peer, ':') ? SMFIA_INET6 : SMFIA_INET);
    add_string(g_string_append_len(data, "\0\x19", 2), peer);
    send_command(client, SMFIC_CONNECT, data->str, data->len, SMFIP_NOCONNECT, SMFIP_NR_CONN);
    send_command(client, SMFIC_HELO, host, strlen(host) + 1, SMFIP_NOHELO, SMFIP_NR_HELO);
}

Client *client_connect(const char *socket, const char *peer, GError **error)
{
    g_autoptr(Endpoint) endpoint = endpoint_parse(socket, error);
    int fd = endpoint ? endpoint_connect(endpoint, TIMEOUT_SECONDS, error) : -1;
    if (fd < 0)
        return nullptr;
    g_autoptr(Client) client = g_new(Client, 1);
    *client = (Client){
        .fd = fd,
        .input = g_string_new(nullptr),
        .output = g_string_sized_new(MILTER_CHUNK_SIZE),
        .packet = g_string_new(nullptr),
    };
    send_handshake(client, peer);
    return check_client_error(client, error) ? g_steal_pointer(&client) : nullptr;
}

void client_free(Client *client)
{
    write_packet(client, SMFIC_QUIT, "", 0);
    flush_output(client);
    close(client->fd);
    g_string_free(client->input, true);
    g_string_free(client->output, true);
    g_string_free(client->packet, true);
    g_clear_error(&client->error);
    g_free(client);
}

/* Appends the line at `cursor` to `out` without its terminator. Returns the next line's start. */
static const char *consume_line(const char *cursor, const char *end, GString *out)
{
    const char *line_feed = memchr(cursor, '\n', end - cursor);
    const char *line_end = line_feed ? line_feed : end;
    g_string_append_len(out, cursor,
                        line_end - cursor -
                            (line_feed && line_feed > cursor && line_feed[-1] == '\r'));
    return line_feed ? line_feed + 1 : end;
}

static const char *find_header_colon(const char *cursor, const char *end)
{
    const char *colon = cursor;
    while (colon < end && g_ascii_isgraph(*colon) && *colon != ':')
        colon++;
    return colon > cursor && colon < end && *colon == ':' ? colon : nullptr;
}

/*
 * Sends the headers and returns the start of the body. As in an MTA, the first line that is not a
 * header starts the body.
 */
static const char *send_headers(Client *client, const char *cursor, const char *end)
{
    g_autoptr(GString) data = g_string_new(nullptr);
    if (end - cursor > 5 && memcmp(cursor, "From ", 5) == 0)
        cursor = consume_line(cursor, end, data);
    for (const char *colon; (colon = find_header_colon(cursor, end));) {
        g_string_append_len(g_string_truncate(data, 0), cursor, colon - cursor);
        cursor = colon + 1;
        cursor += cursor < end && *cursor == ' ' && !(client->protocol_flags & SMFIP_HDR_LEADSPC);
        cursor = consume_line(cursor, end, g_string_append_c(data, '\0'));
        while (cursor < end && (*cursor == ' ' || *cursor == '\t'))
            cursor = consume_line(cursor, end, g_string_append_c(data, '\n'));
        send_command(client, SMFIC_HEADER, data->str, data->len + 1, SMFIP_NOHDRS, SMFIP_NR_HDR);
    }
    send_command(client, SMFIC_EOH, "", 0, SMFIP_NOEOH, SMFIP_NR_EOH);
    const char *next = consume_line(cursor, end, g_string_truncate(data, 0));
    return data->len ? cursor : next;
}

static void send_body(Client *client, const char *cursor, const char *end)
{
    g_autoptr(GString) lines = g_string_sized_new(MILTER_CHUNK_SIZE);
    while (cursor < end) {
        cursor = consume_line(cursor, end, lines);
        if (cursor[-1] == '\n')
            g_string_append(lines, "\r\n");
        size_t sent = 0;
        while (lines->len - sent >= (cursor < end ? MILTER_CHUNK_SIZE : 1)) {
            size_t size = MIN(lines->len - sent, MILTER_CHUNK_SIZE);
            send_command(client, SMFIC_BODY, lines->str + sent, size, SMFIP_NOBODY, SMFIP_NR_BODY);
            sent += size;
        }
        if (sent)
            g_string_erase(lines, 0, sent);
    }
}

bool client_begin_message(Client *client, const ClientEnvelope *envelope, const char *message,
                          size_t size, GError **error)
{
    static const char *const default_recipients[] = {"<recipient@example.com>", nullptr};
    const char *sender = envelope->sender ? envelope->sender : "<sender@example.org>";
    write_macro(client, SMFIC_MAIL, "{auth_authen}", envelope->login);
    send_command(client, SMFIC_MAIL, sender, strlen(sender) + 1, SMFIP_NOMAIL, SMFIP_NR_MAIL);
    for (const char *const *recipient = envelope->recipients ? envelope->recipients
                                                             : default_recipients;
         *recipient; recipient++)
        send_command(client, SMFIC_RCPT, *recipient, strlen(*recipient) + 1, SMFIP_NORCPT,
                     SMFIP_NR_RCPT);
    send_command(client, SMFIC_DATA, "", 0, SMFIP_NODATA, SMFIP_NR_DATA);
    send_body(client, send_headers(client, message, message + size), message + size);
    write_macro(client, SMFIC_BODYEOB, "i", envelope->queue_id);
    flush_output(client);
    return check_client_error(client, error);
}

/* Formats a header modification. `data` is NUL-terminated at `end`, even in a malformed packet. */
static char *describe_header_change(char command, const char *data, const char *end)
{
    guint32 header_index = 0;
    if (command != SMFIR_ADDHEADER && end - data >= (gssize)sizeof header_index) {
        memcpy(&header_index, data, sizeof header_index);
        data += sizeof header_index;
    }
    const char *value = MIN(data + strlen(data) + 1, end);
    if (command == SMFIR_CHGHEADER && !*value)
        return g_strdup_printf("delete %s %u", data, g_ntohl(header_index));
    value += *value == ' ';
    if (command == SMFIR_CHGHEADER)
        return g_strdup_printf("change %s %u: %s", data, g_ntohl(header_index), value);
    return g_strdup_printf("add %s: %s", data, value);
}

/* Updates `response` from `packet`. Returns true if `packet` completes the response. */
static bool apply_response_packet(ClientResponse *response, const GString *packet)
{
    const char *data = packet->str + 1;
    switch (*packet->str) {
    case SMFIR_ADDHEADER:
    case SMFIR_INSHEADER:
    case SMFIR_CHGHEADER:
        g_ptr_array_add(response->changes,
                        describe_header_change(*packet->str, data, packet->str + packet->len));
        return false;
    case SMFIR_DELRCPT:
        g_ptr_array_add(response->changes, g_strconcat("remove ", data, nullptr));
        return false;
    case SMFIR_QUARANTINE:
        response->action = "hold";
        return false;
    case SMFIR_REPLYCODE:
        response->reply = g_strdup(data);
        response->action = *data == '4' ? "tempfail" : "reject";
        return true;
    case SMFIR_REJECT:
    case SMFIR_TEMPFAIL:
        response->action = *packet->str == SMFIR_TEMPFAIL ? "tempfail" : "reject";
        return true;
    case SMFIR_DISCARD:
        response->action = "discard";
        return true;
    default:
        return *packet->str == SMFIR_ACCEPT || *packet->str == SMFIR_CONTINUE;
    }
}

ClientResponse *client_finish_message(Client *client, GError **error)
{
    g_autoptr(ClientResponse) response = g_new(ClientResponse, 1);
    *response = (ClientResponse){"accept", nullptr, g_ptr_array_new_with_free_func(g_free)};
    write_packet(client, SMFIC_BODYEOB, "", 0);
    while (read_packet(client) && !apply_response_packet(response, client->packet))
        continue;
    return check_client_error(client, error) ? g_steal_pointer(&response) : nullptr;
}

bool client_abort_message(Client *client, GError **error)
{
    write_packet(client, SMFIC_ABORT, "", 0);
    flush_output(client);
    return check_client_error(client, error);
}

ClientResponse *client_send_message(Client *client, const ClientEnvelope *envelope,
                                    const char *message, size_t size, GError **error)
{
    return client_begin_message(client, envelope, message, size, error)
               ? client_finish_message(client, error)
               : nullptr;
}

const char *client_response_get_header(const ClientResponse *response, const char *name)
{
    g_autofree char *prefix = g_strdup_printf("add %s: ", name);
    for (guint i = 0; i < response->changes->len; i++)
        if (g_str_has_prefix(response->changes->pdata[i], prefix))
            return (const char *)response->changes->pdata[i] + strlen(prefix);
    return nullptr;
}

void client_response_free(ClientResponse *response)
{
    g_free(response->reply);
    g_ptr_array_unref(response->changes);
    g_free(response);
}
