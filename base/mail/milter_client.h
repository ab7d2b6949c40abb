/* A client for the milter protocol, used by `phishweir doctor`, the demo, tests and benchmarks. */
#pragma once

#include <glib.h>

/* A message with this queue ID, which no MTA assigns, is logged but not journalled or counted. */
#define CLIENT_TEST_QUEUE_ID "DOCTOR"

/* The SMTP envelope of a message. Any field may be nullptr. */
typedef struct {
    const char *sender;            /* In angle brackets; the default is sender@example.org. */
    const char *const *recipients; /* The default is recipient@example.com. */
    const char *queue_id;          /* `queue_id` and `login` are sent as milter macros. */
    const char *login;
} ClientEnvelope;

typedef struct {
    const char *action; /* One of accept, hold, reject, tempfail and discard. */
    char *reply;        /* SMTP reply text, or nullptr. */
    /*
     * Modifications, each formatted as "add NAME: VALUE", "change NAME INDEX: VALUE", "delete NAME
     * INDEX" or "remove RECIPIENT".
     */
    GPtrArray *changes;
} ClientResponse;

typedef struct Client Client;

/* Connects, negotiates, and announces an SMTP client with the IP address `peer`. */
[[nodiscard]] Client *client_connect(const char *socket, const char *peer, GError **error);
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

/* Sends `envelope` and `message`, with LF or CRLF line ends, but not the end-of-message command. */
[[nodiscard]] bool client_begin_message(Client *client, const ClientEnvelope *envelope,
                                        const char *message, size_t size, GError **error);

/* Sends the end-of-message command and waits for the milter's response. */
[[nodiscard]] ClientResponse *client_finish_message(Client *client, GError **error);

/* Aborts the current message. */
[[nodiscard]] bool client_abort_message(Client *client, GError **error);

/* Calls client_begin_message() and then client_finish_message(). */
[[nodiscard]] ClientResponse *client_send_message(Client *client, const ClientEnvelope *envelope,
                                                  const char *message, size_t size, GError **error);

/* Returns the value of the header `name` that the milter added, or nullptr. */
const char *client_response_get_header(const ClientResponse *response, const char *name);
void client_response_free(ClientResponse *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClientResponse, client_response_free)
