/* Finds the known domain that a new domain resembles, by looking up the variants of its label. */
#include "history/lookalike/lookalike.h"

#include "features/text/skeleton.h"

constexpr size_t SKELETON_LETTER_COUNT = sizeof SKELETON_LETTERS - 1;

constexpr size_t MAX_TYPOS_PER_POSITION = 2 * SKELETON_LETTER_COUNT + 2;
/* The index overlaps the cache misses of the hashes in one call. */
constexpr size_t TYPOS_PER_LOOKUP = 4 * MAX_TYPOS_PER_POSITION;

constexpr size_t MAX_SUBDOMAIN_COUNT = 4;
constexpr size_t MIN_ADDED_LENGTH = 2;
/* A label of this length occurs inside another by chance too rarely to need a word boundary. */
constexpr size_t MIN_UNDELIMITED_LENGTH = 10;
/* Many firms share a generic word, so beside an altered name it counts as this many letters. */
constexpr size_t GENERIC_WORD_LENGTH = 2;
/* A resemblance with two changes counts as that of a label that is this much shorter. */
constexpr size_t COMPOUND_PENALTY = 3;
/* Two edits turn a shorter label into an unrelated one. The maximum bounds the search's time. */
constexpr size_t MIN_DOUBLE_TYPO_LENGTH = 8;
constexpr size_t MAX_DOUBLE_TYPO_LENGTH = 30;

/* The lengths of a known label from which a resemblance counts, and from which it is strong. */
static const struct {
    guint8 min_length, strong_length;
} length_limits[] = {
    [LOOKALIKE_HOMOGLYPH] = {3, 5},
    [LOOKALIKE_SUFFIX] = {3, 7},
    [LOOKALIKE_TYPO] = {4, 7},
    [LOOKALIKE_ADDED_QUALIFIER] = {3, 7},
    [LOOKALIKE_ADDED_WORD] = {6, 10},
    [LOOKALIKE_OTHER_WORD] = {5, G_MAXUINT8},
    [LOOKALIKE_SUBDOMAIN] = {6, G_MAXUINT8},
};

/* Spellings that look alike but have different lengths. */
static const char *const multigraphs[][2] = {{"rn", "m"}, {"m", "rn"}, {"vv", "w"}, {"w", "vv"},
                                             {"cl", "d"}, {"d", "cl"}, {"nn", "m"}, {"m", "nn"}};

typedef struct {
    const LookalikeIndex *index;
    const char *host, *domain;
    LookalikeFilter *accept;
    const void *context;
    DomainLabel label;
    LookalikeKind kind;  /* The resemblance that the current variants would have. */
    bool is_compound;    /* The variants have a second change, so they must be longer. */
    bool is_double_typo; /* The variants have two edits, and the first match ends the search. */
    Lookalike best;
} Search;

/* Returns the length of the part of `known` that a typo must alter to suggest imitation. */
static size_t get_typo_length(const DomainLabel *known, const DomainLabel *label)
{
    size_t same = 0;
    while (known->letters[same] && known->letters[same] == label->letters[same])
        same++;
    /* Numbered domains, such as school12 and school13, belong to unrelated owners. */
    if (g_ascii_isdigit(known->letters[same]) && g_ascii_isdigit(label->letters[same]))
        return 0;
    size_t stem_length = domain_label_get_stem_length(known);
    Bytes last_word = {known->letters + stem_length, known->length - stem_length};
    bool is_stem_altered = same < stem_length && domain_label_classify_word(last_word);
    size_t length = is_stem_altered ? stem_length + GENERIC_WORD_LENGTH : known->length;
    /* Another initial is conspicuous, and usually makes another word. */
    return same == 0 ? length - 1 : length;
}

static bool embeds_domain(const char *host, const char *domain)
{
    g_autofree char *spelling = g_strdelimit(g_strdup_printf(".%s.", host), "-", '.');
    g_autofree char *labels = g_strdelimit(g_strdup_printf(".%s.", domain), "-", '.');
    return strstr(spelling, labels) != nullptr;
}

static bool consider_entry(const LookalikeEntry *entry, void *context)
{
    Search *search = context;
    const DomainLabel *known = &entry->label;
    LookalikeKind kind = search->kind;
    size_t length = entry->is_stem ? domain_label_get_stem_length(known) : known->length;
    if (strcmp(entry->domain, search->domain) == 0 ||
        domain_label_classify_word((Bytes){known->letters, length}))
        return false;
    if (entry->is_stem) {
        if (kind != LOOKALIKE_HOMOGLYPH && kind != LOOKALIKE_ADDED_QUALIFIER)
            return false;
        kind = LOOKALIKE_OTHER_WORD;
    } else if (kind == LOOKALIKE_HOMOGLYPH &&
               strncmp(entry->domain, search->domain, strcspn(entry->domain, ".") + 1) == 0) {
        /* Documents and anonymised mail use example.com, .net and .org side by side. */
        if (g_str_has_prefix(entry->domain, "example."))
            return false;
        kind = LOOKALIKE_SUFFIX;
    } else if (kind == LOOKALIKE_TYPO && !search->is_compound) {
        length = get_typo_length(known, &search->label);
    }
    length -= search->is_compound ? MIN(length, COMPOUND_PENALTY) : 0;
    bool is_embedded =
        kind >= LOOKALIKE_ADDED_QUALIFIER && embeds_domain(search->host, entry->domain);
    bool is_strong =
        !search->is_double_typo && (is_embedded || length >= length_limits[kind].strong_length);
    size_t min_length =
        search->is_double_typo ? MIN_DOUBLE_TYPO_LENGTH : length_limits[kind].min_length;
    bool is_closer = !search->best.kind || kind < search->best.kind;
    if ((!is_strong && (!is_closer || length < min_length)) ||
        !search->accept(entry->domain, search->context))
        return false;
    search->best.kind = kind;
    search->best.is_strong = is_strong;
    g_strlcpy(search->best.domain, entry->domain, sizeof search->best.domain);
    return is_strong || search->is_double_typo;
}

/* This function and the following ones return whether they found a strong resemblance. */
static bool try_hashes(Search *search, LookalikeKind kind, const guint64 *hashes, size_t count)
{
    search->kind = kind;
    return lookalike_index_visit(search->index, hashes, count, consider_entry, search);
}

static bool try_skeleton(Search *search, LookalikeKind kind, const char *skeleton, size_t length)
{
    guint64 hash = domain_label_compute_hash(skeleton, length);
    return try_hashes(search, kind, &hash, 1);
}

static bool try_homoglyphs(Search *search)
{
    const DomainLabel *label = &search->label;
    char variant[LABEL_MAX_LENGTH + 2];
    size_t length = skeleton_compute(variant, label->skeleton, label->length);
    if (try_skeleton(search, LOOKALIKE_HOMOGLYPH, label->skeleton, label->length) ||
        (length < label->length && try_skeleton(search, LOOKALIKE_HOMOGLYPH, variant, length)))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(multigraphs); i++)
        for (const char *match = label->skeleton; (match = strstr(match, multigraphs[i][0]));
             match++) {
            size_t offset = match - label->skeleton;
            memcpy(variant, label->skeleton, offset);
            const char *end = g_stpcpy(g_stpcpy(variant + offset, multigraphs[i][1]),
                                       match + strlen(multigraphs[i][0]));
            if (try_skeleton(search, LOOKALIKE_HOMOGLYPH, variant, end - variant))
                return true;
        }
    return false;
}

/*
 * Tries every skeleton that is one insertion, substitution, deletion or swap from `skeleton`, if
 * the edit ends at or after `min_offset`, which must not exceed `length`.
 */
static bool try_typos(Search *search, const char *skeleton, size_t length, size_t min_offset)
{
    if (length + 1 < length_limits[LOOKALIKE_TYPO].min_length)
        return false;
    guint64 prefixes[LABEL_MAX_LENGTH + 1] = {0};
    for (size_t i = 0; i < length; i++)
        prefixes[i + 1] = prefixes[i] * LABEL_HASH_BASE + skeleton[i];
    /* `tail` is the hash of the letters from `i` on, and `power` the weight of the one before. */
    guint64 tail = 0, power = 1;
    const LetterFilter *filter = lookalike_index_get_letter_filter(search->index);
    guint64 hashes[TYPOS_PER_LOOKUP];
    size_t count = 0;
    for (size_t i = length + 1; i-- > min_offset; power *= LABEL_HASH_BASE) {
        /* A letter after the first `i` is an insertion, and one after `i - 1` a substitution. */
        for (size_t kept = i - (i > 0); kept <= i; kept++)
            for (LetterSet letters = letter_filter_get_letters(filter, (Bytes){skeleton, kept},
                                                               (Bytes){skeleton + i, length - i});
                 letters; letters &= letters - 1) {
                char letter = SKELETON_LETTERS[__builtin_ctz(letters)];
                if (kept == i || letter != skeleton[kept])
                    hashes[count++] = (prefixes[kept] * LABEL_HASH_BASE + letter) * power + tail;
            }
        if (i > 0)
            hashes[count++] = prefixes[i - 1] * power + tail;
        if (i > 1 && skeleton[i - 1] != skeleton[i - 2])
            hashes[count++] =
                ((prefixes[i - 2] * LABEL_HASH_BASE + skeleton[i - 1]) * LABEL_HASH_BASE +
                 skeleton[i - 2]) *
                    power +
                tail;
        if (i == min_offset || count + MAX_TYPOS_PER_POSITION > TYPOS_PER_LOOKUP) {
            if (try_hashes(search, LOOKALIKE_TYPO, hashes, count))
                return true;
            count = 0;
        }
        tail += i > 0 ? skeleton[i - 1] * power : 0;
    }
    return false;
}

/* Replaces `removed_count` letters at `offset` with `inserted`, and tries each later typo. */
static bool try_typos_after_edit(Search *search, size_t offset, size_t removed_count,
                                 const char *inserted)
{
    const DomainLabel *label = &search->label;
    if (offset + removed_count > label->length)
        return false;
    char variant[MAX_DOUBLE_TYPO_LENGTH + 2];
    memcpy(variant, label->skeleton, offset);
    const char *end =
        g_stpcpy(g_stpcpy(variant + offset, inserted), label->skeleton + offset + removed_count);
    return try_typos(search, variant, end - variant, offset);
}

static bool try_double_typos_at(Search *search, size_t offset)
{
    const char *rest = search->label.skeleton + offset;
    /* The first edit leaves the letters before it intact, so its letter must follow them. */
    LetterSet letters = letter_filter_get_following(
        lookalike_index_get_letter_filter(search->index), (Bytes){search->label.skeleton, offset});
    for (; letters; letters &= letters - 1) {
        const char letter[] = {SKELETON_LETTERS[__builtin_ctz(letters)], '\0'};
        if (try_typos_after_edit(search, offset, 0, letter) ||
            try_typos_after_edit(search, offset, 1, letter))
            return true;
    }
    return try_typos_after_edit(search, offset, 1, "") ||
           (*rest && try_typos_after_edit(search, offset, 2, (char[]){rest[1], rest[0], '\0'}));
}

static bool try_swapped_words(Search *search, size_t stem_length)
{
    const DomainLabel *label = &search->label;
    char variant[LABEL_MAX_LENGTH + 1];
    memcpy(g_stpcpy(variant, label->skeleton + stem_length), label->skeleton, stem_length);
    return try_skeleton(search, LOOKALIKE_TYPO, variant, label->length);
}

/* Returns the resemblance if the letters from `start` to `end` are an addition at `boundary`. */
static LookalikeKind classify_addition(const DomainLabel *label, size_t start, size_t end,
                                       size_t boundary)
{
    if (start == end)
        return LOOKALIKE_ADDED_QUALIFIER;
    if (end - start < MIN_ADDED_LENGTH)
        return LOOKALIKE_NONE;
    LabelWordKind word = domain_label_classify_word((Bytes){label->letters + start, end - start});
    if (word == LABEL_WORD_QUALIFIER)
        return LOOKALIKE_ADDED_QUALIFIER;
    bool is_delimited = word || label->word_starts >> boundary & 1;
    return is_delimited || label->length - (end - start) >= MIN_UNDELIMITED_LENGTH
               ? LOOKALIKE_ADDED_WORD
               : LOOKALIKE_NONE;
}

static bool try_added_words(Search *search)
{
    const DomainLabel *label = &search->label;
    size_t min_length = length_limits[LOOKALIKE_ADDED_QUALIFIER].min_length;
    for (size_t start = 0; start + min_length <= label->length; start++) {
        LookalikeKind before = classify_addition(label, 0, start, start);
        /* Words on both sides need a hyphen, which keeps the number of variants low. */
        size_t min_end =
            start && !(label->word_starts >> start & 1) ? label->length : start + min_length;
        for (size_t end = label->length - !start; before && end >= min_end; end--) {
            LookalikeKind after = classify_addition(label, end, label->length, end);
            if (after &&
                try_skeleton(search, MAX(before, after), label->skeleton + start, end - start))
                return true;
        }
    }
    return false;
}

/* Returns whether `label` forms a suffix with a top-level domain, as "co" and "com" do. */
static bool is_second_level_suffix(const DomainLabel *label)
{
    return bytes_is_in_list((Bytes){label->letters, label->length}, "co com net org ltd uk us eu");
}

static bool try_subdomains(Search *search)
{
    const char *name = search->host;
    const char *end = search->host + strlen(search->host) - strlen(search->domain);
    for (size_t i = 0; i < MAX_SUBDOMAIN_COUNT && name < end; i++) {
        DomainLabel label;
        domain_label_init(&label, name);
        name += strcspn(name, ".") + 1;
        /* The Public Suffix List lacks some of the domains under which anyone can register. */
        bool is_registered = name == end && is_second_level_suffix(&search->label);
        if (try_skeleton(search, is_registered ? LOOKALIKE_SUFFIX : LOOKALIKE_SUBDOMAIN,
                         label.skeleton, label.length))
            return true;
    }
    return false;
}

Lookalike lookalike_find_label(const LookalikeIndex *index, const char *name, bool may_be_short,
                               LookalikeFilter *accept, const void *context)
{
    Search search = {
        .index = index, .host = "", .domain = "", .accept = accept, .context = context};
    domain_label_init(&search.label, name);
    try_skeleton(&search, may_be_short ? LOOKALIKE_ADDED_QUALIFIER : LOOKALIKE_SUBDOMAIN,
                 search.label.skeleton, search.label.length);
    return search.best;
}

Lookalike lookalike_find_double_typo(const LookalikeIndex *index, const char *domain,
                                     LookalikeFilter *accept, const void *context)
{
    Search search = {.index = index,
                     .host = domain,
                     .domain = domain,
                     .accept = accept,
                     .context = context,
                     .is_double_typo = true};
    domain_label_init(&search.label, domain);
    size_t length = search.label.length;
    if (length + 2 < MIN_DOUBLE_TYPO_LENGTH || length > MAX_DOUBLE_TYPO_LENGTH)
        return search.best;
    for (size_t offset = 0; offset <= length; offset++)
        if (try_double_typos_at(&search, offset))
            break;
    return search.best;
}

Lookalike lookalike_find(const LookalikeIndex *index, const char *host, const char *domain,
                         LookalikeFilter *accept, const void *context)
{
    Search search = {
        .index = index, .host = host, .domain = domain, .accept = accept, .context = context};
    const DomainLabel *label = &search.label;
    domain_label_init(&search.label, domain);
    size_t stem_length = domain_label_get_stem_length(label);
    if (try_homoglyphs(&search) || try_typos(&search, label->skeleton, label->length, 0) ||
        try_added_words(&search) || try_subdomains(&search) || !stem_length ||
        try_swapped_words(&search, stem_length))
        return search.best;
    search.is_compound = true;
    if (domain_label_classify_word((Bytes){label->letters + stem_length,
                                           label->length - stem_length}) == LABEL_WORD_QUALIFIER)
        try_typos(&search, label->skeleton, stem_length, 0);
    return search.best;
}
