/* Signals from the authentication of the From domain. */
#include "features/signals/signal_context.h"

#include "features/auth/sender_identity.h"

/*
 * Returns whether mail from `host` is forged if it has no aligned pass. The site's own domains
 * require a pass, but a brand's domain must have failed, since it may not authenticate its mail.
 * Mailing lists rewrite From only for an enforced DMARC policy, so ham can fail under p=none.
 */
static bool is_forged_host(const SignalContext *context, const char *host, DomainMetadata metadata)
{
    bool is_brand = metadata.owner.name && !(metadata.flags & DOMAIN_FREEMAIL);
    return (is_brand && context->authentication == AUTH_FAIL && !context->is_failure_unenforced) ||
           (context->local_config && local_config_is_own_host(context->local_config, host));
}

/* A mail client may show any of several From addresses. */
static void check_other_from_hosts(const SignalContext *context)
{
    const ReputationTable *own_domains =
        context->local_config ? local_config_get_own_domains(context->local_config) : nullptr;
    g_auto(GStrv) hosts = sender_identity_list_other_hosts(context->message);
    for (char **host = hosts; *host; host++) {
        const char *registrable_domain = host_get_registrable_domain(*host);
        DomainMetadata metadata =
            reputation_table_find_domain(own_domains, *host, registrable_domain);
        if (!metadata.owner.name)
            metadata = reputation_table_find_domain(context->lists, *host, registrable_domain);
        signals_set_max(context->signals, SIGNAL_AUTH_FORGED,
                        is_forged_host(context, *host, metadata), metadata.owner.domain, nullptr);
    }
}

static void check_forgery(const SignalContext *context)
{
    const Mailbox *from = &context->message->from;
    signals_set_max(context->signals, SIGNAL_AUTH_FORGED,
                    is_forged_host(context, from->host, context->sender.metadata),
                    from->registrable_domain, nullptr);
    if (from->is_irregular)
        check_other_from_hosts(context);
}

/*
 * Returns whether the From domain's owner evidently wrote the message. A pass also covers a
 * service's users and a firm's stolen mailboxes, which write under other names.
 */
static bool is_written_by_owner(const SignalContext *context)
{
    const float *values = context->signals->values;
    Owner brand = context->claimed_brand.owner;
    if (values[SIGNAL_RELAYED_TEXT] > 0)
        return false;
    return values[SIGNAL_NAME_MATCHES_DOMAIN] > 0 || !*context->message->from.name ||
           (brand.name && signal_context_is_brand_sender(context, brand));
}

/* A pass proves only that the sender controls the domain, so an unlisted one gets no credit. */
static void set_pass_signals(const SignalContext *context)
{
    Signals *signals = context->signals;
    const char *domain = context->message->from.registrable_domain;
    signals_set_max(signals, SIGNAL_AUTH_PASS, signals->values[SIGNAL_SENDER_KNOWN] > 0, domain,
                    nullptr);
    signals_set_max(signals, SIGNAL_AUTH_ESTABLISHED, signals->values[SIGNAL_SENDER_ESTABLISHED],
                    domain, nullptr);
}

static void set_failure_signals(const SignalContext *context)
{
    Signals *signals = context->signals;
    const char *domain = context->message->from.registrable_domain;
    signals_set_max(signals, SIGNAL_AUTH_MISSING, 1, domain, nullptr);
    signals_set_max(signals, SIGNAL_AUTH_FAIL, context->authentication == AUTH_FAIL, domain,
                    nullptr);
}

void auth_signals_compute(const SignalContext *context)
{
    if (context->authentication == AUTH_PASS) {
        if (is_written_by_owner(context) || signal_context_is_own_sender(context))
            set_pass_signals(context);
        return;
    }
    if (context->authentication != AUTH_UNKNOWN)
        set_failure_signals(context);
    if (context->authentication != AUTH_UNKNOWN || context->is_unverified_relay_mail)
        check_forgery(context);
}
