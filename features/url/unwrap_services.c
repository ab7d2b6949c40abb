/* The URL formats of known wrappers and redirectors. */
#include "features/url/unwrap_services.h"

#include "features/util/base64.h"
#include "features/util/name_index.h"

typedef bool (*ValueDecoder)(Decoder *decoder, const Url *url, Bytes value);

/* Servers differ on which occurrence of a repeated parameter they use, so all are decoded. */
static bool decode_parameters(Decoder *decoder, const Url *url, const char *names,
                              ValueDecoder add_value)
{
    bool added = false;
    for (FieldIterator fields = field_iterate_query(url);
         decoder_charge(decoder, 0) && field_advance(&fields);)
        if (field_has_name(&fields, names))
            added |= add_value(decoder, url, fields.value);
    return added;
}

static bool add_plain_value(Decoder *decoder, [[maybe_unused]] const Url *url, Bytes value)
{
    return decoder_add_value(decoder, value, true, HOP_TARGET);
}

bool wrapper_add_parameters(Decoder *decoder, const Url *url, const WrapperService *service)
{
    return decode_parameters(decoder, url, service->parameters, add_plain_value);
}

static bool add_path_targets(Decoder *decoder, const Url *url,
                             [[maybe_unused]] const WrapperService *service)
{
    return decoder_add_path(decoder, url, HOP_TARGET);
}

static bool add_url_defense_2_value(Decoder *decoder, [[maybe_unused]] const Url *url, Bytes value)
{
    g_autoptr(GString) escaped = g_string_new(nullptr);
    g_autoptr(GString) text = g_string_new(nullptr);
    bytes_unescape(escaped, value, '%');
    bytes_unescape(text, bytes_from_string(g_strdelimit(escaped->str, "_", '/')), '-');
    return decoder_add_url(decoder, bytes_from_gstring(text), nullptr, HOP_TARGET) ||
           decoder_add_schemeless(decoder, bytes_from_gstring(text), HOP_TARGET);
}

static bool add_url_defense_targets(Decoder *decoder, const Url *url, const WrapperService *service)
{
    return decode_parameters(decoder, url, service->parameters,
                             g_str_has_prefix(url->path, "/v2/") ? add_url_defense_2_value
                                                                 : add_plain_value);
}

/*
 * URL Defense 3 moves special characters to a base64 suffix. In the URL, "*" replaces one character
 * and "**X" a run of bytes.
 */
static bool add_url_defense_3_target(Decoder *decoder, const Url *url,
                                     const WrapperService *service)
{
    static const char run_lengths[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const char *body = url->path + strlen(service->path_prefix);
    const char *end = strstr(body, "__;");
    g_autoptr(GString) replacements = g_string_new(nullptr);
    if (end)
        base64_decode_any_alphabet(replacements, (Bytes){end + 3, strcspn(end + 3, "!")});
    else
        end = body + strlen(body);

    g_autoptr(GString) text = g_string_new(nullptr);
    Bytes rest = bytes_from_gstring(replacements);
    for (const char *cursor = body; cursor < end; cursor++) {
        if (*cursor != '*' || rest.size == 0) {
            g_string_append_c(text, *cursor);
            continue;
        }
        const char *run =
            end - cursor > 2 && cursor[1] == '*' ? strchr(run_lengths, cursor[2]) : nullptr;
        size_t count =
            run ? (size_t)(run - run_lengths) + 2 : (size_t)g_utf8_skip[(guchar)*rest.data];
        g_string_append_len(text, rest.data, (gssize)MIN(count, rest.size));
        rest = bytes_skip(rest, count);
        cursor += run ? 2 : 0;
    }
    return decoder_add_url(decoder, bytes_from_gstring(text), nullptr, HOP_TARGET);
}

static bool add_check_point_target(Decoder *decoder, const Url *url,
                                   [[maybe_unused]] const WrapperService *service)
{
    const char *start = strstr(url->path, "/___");
    if (!start)
        return false;
    start += strlen("/___");
    const char *end = strstr(start, "___.");
    end = end ? end : g_strrstr(start, "___");
    return decoder_add_url(decoder, end ? bytes_from_range(start, end) : bytes_from_string(start),
                           nullptr, HOP_TARGET);
}

/* Decodes a `value` that is "a1" followed by base64. The URL may be relative to Bing. */
static bool add_bing_value(Decoder *decoder, const Url *url, Bytes value)
{
    g_autoptr(GString) encoded = g_string_new(nullptr);
    bytes_unescape(encoded, value, '%');
    if (!g_str_has_prefix(encoded->str, "a1"))
        return add_plain_value(decoder, url, value);
    g_autoptr(GString) text = g_string_new(nullptr);
    base64_decode_any_alphabet(text, bytes_skip(bytes_from_gstring(encoded), strlen("a1")));
    return decoder_add_url(decoder, bytes_from_gstring(text), url, HOP_TARGET);
}

static bool add_bing_targets(Decoder *decoder, const Url *url, const WrapperService *service)
{
    return decode_parameters(decoder, url, service->parameters, add_bing_value);
}

/* Decodes "/amp/s/HOST/PATH" (Google) and "/c/s/HOST/PATH" (AMP cache). "s" means https. */
static bool add_amp_target(Decoder *decoder, const Url *url, const WrapperService *service)
{
    Bytes rest = bytes_from_string(url->path + strlen(service->path_prefix));
    bool is_https = bytes_has_prefix(rest, "s/");
    g_autoptr(GString) text = g_string_new(is_https ? "https://" : "http://");
    bytes_unescape(text, bytes_skip(rest, is_https ? 2 : 0), '%');
    return decoder_add_url(decoder, bytes_from_gstring(text), nullptr, HOP_TARGET);
}

/* Google also follows a reference to its own redirectors, such as "amp/s/HOST". */
static bool add_google_value(Decoder *decoder, const Url *url, Bytes value)
{
    if (add_plain_value(decoder, url, value))
        return true;
    g_autoptr(GString) text = g_string_new(nullptr);
    bytes_unescape(text, value, '%');
    return strpbrk(text->str, "/?") &&
           decoder_add_url(decoder, bytes_from_gstring(text), url, HOP_TARGET);
}

static bool add_google_targets(Decoder *decoder, const Url *url, const WrapperService *service)
{
    return decode_parameters(decoder, url, service->parameters, add_google_value);
}

/*
 * Google's documented decoding: `prefix` and the first label form the host, with "-" for a dot and
 * "--" for a hyphen. `encodings` says whether a leading "1-" is padding, and "0-" means "xn--".
 */
static bool add_translated_host(Decoder *decoder, const Url *url, Bytes prefix,
                                const char *encodings)
{
    g_autoptr(GString) label = g_string_new(nullptr);
    bytes_unescape(label, prefix, '%');
    g_string_append_len(label, url->host, (gssize)strcspn(url->host, "."));
    g_autofree char *canonical = host_canonicalise(label->str, label->len);
    if (!canonical)
        return false;
    g_autoptr(GString) text = g_string_new("https://");
    const char *cursor = canonical;
    if (strchr(encodings, '1') && g_str_has_prefix(cursor, "1-"))
        cursor += 2;
    if (strchr(encodings, '0') && g_str_has_prefix(cursor, "0-")) {
        cursor += 2;
        g_string_append(text, "xn--");
    }
    for (; *cursor; cursor++)
        g_string_append_c(text, *cursor != '-' ? *cursor : cursor[1] == '-' ? *cursor++ : '.');
    g_string_append(text, url->path);
    return decoder_add_url(decoder, bytes_from_gstring(text), nullptr, HOP_TARGET);
}

static bool add_translation_targets(Decoder *decoder, const Url *url, const WrapperService *service)
{
    if (strcmp(url->host, service->domain) == 0)
        return false;
    g_autoptr(GString) values = g_string_new(nullptr);
    guint encoding_count = 0;
    bool is_ambiguous = false; /* Google may ignore a repeated or misspelt parameter. */
    for (FieldIterator fields = field_iterate_query(url); field_advance(&fields);) {
        bool is_encoding = field_has_name(&fields, "_x_tr_enc");
        if (is_encoding)
            bytes_unescape(values, fields.value, '%');
        if (is_encoding || field_has_name(&fields, "_x_tr_hp"))
            is_ambiguous |= (is_encoding && encoding_count++) || fields.name.data[-1] == ';' ||
                            strspn(fields.name.data, "_xtrenchp") != fields.name.size;
    }
    const char encodings[] = {strchr(values->str, '0') ? '0' : ' ',
                              strchr(values->str, '1') ? '1' : ' ', '\0'};
    bool added = false;
    for (FieldIterator fields = field_iterate_query(url);
         decoder_charge(decoder, 0) && field_advance(&fields);)
        if (field_has_name(&fields, "_x_tr_hp") && decoder_charge(decoder, strlen(url->host)))
            added |= add_translated_host(decoder, url, fields.value, encodings);
    if (!added || is_ambiguous)
        added |= add_translated_host(decoder, url, bytes_from_string(""), encodings);
    if (is_ambiguous)
        added |= add_translated_host(decoder, url, bytes_from_string(""), "");
    return added;
}

/* The first row whose domain and path match is used. */
static const WrapperService services[] = {
    {"safelinks.protection.outlook.com", "/", "url", wrapper_add_parameters, URL_UNWRAPPED},
    {"safelinks.protection.outlook.de", "/", "url", wrapper_add_parameters, URL_UNWRAPPED},
    {"safelinks.protection.office365.us", "/", "url", wrapper_add_parameters, URL_UNWRAPPED},
    {"safelinks.protection.partner.outlook.cn", "/", "url", wrapper_add_parameters, URL_UNWRAPPED},
    {"teams.cdn.office.net", "/evergreen-assets/safelinks/", "url", wrapper_add_parameters,
     URL_UNWRAPPED},
    {"urldefense.proofpoint.com", "/v3/__", nullptr, add_url_defense_3_target, URL_UNWRAPPED},
    {"urldefense.proofpoint.com", "/v", "u", add_url_defense_targets, URL_UNWRAPPED},
    {"urldefense.com", "/v3/__", nullptr, add_url_defense_3_target, URL_UNWRAPPED},
    {"urldefense.com", "/v", "u", add_url_defense_targets, URL_UNWRAPPED},
    {"urldefense.us", "/v3/__", nullptr, add_url_defense_3_target, URL_UNWRAPPED},
    {"urldefense.us", "/v", "u", add_url_defense_targets, URL_UNWRAPPED},
    {"protect.checkpoint.com", "/v", nullptr, add_check_point_target, URL_UNWRAPPED},
    {"url.avanan.click", "/v", nullptr, add_check_point_target, URL_UNWRAPPED},
    {"linkprotect.cudasvc.com", "/url?", "a", wrapper_add_parameters, URL_UNWRAPPED},
    {"secure-web.cisco.com", "/", "", add_path_targets, URL_UNWRAPPED},
    {"protection.sophos.com", "/?", "u", wrapper_add_parameters, URL_UNWRAPPED},
    {"trendmicro.com", "/wis/clicktime/", "url", wrapper_add_parameters, URL_UNWRAPPED},
    {"clicktime.symantec.com", "/", "u", wrapper_add_parameters, URL_UNWRAPPED},
    {"fireeye.com", "/v1/url?", "u", wrapper_add_parameters, URL_UNWRAPPED},
    {"fireeye.com", "/url?", "u", wrapper_add_parameters, URL_UNWRAPPED},
    {"linklock.titanhq.com", "/analyse?", "url", wrapper_add_parameters, URL_UNWRAPPED},
    {"scanmail.trustwave.com", "/?", "u", wrapper_add_parameters, URL_UNWRAPPED},
    {"linkscan.io", "/scan/", "", add_path_targets, URL_UNWRAPPED},
    {"mimecast.com", "/s/", "domain", nullptr, URL_UNWRAPPED},
    {"mimecastprotect.com", "/s/", "domain", nullptr, URL_UNWRAPPED},
    {"inky.com", "/link?", "domain", nullptr, URL_UNWRAPPED},
    {"bing.com", "/ck/a?", "u", add_bing_targets, URL_REDIRECTED},
    {"cdn.ampproject.org", "/c/", nullptr, add_amp_target, URL_REDIRECTED},
    {"cdn.ampproject.org", "/v/", nullptr, add_amp_target, URL_REDIRECTED},
    {"google.com", "/amp/", nullptr, add_amp_target, URL_REDIRECTED},
    {"google.com", "/url?", "q url", add_google_targets, URL_REDIRECTED},
    {"google.com", "/translate?", "u", wrapper_add_parameters, URL_REDIRECTED},
    {"google.com", "/website?", "u", wrapper_add_parameters, URL_REDIRECTED},
    {"translate.goog", "/", nullptr, add_translation_targets, URL_REDIRECTED},
    {"l.facebook.com", "/", "u", wrapper_add_parameters, URL_REDIRECTED},
    {"lm.facebook.com", "/", "u", wrapper_add_parameters, URL_REDIRECTED},
    {"l.instagram.com", "/", "u", wrapper_add_parameters, URL_REDIRECTED},
    {"r.search.yahoo.com", "/", "", add_path_targets, URL_REDIRECTED},
    {"awstrack.me", "/", "", add_path_targets, URL_REDIRECTED},
};

/* Google serves its redirector under some two hundred country domains. */
static bool is_google_host(const Url *url)
{
    const char *country = strrchr(url->registrable_domain, '.');
    return g_str_has_prefix(url->registrable_domain, "google.") &&
           !(url->flags & URL_SHARED_SUFFIX) &&
           (strlen(country) == 3 || strcmp(url->registrable_domain, "google.com") == 0);
}

static const WrapperService *find_service_by_domain(Bytes domain, const char *path)
{
    static NameIndex index = NAME_INDEX(services);
    if (name_index_find(&index, domain) < 0)
        return nullptr;
    for (size_t row = 0; row < G_N_ELEMENTS(services); row++)
        if (bytes_equal(domain, services[row].domain) &&
            bytes_has_prefix(bytes_from_string(path), services[row].path_prefix))
            return &services[row];
    return nullptr;
}

const WrapperService *wrapper_find_service(const Url *url)
{
    const WrapperService *service = nullptr;
    for (Bytes domain = bytes_from_string(is_google_host(url) ? "google.com" : url->host);
         domain.size && !service; bytes_split(&domain, '.'))
        service = find_service_by_domain(domain, url->path);
    return service;
}
