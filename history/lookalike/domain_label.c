/* The first label of a domain, in the form in which look-alikes are compared. */
#include "history/lookalike/domain_label.h"

#include "features/text/normalise.h"
#include "features/text/skeleton.h"
#include "features/url/url.h"
#include "features/util/name_index.h"

constexpr size_t MIN_STEM_LENGTH = 3;
constexpr size_t MIN_JOINED_WORD_LENGTH = 3;
constexpr size_t MAX_WORD_LENGTH = 13;

// clang-format off
static const char *const qualifiers[] = {
    "ltd", "limited", "llc", "llp", "inc", "corp", "corporation", "co", "company", "plc", "gmbh",
    "ag", "bv", "kg", "nv", "sa", "sas", "sarl", "sl", "srl", "spa", "lda",
    "group", "groupe", "gruppe", "grupo", "holding",
    "holdings", "global", "intl", "international", "hq", "official", "the", "com", "net",
    "uk", "us", "usa", "eu", "europe", "emea", "de", "fr", "nl", "es", "it",
    "account", "accounts", "accounting", "ap", "ar", "bill", "billing", "finance", "invoice",
    "invoices", "invoicing", "pay", "payment", "payments", "payables", "receivables", "remit",
    "remittance", "payroll", "credit", "treasury", "orders", "sales", "hr", "admin", "office",
    "support", "help", "helpdesk", "team", "service", "services", "secure", "security", "login",
    "signin", "sso", "verify", "portal", "online", "web", "mail", "email", "docs", "documents",
    "files", "share", "my", "rechnung", "rechnungen", "buchhaltung", "facture", "facturation",
    "facturas", "pagos", "fatture", "facturen",
};

static const char *const trades[] = {
    "agency", "associates", "auto", "bank", "building", "business", "capital", "chemicals",
    "cleaning", "cloud", "college", "components", "construction", "consulting", "data", "design",
    "development", "digital", "direct", "electric", "electrical", "electronics", "energy",
    "engineering", "equipment", "events", "express", "financial", "food", "foods", "foundation",
    "freight", "health", "home", "hotel", "hotels", "industrial", "industries", "insurance", "labs",
    "law", "legal", "logistics", "logistik", "management", "manufacturing", "marine", "marketing",
    "media", "medical", "metal", "metals", "motors", "network", "networks", "news", "packaging",
    "paper", "partners", "parts", "plastics", "power", "print", "printing", "products", "project",
    "properties", "research", "school", "shipping", "shop", "software", "solutions", "stadtwerke",
    "steel", "store", "studio", "supplies", "supply", "systems", "tech", "technik", "technologies",
    "technology", "telecom", "tools", "trade", "trading", "transport", "travel", "university",
    "works", "world",
};
// clang-format on

static NameIndex qualifier_index = NAME_INDEX(qualifiers);
static NameIndex trade_index = NAME_INDEX(trades);

void domain_label_init(DomainLabel *label, const char *domain)
{
    g_autofree char *ascii = nullptr;
    if (g_str_has_prefix(domain, "xn--")) {
        g_autofree char *unicode = host_to_unicode(domain);
        ascii = normalise_to_ascii(unicode);
        /* Another script has no ASCII form, and its Punycode is then the only spelling. */
        domain = strchr(ascii, ' ') ? domain : ascii;
    }
    label->length = label->word_starts = 0;
    for (; *domain && *domain != '.' && label->length < LABEL_MAX_LENGTH; domain++) {
        if (!g_ascii_isalnum(*domain)) {
            label->word_starts |= (guint64)(label->length > 0) << label->length;
            continue;
        }
        label->letters[label->length] = *domain;
        skeleton_compute(&label->skeleton[label->length++], domain, 1);
    }
    label->letters[label->length] = label->skeleton[label->length] = '\0';
}

guint64 domain_label_compute_hash(const char *skeleton, size_t length)
{
    guint64 hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * LABEL_HASH_BASE + (guchar)skeleton[i];
    return hash;
}

size_t domain_label_count_edits(const DomainLabel *first, const DomainLabel *second)
{
    const char *a = first->skeleton, *b = second->skeleton;
    /* distances[i][j] is the distance between the first i letters of `a` and j letters of `b`. */
    guint8 distances[LABEL_MAX_LENGTH + 1][LABEL_MAX_LENGTH + 1];
    for (size_t i = 0; i <= first->length; i++)
        for (size_t j = 0; j <= second->length; j++) {
            int distance = i + j;
            if (i && j)
                distance = MIN(distances[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                               MIN(distances[i - 1][j], distances[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                distance = MIN(distance, distances[i - 2][j - 2] + 1);
            distances[i][j] = distance;
        }
    return distances[first->length][second->length];
}

LabelWordKind domain_label_classify_word(Bytes word)
{
    if (name_index_find(&qualifier_index, word) >= 0)
        return LABEL_WORD_QUALIFIER;
    return name_index_find(&trade_index, word) >= 0 ? LABEL_WORD_TRADE : LABEL_WORD_DISTINCTIVE;
}

size_t domain_label_get_stem_length(const DomainLabel *label)
{
    if (label->word_starts)
        return g_bit_storage(label->word_starts) - 1;
    for (size_t size = MAX_WORD_LENGTH; size >= MIN_JOINED_WORD_LENGTH; size--)
        if (label->length >= size + MIN_STEM_LENGTH &&
            domain_label_classify_word((Bytes){label->letters + label->length - size, size}))
            return label->length - size;
    return 0;
}
