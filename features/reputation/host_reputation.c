/* The reputation of one host, derived from the reputation table. */
#include "features/reputation/host_reputation.h"

#include "base/hash.h"
#include "features/url/url.h"

#include <string.h>

constexpr guint TRUSTED_REPUTATION = 8;
constexpr guint MAX_CACHED_HOSTS = 1024;

struct HostCache {
    const ReputationTable *lists;
    GHashTable *reputations; /* Maps a host name to its HostReputation. */
};

/* Under a provider such as onmicrosoft.com, the tenant chooses only the subdomain. */
static Impersonation detect_impersonation(const ReputationTable *lists, const char *name,
                                          const char *registrable_domain, DomainFlags flags)
{
    if (!(flags & DOMAIN_FREE_HOSTING) || name == registrable_domain ||
        host_has_shared_suffix(registrable_domain))
        return brand_detect_impersonation(lists, name, registrable_domain);
    g_autofree char *subdomain = g_strndup(name, registrable_domain - 1 - name);
    const char *dot = strrchr(subdomain, '.');
    return brand_detect_impersonation(lists, subdomain, dot ? dot + 1 : subdomain);
}

/* Returns whether the domain is a brand's unlisted national one, such as hotmail.fr or ikea.us. */
static bool is_national_domain(const ReputationTable *lists, const char *registrable_domain,
                               DomainFlags flags)
{
    return !(flags & (DOMAIN_FREE_HOSTING | DOMAIN_RISKY_SUFFIX)) &&
           reputation_table_find_brand(lists, registrable_domain, strcspn(registrable_domain, "."))
               .is_major &&
           (flags & DOMAIN_FREEMAIL || reputation_table_is_top_million(lists, registrable_domain));
}

static HostReputation find_listed_reputation(const ReputationTable *lists, const char *name,
                                             const char *registrable_domain)
{
    HostReputation host = {.metadata =
                               reputation_table_find_domain(lists, name, registrable_domain)};
    /* Only the brand can have a name under a suffix such as .apple. */
    const char *suffix = strrchr(registrable_domain, '.');
    Brand brand =
        suffix ? reputation_table_find_brand(lists, suffix + 1, strlen(suffix + 1)) : (Brand){0};
    if (brand.is_major && g_str_has_prefix(brand.owner.domain, suffix + 1) &&
        host_has_known_suffix(name)) {
        host.metadata.owner = brand.owner;
        host.metadata.flags |= DOMAIN_TRUSTED;
    }
    if (!(host.metadata.flags & DOMAIN_FREE_HOSTING)) {
        bool is_trusted = host.metadata.flags & DOMAIN_TRUSTED;
        host.reputation = MAX(host.metadata.popularity, is_trusted ? TRUSTED_REPUTATION : 0);
        host.reputation = MAX(host.reputation, host.metadata.owner.name != nullptr);
    }
    /* Mailing lists append .invalid to the addresses of senders with strict DMARC policies. */
    if (!lists || host.reputation > 1 || host.metadata.flags & DOMAIN_TRACKER ||
        g_str_has_suffix(name, ".com.invalid"))
        return host;
    Impersonation impersonation =
        detect_impersonation(lists, name, registrable_domain, host.metadata.flags);
    if (impersonation.kind == IMPERSONATION_EMBEDDED &&
        is_national_domain(lists, registrable_domain, host.metadata.flags)) {
        host.metadata.owner = impersonation.owner;
        host.reputation = 1;
        return host;
    }
    /* Brands register misspellings of their domains, but do not send mail from them. */
    if (host.reputation == 0 || impersonation.kind == IMPERSONATION_LOOKALIKE)
        host = (HostReputation){
            .metadata = {host.metadata.popularity, host.metadata.flags, {nullptr, nullptr}},
            .impersonation = impersonation};
    return host;
}

/*
 * Returns whether the subdomain looks like a customer's, as in "kyc-check-92003.hoster.example".
 * The top million has many small hosting providers that no list names.
 */
static bool has_tenant_subdomain(const char *name, const char *registrable_domain)
{
    guint digit_count = 0;
    guint hyphen_count = 0;
    for (const char *cursor = name; cursor < registrable_domain; cursor++) {
        digit_count += g_ascii_isdigit(*cursor);
        hyphen_count += *cursor == '-';
    }
    /* SendGrid names a customer's own click-tracking host "url" and digits. */
    return (digit_count >= 4 && !g_str_has_prefix(name, "url")) || hyphen_count >= 2;
}

/* Returns whether only a government can register `name`, as under gov, gov.uk and gob.mx. */
static bool is_government_host(const char *name)
{
    const char *end = strrchr(name, '.');
    if (!end || strcmp(end, ".gov") == 0)
        return end != nullptr;
    const char *dot = memrchr(name, '.', end - name);
    /* In Italy, "go" is a province. */
    return dot && strlen(end) == strlen(".uk") && host_get_registrable_domain(name) <= dot &&
           (bytes_is_in_list(bytes_from_range(dot + 1, end), "gov gob gouv govt") ||
            bytes_is_in_list(bytes_from_string(dot + 1),
                             "go.cr go.id go.jp go.ke go.kr go.th go.tz go.ug"));
}

HostReputation host_reputation_find(const ReputationTable *lists, const char *name,
                                    const char *registrable_domain)
{
    HostReputation host = find_listed_reputation(lists, name, registrable_domain);
    host.is_established =
        !(host.metadata.flags & (DOMAIN_FREE_HOSTING | DOMAIN_SHORTENER | DOMAIN_USER_CONTENT)) &&
        host.impersonation.kind != IMPERSONATION_LOOKALIKE &&
        (host.reputation || (!(host.metadata.flags & DOMAIN_RISKY_SUFFIX) &&
                             !has_tenant_subdomain(name, registrable_domain) &&
                             (reputation_table_is_top_million(lists, registrable_domain) ||
                              is_government_host(name))));
    return host;
}

HostCache *host_cache_new(const ReputationTable *lists)
{
    HostCache *cache = g_new(HostCache, 1);
    *cache = (HostCache){lists, g_hash_table_new_full(hash_string, g_str_equal, g_free, g_free)};
    return cache;
}

void host_cache_free(HostCache *cache)
{
    g_hash_table_unref(cache->reputations);
    g_free(cache);
}

HostReputation host_cache_find(HostCache *cache, const char *name, const char *registrable_domain)
{
    const HostReputation *cached = g_hash_table_lookup(cache->reputations, name);
    if (cached)
        return *cached;
    if (g_hash_table_size(cache->reputations) == MAX_CACHED_HOSTS)
        g_hash_table_remove_all(cache->reputations);
    HostReputation host = host_reputation_find(cache->lists, name, registrable_domain);
    g_hash_table_insert(cache->reputations, g_strdup(name), g_memdup2(&host, sizeof host));
    return host;
}
