/* The state that the signal families share. Only features/signals includes this header. */
#pragma once

#include "features/auth/auth.h"
#include "features/reputation/display_name.h"
#include "features/reputation/platform.h"
#include "features/signals/rated_message.h"
#include "features/signals/signals.h"

typedef struct {
    /* Inputs, from the arguments of message_signals_compute(). */
    const Message *message;
    bool is_document;
    const ReputationTable *lists;
    const LocalConfig *local_config;
    HostReputation sender;
    Platform platform; /* That of the From domain. */
    const HostReputation *reply_hosts;
    const RatedLink *links;
    const float *link_log_odds;
    guint link_count;
    const Link *main_link; /* It is nullptr if no link is scored. */
    Authentication authentication;
    bool is_unverified_relay_mail;
    bool is_failure_unenforced;
    Intents intents;
    Brand claimed_brand; /* The brand in the sender's display name. */

    /* Counts that link_signals_compute() sets for the later families. */
    guint first_party_link_count;  /* Links to the sender or to its mailing service. */
    guint user_content_link_count; /* Links to the sender's hosts that are open to user content. */
    guint untrusted_link_count;    /* Links to untrusted third-party hosts. */
    guint tracker_link_count;      /* Links to a mailing service that any sender can use. */
    guint unlisted_link_count;     /* Links to third-party hosts that are not established. */

    bool has_disposable_reply_host; /* sender_signals_compute() sets it. */

    GString *normalised_text; /* The cache of signal_context_mentions_domain(). */
    Signals *signals;         /* The computed signals. */
} SignalContext;

/* Returns whether `host`, under `registrable_domain`, belongs to the sender's organisation. */
bool signal_context_is_first_party(const SignalContext *context, const char *registrable_domain,
                                   const HostReputation *host);

/* Returns whether `host` is listed for `brand`, or is a popular domain with the brand's name. */
bool signal_context_is_brand_host(const SignalContext *context, const char *registrable_domain,
                                  const HostReputation *host, Owner brand);

/* Returns whether the sender is one of `brand`'s hosts, and not a user of its free mail service. */
bool signal_context_is_brand_sender(const SignalContext *context, Owner brand);

/* Returns whether the From domain is one of the site's own, and no check says otherwise. */
bool signal_context_is_own_sender(const SignalContext *context);

/*
 * Returns whether an established sender links to itself and to nothing unlisted, as a service does
 * that writes in its customer's name. Valid after sender_signals_compute().
 */
bool signal_context_is_established_service(const SignalContext *context);

/* Returns whether the subject or text names `registrable_domain` outside an address or URL. */
bool signal_context_mentions_domain(SignalContext *context, const char *registrable_domain);

/* Returns the role that the sender's display name has. */
Role signal_context_find_role(const SignalContext *context);

/*
 * Returns whether a platform's notice has a callback request that the platform did not write. It is
 * then in a name, an address or a description that a user entered.
 */
bool signal_context_has_inserted_callback(const SignalContext *context);

/* Returns whether the message has a calendar invitation. */
bool signal_context_has_calendar(const SignalContext *context);

/* Returns whether the message has an attachment that is not an image. */
bool signal_context_has_attached_file(const SignalContext *context);

/* Returns whether Reply-To has a freemail address, or an unknown host under an abused suffix. */
bool signal_context_has_anonymous_reply_to(const SignalContext *context);

/* The families, in the order in which they run. Each may read the signals of those before it. */
void link_signals_compute(SignalContext *context);
void sender_signals_compute(SignalContext *context);
void name_signals_compute(const SignalContext *context);
void recipient_signals_compute(const SignalContext *context);
void content_signals_compute(SignalContext *context);
void relay_signals_compute(const SignalContext *context);
void intent_signals_compute(const SignalContext *context);
void auth_signals_compute(const SignalContext *context);
void local_signals_compute(const SignalContext *context); /* Requires `context->local_config`. */

/* Adjusts the signals by how accountable the sender is. It must run after the families. */
void sender_credit_adjust(const SignalContext *context);

/* Clears the signals that favour a service if it relays doubtful text. It must run last. */
void relay_signals_withdraw_credit(const SignalContext *context);
