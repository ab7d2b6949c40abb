/* A no-op milter, for measuring the overhead of the milter protocol. */
#include "bench/null_milter.h"

#include "base/error.h"

#include "base/mail/libmilter.h"
#include <sys/socket.h>

/* The milter receives the complete message, and replies only at the end of the message. */
constexpr long PROTOCOL_FLAGS = SMFIP_NOHELO | SMFIP_NOUNKNOWN | SMFIP_NODATA | SMFIP_NOEOH |
                                SMFIP_NR_CONN | SMFIP_NR_MAIL | SMFIP_NR_RCPT | SMFIP_NR_HDR |
                                SMFIP_NR_BODY;

static sfsistat on_negotiate([[maybe_unused]] SMFICTX *context,
                             [[maybe_unused]] unsigned long offered_actions,
                             unsigned long offered_steps, [[maybe_unused]] unsigned long offered_2,
                             [[maybe_unused]] unsigned long offered_3, unsigned long *actions,
                             unsigned long *steps, unsigned long *unused_2, unsigned long *unused_3)
{
    *actions = *unused_2 = *unused_3 = 0;
    *steps = offered_steps & PROTOCOL_FLAGS;
    return SMFIS_CONTINUE;
}

/* For a step without a callback, libmilter would log each time that a reply was not expected. */
static sfsistat on_connect([[maybe_unused]] SMFICTX *context, [[maybe_unused]] char *host,
                           [[maybe_unused]] struct sockaddr *address)
{
    return SMFIS_NOREPLY;
}

static sfsistat on_address([[maybe_unused]] SMFICTX *context, [[maybe_unused]] char **arguments)
{
    return SMFIS_NOREPLY;
}

static sfsistat on_header([[maybe_unused]] SMFICTX *context, [[maybe_unused]] char *name,
                          [[maybe_unused]] char *value)
{
    return SMFIS_NOREPLY;
}

static sfsistat on_body([[maybe_unused]] SMFICTX *context, [[maybe_unused]] unsigned char *data,
                        [[maybe_unused]] size_t size)
{
    return SMFIS_NOREPLY;
}

bool null_milter_serve(const char *socket, GError **error)
{
    struct smfiDesc callbacks = {
        .xxfi_name = "null",
        .xxfi_version = SMFI_VERSION,
        .xxfi_negotiate = on_negotiate,
        .xxfi_connect = on_connect,
        .xxfi_envfrom = on_address,
        .xxfi_envrcpt = on_address,
        .xxfi_header = on_header,
        .xxfi_body = on_body,
    };
    smfi_setmaxdatasize(LIBMILTER_MAX_DATA_SIZE);
    smfi_setbacklog(SOMAXCONN);
    if (smfi_setconn((char *)socket) != MI_SUCCESS || smfi_register(callbacks) != MI_SUCCESS ||
        smfi_main() != MI_SUCCESS)
        return error_set(error, EX_UNAVAILABLE, "cannot serve on %s", socket);
    return true;
}
