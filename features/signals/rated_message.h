/* A message with the reputation of each of its hosts. It depends on no network or look-up. */
#pragma once

#include "features/message/message.h"
#include "features/reputation/host_reputation.h"
#include "features/reputation/local_config.h"

typedef struct {
    const Link *link;
    HostReputation host;
    bool is_scored; /* The link is visible, external, and not in `allowed_links`. */
} RatedLink;

typedef struct {
    const Message *message;
    const ReputationTable *lists;    /* May be nullptr. */
    const LocalConfig *local_config; /* May be nullptr. */
    HostReputation sender;
    HostReputation *reply_hosts; /* One for each mailbox in `message->reply_to`. */
    RatedLink *links;            /* One for each link in `message->links`. */
    guint link_count;
    /* The likely call to action: the first untrusted link, else the first link, or nullptr. */
    const Link *main_link;
    bool is_document; /* `message->text` is the text of an attached document. */
} RatedMessage;

/* The result borrows `message`, `lists` and `local_config`. `link_hosts` caches `lists`. */
RatedMessage rated_message_from_message(const Message *message, const ReputationTable *lists,
                                        const LocalConfig *local_config, HostCache *link_hosts);
void rated_message_clear(RatedMessage *rated);

RatedLink rated_link_from_link(const Link *link, HostReputation host);
