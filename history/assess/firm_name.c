/* Compares the firm that a sender names in its display name or signature with known domains. */
#include "history/assess/firm_name.h"

#include "features/text/normalise.h"

constexpr guint MAX_LABEL_WORDS = 3;
constexpr size_t MAX_EDIT_COUNT = 2;

/* A signature names a bank to give the sender's account. */
static const char bank_words[] = "bank banque banco banca sparkasse volksbank";

/* Appends to `labels` the first labels that the domain of a firm called `name` may have. */
static void add_labels(GPtrArray *labels, const char *name, bool is_signature)
{
    g_autofree char *ascii = normalise_to_ascii(name);
    g_auto(GStrv) words = g_strsplit(g_strstrip(g_strdelimit(ascii, ".,", '-')), " ", 0);
    guint word_count = g_strv_length(words);
    /* One word of a longer name may be a person's, unless a legal form or a trade follows. */
    bool is_firm = word_count == 1 && !is_signature;
    for (guint i = 0; i < word_count; i++) {
        DomainLabel word;
        domain_label_init(&word, words[i]);
        Bytes letters = {word.letters, word.length};
        if (is_signature && bytes_is_in_list(letters, bank_words))
            return;
        is_firm |= i > 0 && domain_label_classify_word(letters) != LABEL_WORD_DISTINCTIVE;
    }
    g_autoptr(GString) label = g_string_new(nullptr);
    for (guint i = 0; i < MIN(word_count, MAX_LABEL_WORDS); i++) {
        g_string_append(label, words[i]);
        if (is_firm || i > 0)
            g_ptr_array_add(labels, g_strdup(label->str));
    }
    /* A domain may have the trade first, as transports-martin does for Martin Transports. */
    if (is_firm && word_count > 1)
        g_ptr_array_add(labels, g_strconcat(words[1], words[0], nullptr));
}

/* Computes the labels on the first call, since most messages never need them. */
static const GPtrArray *get_signature_labels(const AssessContext *context)
{
    if (*context->signature_labels)
        return *context->signature_labels;
    GPtrArray *labels = *context->signature_labels = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) parts =
        g_strsplit_set(assess_get_string(context, context->facts->signature), "\n\t|,", 0);
    for (char **part = parts; *part; part++)
        if (**part)
            add_labels(labels, *part, true);
    return labels;
}

/* Returns the correspondent other than the sender whose domain has `label`, if there is one. */
static Lookalike find_label(const AssessContext *context, const char *label, bool may_be_short)
{
    Lookalike firm = lookalike_find_label(history_get_lookalikes(context->view), label,
                                          may_be_short, assess_is_protected_domain, &context->view);
    return strcmp(firm.domain, assess_get_string(context, context->facts->from.domain)) != 0
               ? firm
               : (Lookalike){};
}

static KnownName find_first_firm(const AssessContext *context, const GPtrArray *labels)
{
    KnownName name = {};
    for (guint i = 0; i < labels->len && !name.kind; i++) {
        Lookalike firm = find_label(context, labels->pdata[i], false);
        if (firm.kind) {
            name.kind = NAME_OF_FIRM;
            g_strlcpy(name.domain, firm.domain, sizeof name.domain);
        }
    }
    return name;
}

KnownName firm_name_find(const AssessContext *context)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    add_labels(labels, assess_get_string(context, context->facts->from.name), false);
    KnownName name = find_first_firm(context, labels);
    if (name.kind || assess_has_flag(context, FACT_SPELLS_DOMAIN | FACT_NAMES_SENDER))
        return name;
    /* A signature may also name a customer or a trade body, so the firm must be a supplier. */
    name = find_first_firm(context, get_signature_labels(context));
    name.is_in_signature = true;
    return name.kind && history_get_correspondent(context->view, name.domain) & HISTORY_HAS_ACCOUNT
               ? name
               : (KnownName){};
}

Lookalike firm_name_find_misspelled(const AssessContext *context)
{
    DomainLabel sender, signed_label;
    domain_label_init(&sender, assess_get_string(context, context->facts->from.domain));
    const GPtrArray *labels = get_signature_labels(context);
    Lookalike firm = {};
    for (guint i = 0; i < labels->len && !firm.kind; i++) {
        domain_label_init(&signed_label, labels->pdata[i]);
        if (domain_label_count_edits(&signed_label, &sender) <= MAX_EDIT_COUNT)
            firm = find_label(context, labels->pdata[i], true);
    }
    firm.kind = firm.kind ? LOOKALIKE_TYPO : LOOKALIKE_NONE;
    firm.is_strong = false;
    return firm;
}

bool firm_name_is_signed(const AssessContext *context, const char *domain)
{
    DomainLabel known, signed_label;
    domain_label_init(&known, domain);
    size_t stem_length = domain_label_get_stem_length(&known);
    const GPtrArray *labels = get_signature_labels(context);
    for (guint i = 0; i < labels->len; i++) {
        domain_label_init(&signed_label, labels->pdata[i]);
        size_t length = signed_label.length;
        if (length && (length == known.length || length == stem_length) &&
            memcmp(signed_label.skeleton, known.skeleton, length) == 0)
            return true;
    }
    return false;
}
