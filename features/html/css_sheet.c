/*
 * Matches rules with tag, class, id, attribute, child and descendant selectors, indexed by their
 * last key. A rule with any other selector matches approximately, and can only make text uncertain.
 */
#include "features/html/css_sheet.h"

#include "features/html/css_attribute.h"
#include "features/html/css_value.h"
#include "features/html/style.h"
#include "features/message/budget.h"

constexpr int STEP_COST = 5; /* Work units per matching step. */
constexpr int MERGE_STEPS = 8;
/* Searching a tag's attributes takes this many steps, and one more for each byte. */
constexpr int ATTRIBUTE_STEPS = 8;
constexpr int BUCKET_COUNT = 1024;
constexpr int MAX_COMPOUND_KEYS = 6;
constexpr int MAX_SELECTOR_COMPOUNDS = 16;
constexpr int MAX_BLOCK_DEPTH = 8;
constexpr int DESKTOP_WIDTH = 800;
constexpr int PHONE_WIDTH = 375;
/* Rank increments for the three components of specificity. */
constexpr guint64 RANK_TAG = 1ULL << 24;
constexpr guint64 RANK_CLASS = 1ULL << 36;
constexpr guint64 RANK_ID = 1ULL << 48;

/* The hash of a tag, ".class" or "#id". */
typedef guint64 SelectorKey;

/* A Bloom filter of keys. If a required bit is unset, no key has to be compared. */
typedef guint64 BloomFilter;

/* A compound selector such as "td.wide": the keys that one element must have. */
typedef struct {
    SelectorKey keys[MAX_COMPOUND_KEYS];
    BloomFilter filter;
    BloomFilter adjacent_filter; /* Keys of the compound before a "+" combinator. */
    BloomFilter sibling_filter;  /* Keys of the compound before a "~" combinator. */
    guint key_count;
    /* `first_attribute`..`end_attribute` is the range in CssSheet.attribute_selectors. */
    guint first_attribute;
    guint end_attribute;
    bool is_child; /* Whether the child combinator ">" precedes this selector. */
} CompoundSelector;

typedef struct {
    SelectorKey key; /* The last key of the subject compound, or 0 for "*". */
    /* `first`..`last` index CssSheet.compounds, from the outermost to the subject. */
    guint first;
    guint last;
    guint block_index; /* Index into CssSheet.blocks. */
    guint next;        /* 1-based index of the next rule in the bucket, or 0. */
    guint64 rank;
    BloomFilter ancestor_filter; /* Keys of all compounds except the last. */
} CssRule;

typedef struct {
    guint start; /* `start`..`end` is the element's range in CssSheet.keys. */
    guint end;
    BloomFilter filter;
    BloomFilter ancestor_filter; /* Keys of all ancestors. */
    BloomFilter adjacent_filter; /* Keys of the previous sibling. */
    BloomFilter sibling_filter;  /* Keys of all previous siblings. */
    Bytes attribute_text;
    guint32 name_length_mask;
} OpenElement;

typedef enum {
    MEDIA_NONE,
    MEDIA_CONDITIONAL, /* Only some clients apply the rules. */
    MEDIA_PHONE_ONLY,  /* The query matches at PHONE_WIDTH but not at DESKTOP_WIDTH. */
    MEDIA_DESKTOP,
} MediaMatch;

typedef enum {
    SELECTOR_DROPPED, /* The selector is invalid, or does not match a page that nobody touches. */
    SELECTOR_APPROXIMATE, /* The parsed selector matches a superset of the elements. */
    SELECTOR_EXACT,
} SelectorPrecision;

struct CssSheet {
    GArray *rules;
    GArray *compounds;
    GArray *blocks; /* Array of CssDeclarations. */
    /* These three are nullptr until an attribute selector is parsed. */
    GArray *attribute_selectors;
    GStringChunk *strings;
    GString *buffer;
    guint buckets[BUCKET_COUNT];
    /* Valid up to index `depth`. This array and `keys` never shrink, which saves GLib calls. */
    GArray *open_elements;
    GArray *keys;
    guint depth;
    guint step_count; /* Number of selector-to-element comparisons. */
    guint max_steps;
    WorkBudget *work;
    bool quirks;
};

CssSheet *css_sheet_new(bool quirks, WorkBudget *work)
{
    CssSheet *sheet = g_new0(CssSheet, 1);
    sheet->rules = g_array_new(false, false, sizeof(CssRule));
    sheet->compounds = g_array_new(false, false, sizeof(CompoundSelector));
    sheet->blocks = g_array_new(false, false, sizeof(CssDeclarations));
    sheet->open_elements = g_array_new(false, true, sizeof(OpenElement));
    sheet->keys = g_array_new(false, false, sizeof(SelectorKey));
    sheet->quirks = quirks;
    sheet->work = work;
    sheet->max_steps = (guint)(work_get_remaining(work) / 5 / STEP_COST) + 1;
    return sheet;
}

void css_sheet_free(CssSheet *sheet)
{
    work_charge(sheet->work, (size_t)sheet->step_count * STEP_COST);
    g_array_unref(sheet->rules);
    g_array_unref(sheet->compounds);
    g_array_unref(sheet->blocks);
    g_array_unref(sheet->open_elements);
    g_array_unref(sheet->keys);
    if (sheet->strings) {
        g_array_unref(sheet->attribute_selectors);
        g_string_chunk_free(sheet->strings);
        g_string_free(sheet->buffer, true);
    }
    g_free(sheet);
}

bool css_sheet_is_exhausted(const CssSheet *sheet)
{
    return sheet->rules->len >= LIMIT_STYLE_RULES || sheet->step_count >= sheet->max_steps;
}

/* Returns the hash of `name`. `sigil` is '.' for a class, '#' for an id, or 0 for a tag. */
static SelectorKey compute_key(const CssSheet *sheet, char sigil, Bytes name)
{
    SelectorKey key = 14695981039346656037ULL + (guchar)sigil; /* The hash function is FNV-1a. */
    for (size_t i = 0; i < name.size; i++)
        key = (key ^ (guchar)(sigil && !sheet->quirks ? name.data[i]
                                                      : bytes_char_to_lower(name.data[i]))) *
              1099511628211ULL;
    return key;
}

static BloomFilter key_to_filter(SelectorKey key)
{
    return (BloomFilter)1 << (key >> 32) % 64;
}

static SelectorPrecision add_compound_key(const CssSheet *sheet, CompoundSelector *compound,
                                          char sigil, Bytes name)
{
    if (name.size == 0)
        return SELECTOR_DROPPED;
    if (compound->key_count == MAX_COMPOUND_KEYS)
        return SELECTOR_APPROXIMATE;
    compound->keys[compound->key_count] = compute_key(sheet, sigil, name);
    compound->filter |= key_to_filter(compound->keys[compound->key_count++]);
    return SELECTOR_EXACT;
}

static SelectorPrecision add_attribute_selector(CssSheet *sheet, CompoundSelector *compound,
                                                Bytes text)
{
    if (!sheet->strings) {
        sheet->attribute_selectors = g_array_new(false, false, sizeof(CssAttributeSelector));
        sheet->strings = g_string_chunk_new(512);
        sheet->buffer = g_string_new(nullptr);
    }
    CssAttributeSelector selector;
    if (!css_attribute_parse(text, sheet->strings, &selector))
        return SELECTOR_DROPPED;
    if (!compound->end_attribute)
        compound->first_attribute = sheet->attribute_selectors->len;
    compound->end_attribute = g_array_append_val(sheet->attribute_selectors, selector)->len;
    /* HTML mail often has "[class=name]" for ".name". The implied key lets the index skip it. */
    Bytes value = selector.value;
    if (value.size && strchr("=~", selector.comparison) && !selector.ignores_case &&
        bytes_equal(selector.name, "class"))
        add_compound_key(sheet, compound, '.',
                         bytes_get_prefix(value, bytes_count_until(value, " \t\n\f")));
    return SELECTOR_EXACT;
}

/* Consumes a pseudo-class or pseudo-element, after its first colon. */
static SelectorPrecision consume_pseudo_class(const CssSheet *sheet, Bytes *rest,
                                              CompoundSelector *compound)
{
    Bytes name = css_consume_name(rest);
    if (bytes_is_in_list(name, "link root"))
        return add_compound_key(sheet, compound, '\0',
                                bytes_from_string(bytes_equal(name, "link") ? "a" : "html"));
    if (bytes_has_prefix(*rest, "(")) {
        *rest = bytes_skip(*rest, 1);
        css_split(rest, ')');
    }
    return bytes_has_prefix(name, "nth-") ||
                   bytes_is_in_list(name,
                                    "not is where has lang dir first-child "
                                    "last-child only-child first-of-type last-of-type only-of-type")
               ? SELECTOR_APPROXIMATE
               : SELECTOR_DROPPED;
}

static SelectorPrecision consume_simple_selector(CssSheet *sheet, Bytes *rest,
                                                 CompoundSelector *compound, guint64 *rank)
{
    char sigil = strchr(".#:[*", rest->data[0]) ? rest->data[0] : '\0';
    *rest = bytes_skip(*rest, sigil != '\0');
    if (sigil == '*')
        return SELECTOR_EXACT;
    *rank += sigil == '#' ? RANK_ID : sigil ? RANK_CLASS : RANK_TAG;
    if (sigil == '[')
        return add_attribute_selector(sheet, compound, css_split(rest, ']'));
    return sigil == ':' ? consume_pseudo_class(sheet, rest, compound)
                        : add_compound_key(sheet, compound, sigil, css_consume_name(rest));
}

static bool is_combinator(char c)
{
    return c == '>' || c == '+' || c == '~';
}

/* Parses `rest` into `compounds`, and adds its specificity to `rank`. */
static SelectorPrecision parse_selector(CssSheet *sheet, Bytes rest,
                                        CompoundSelector compounds[MAX_SELECTOR_COMPOUNDS],
                                        guint *count, guint64 *rank)
{
    SelectorPrecision precision = rest.size ? SELECTOR_EXACT : SELECTOR_DROPPED;
    while (rest.size && precision != SELECTOR_DROPPED) {
        char combinator = is_combinator(rest.data[0]) ? rest.data[0] : '\0';
        if (*count == MAX_SELECTOR_COMPOUNDS) {
            *count = 0;
            precision = SELECTOR_APPROXIMATE;
        }
        CompoundSelector next = {.is_child = combinator == '>'};
        /* Only the filters of siblings are kept, so they replace the previous compound. */
        if (*count && (combinator == '+' || combinator == '~')) {
            const CompoundSelector *sibling = &compounds[--*count];
            next.is_child = sibling->is_child;
            *(combinator == '+' ? &next.adjacent_filter : &next.sibling_filter) = sibling->filter;
            precision = SELECTOR_APPROXIMATE;
        }
        CompoundSelector *compound = &compounds[(*count)++];
        *compound = next;
        rest = bytes_trim(bytes_skip(rest, combinator != '\0'));
        while (rest.size && (guchar)rest.data[0] > ' ' && !is_combinator(rest.data[0]) &&
               precision != SELECTOR_DROPPED) {
            SelectorPrecision simple_precision =
                consume_simple_selector(sheet, &rest, compound, rank);
            precision = MIN(precision, simple_precision);
        }
        rest = bytes_trim(rest);
    }
    return precision;
}

/* Appends a rule for the `count` `compounds`, which applies CssSheet.blocks[`block`]. */
static void index_rule(CssSheet *sheet, const CompoundSelector *compounds, guint count,
                       guint64 rank, guint block)
{
    const CompoundSelector *subject = &compounds[count - 1];
    SelectorKey key = subject->key_count ? subject->keys[subject->key_count - 1] : 0;
    guint first = sheet->compounds->len;
    CssRule rule = {key,  first, first + count - 1, block, sheet->buckets[key % BUCKET_COUNT],
                    rank, 0};
    for (guint i = 0; i + 1 < count; i++)
        rule.ancestor_filter |= compounds[i].filter;
    g_array_append_vals(sheet->compounds, compounds, count);
    g_array_append_val(sheet->rules, rule);
    sheet->buckets[key % BUCKET_COUNT] = sheet->rules->len;
}

/*
 * Removes all declarations from a phone-only `block` except those that make content visible.
 * Content that is hidden only on a phone remains visible on a desktop.
 */
static void retain_unhiding_declarations(CssDeclarations *block)
{
    guint32 retained_mask = 0;
    retained_mask |= (guint32)(css_get_value(block, CSS_DISPLAY, CSS_NONE) != CSS_NONE)
                     << CSS_DISPLAY;
    retained_mask |= (guint32)(css_get_value(block, CSS_INVISIBLE, true) == 0) << CSS_INVISIBLE;
    retained_mask |= (guint32)(css_get_value(block, CSS_OVERFLOW_HIDDEN, true) == 0)
                     << CSS_OVERFLOW_HIDDEN;
    for (CssProperty property = CSS_FONT_SIZE; property <= CSS_MAX_HEIGHT; property++)
        retained_mask |= (guint32)(css_get_value(block, property, 0) > CSS_MEDIUM_FONT_SIZE / 2)
                         << property;
    block->present_mask = retained_mask;
}

static void add_rule(CssSheet *sheet, Bytes selectors, Bytes text, MediaMatch media_match)
{
    CssDeclarations block;
    block.present_mask = 0;
    css_parse(&block, text, 0, sheet->quirks);
    if (media_match == MEDIA_PHONE_ONLY)
        retain_unhiding_declarations(&block);
    else if (media_match == MEDIA_CONDITIONAL)
        block = style_get_possible_effects(&block);
    /* A rule that only sets padding is common, and is not worth matching. */
    if (!(block.present_mask & ~(1U << CSS_ENLARGED)))
        return;
    /* The 1-based index in CssSheet.blocks of the block for each precision, or 0. */
    guint block_numbers[SELECTOR_EXACT + 1] = {0};
    while (selectors.size && !css_sheet_is_exhausted(sheet)) {
        CompoundSelector compounds[MAX_SELECTOR_COMPOUNDS];
        guint count = 0;
        guint64 rank = sheet->rules->len + 1;
        SelectorPrecision precision =
            parse_selector(sheet, css_split(&selectors, ','), compounds, &count, &rank);
        if (precision == SELECTOR_DROPPED)
            continue;
        if (!block_numbers[precision]) {
            CssDeclarations flags;
            const CssDeclarations *applied = &block;
            if (precision == SELECTOR_APPROXIMATE && media_match != MEDIA_CONDITIONAL) {
                flags = style_get_possible_effects(&block);
                applied = &flags;
            }
            if (!applied->present_mask)
                continue;
            block_numbers[precision] = g_array_append_vals(sheet->blocks, applied, 1)->len;
        }
        index_rule(sheet, compounds, count, rank, block_numbers[precision] - 1);
    }
}

/* Returns whether `query` matches a screen of `width` pixels with a light colour scheme. */
static bool matches_media_query(Bytes query, double width)
{
    bool is_negated = bytes_has_prefix(query, "not ");
    bool matches = true;
    while (query.size) {
        Bytes value = css_split(&query, ' ');
        if (!bytes_has_prefix(value, "(")) {
            matches &= value.size == 0 || bytes_is_in_list(value, "not only and all screen");
            continue;
        }
        value = bytes_skip(value, 1);
        Bytes feature = bytes_trim(bytes_split(&value, ':'));
        value = bytes_trim(bytes_split(&value, ')'));
        double pixels;
        if (bytes_find(feature, "width") &&
            css_parse_length(value, CSS_MEDIUM_FONT_SIZE, 0, &pixels))
            matches &= bytes_has_prefix(feature, "min-") ? width >= pixels : width <= pixels;
        else
            matches &= bytes_is_in_list(value, "light landscape 0") != 0;
    }
    return matches != is_negated;
}

static MediaMatch evaluate_media_queries(Bytes queries)
{
    MediaMatch media_match = bytes_trim(queries).size ? MEDIA_NONE : MEDIA_DESKTOP;
    while (queries.size && media_match != MEDIA_DESKTOP) {
        Bytes query = css_split(&queries, ',');
        if (matches_media_query(query, DESKTOP_WIDTH))
            media_match = MEDIA_DESKTOP;
        else if (matches_media_query(query, PHONE_WIDTH))
            media_match = MEDIA_PHONE_ONLY;
    }
    return media_match;
}

static void add_rules(CssSheet *sheet, Bytes rest, MediaMatch media_match, guint depth)
{
    while (rest.size && media_match != MEDIA_NONE && depth < MAX_BLOCK_DEPTH) {
        Bytes prelude = css_split(&rest, '{');
        Bytes block = css_split(&rest, '}');
        /* Skip legacy comment delimiters and statements such as @import that precede the rule. */
        for (bool has_prefix = true; has_prefix;) {
            Bytes after = prelude;
            if (bytes_has_prefix(prelude, "<![cdata["))
                bytes_split(&after, '['), bytes_split(&after, '[');
            else if (bytes_has_prefix(prelude, "<!--") || bytes_has_prefix(prelude, "-->"))
                after = bytes_skip(prelude, prelude.data[0] == '<' ? 4 : 3);
            else if (bytes_has_prefix(prelude, "@"))
                css_split(&after, ';');
            has_prefix = after.size && after.size < prelude.size;
            prelude = has_prefix ? bytes_trim(after) : prelude;
        }
        if (bytes_has_prefix(prelude, "@media")) {
            MediaMatch inner = evaluate_media_queries(bytes_skip(prelude, strlen("@media")));
            add_rules(sheet, block, MIN(media_match, inner), depth + 1);
        } else if (bytes_has_prefix(prelude, "@layer") ||
                   (bytes_has_prefix(prelude, "@supports") && !bytes_find(prelude, "not "))) {
            add_rules(sheet, block, media_match, depth + 1);
        } else if (!bytes_has_prefix(prelude, "@")) {
            add_rule(sheet, prelude, block, media_match);
        }
    }
}

void css_sheet_add_rules(CssSheet *sheet, Bytes text, Bytes media, bool is_conditional)
{
    if (!work_reserve(sheet->work, CSS_BYTE_COST * (text.size + media.size)))
        return;
    g_autoptr(GString) buffer = g_string_new(nullptr);
    MediaMatch media_match = evaluate_media_queries(media);
    add_rules(sheet, css_normalise(text, buffer),
              is_conditional ? MIN(media_match, MEDIA_CONDITIONAL) : media_match, 0);
}

static void add_key(CssSheet *sheet, OpenElement *element, char sigil, Bytes name)
{
    if (name.size == 0)
        return;
    SelectorKey key = compute_key(sheet, sigil, name);
    if (element->end == sheet->keys->len)
        g_array_set_size(sheet->keys, 2 * element->end + 64);
    g_array_index(sheet->keys, SelectorKey, element->end++) = key;
    element->filter |= key_to_filter(key);
}

void css_sheet_open_element(CssSheet *sheet, guint depth, const CssSubject *subject)
{
    if (sheet->rules->len == 0 || sheet->step_count >= sheet->max_steps)
        return;
    if (depth >= sheet->open_elements->len)
        g_array_set_size(sheet->open_elements, 2 * depth + 16);
    OpenElement *element = &g_array_index(sheet->open_elements, OpenElement, depth);
    /* The entry is the previous sibling, unless its parent has been replaced since. */
    OpenElement sibling = depth <= sheet->depth ? *element : (OpenElement){0};
    sheet->depth = depth;
    OpenElement parent = depth ? element[-1] : (OpenElement){0};
    *element = (OpenElement){parent.end,
                             parent.end,
                             .ancestor_filter = parent.ancestor_filter | parent.filter,
                             .adjacent_filter = sibling.filter,
                             .sibling_filter = sibling.sibling_filter | sibling.filter,
                             .attribute_text = subject->attribute_text,
                             .name_length_mask = subject->name_length_mask};
    add_key(sheet, element, '\0', subject->tag);
    add_key(sheet, element, '#', subject->id);
    for (Bytes rest = subject->classes; rest.size;) {
        size_t length = bytes_count_until(rest, " \t\n\f");
        add_key(sheet, element, '.', bytes_get_prefix(rest, length));
        rest = bytes_skip(rest, length + 1);
    }
    sheet->step_count += element->end - element->start;
}

static bool match_attributes(CssSheet *sheet, const CompoundSelector *compound,
                             const OpenElement *element)
{
    for (guint i = compound->first_attribute; i < compound->end_attribute; i++) {
        const CssAttributeSelector *selector =
            &g_array_index(sheet->attribute_selectors, CssAttributeSelector, i);
        if (!(element->name_length_mask & html_get_name_length_bit(selector->name)) ||
            sheet->step_count >= sheet->max_steps)
            return false;
        sheet->step_count += ATTRIBUTE_STEPS + (guint)element->attribute_text.size;
        if (!css_attribute_match(selector, element->attribute_text, sheet->buffer))
            return false;
    }
    return true;
}

static inline bool match_compound(CssSheet *sheet, const CompoundSelector *compound, guint depth)
{
    const OpenElement *element = &g_array_index(sheet->open_elements, OpenElement, depth);
    sheet->step_count += 1 + element->end - element->start;
    if (compound->filter & ~element->filter ||
        compound->adjacent_filter & ~element->adjacent_filter ||
        compound->sibling_filter & ~element->sibling_filter)
        return false;
    for (guint i = 0; i < compound->key_count; i++) {
        guint index = element->start;
        while (index < element->end &&
               g_array_index(sheet->keys, SelectorKey, index) != compound->keys[i])
            index++;
        if (index == element->end)
            return false;
    }
    return !compound->end_attribute || match_attributes(sheet, compound, element);
}

/* Returns whether compounds `first`..`last` match, with `last` on the element at `depth`. */
static bool match_selector(CssSheet *sheet, guint first, guint last, guint depth)
{
    const CompoundSelector *compound = &g_array_index(sheet->compounds, CompoundSelector, last);
    if (!match_compound(sheet, compound, depth))
        return false;
    if (last == first)
        return true;
    while (depth-- > 0 && sheet->step_count < sheet->max_steps) {
        if (match_selector(sheet, first, last - 1, depth))
            return true;
        /*
         * If the nearest matching ancestor fails, a farther one fails too: it has a subset of the
         * same ancestors.
         */
        if (compound->is_child ||
            (!compound[-1].is_child && match_compound(sheet, compound - 1, depth)))
            break;
    }
    return false;
}

static void match_key(CssSheet *sheet, const OpenElement *element, SelectorKey key,
                      CssDeclarations *declarations)
{
    for (guint next = sheet->buckets[key % BUCKET_COUNT];
         next && sheet->step_count++ < sheet->max_steps;) {
        const CssRule *rule = &g_array_index(sheet->rules, CssRule, next - 1);
        if (rule->key == key && !(rule->ancestor_filter & ~element->ancestor_filter) &&
            match_selector(sheet, rule->first, rule->last, sheet->depth)) {
            css_merge(declarations,
                      &g_array_index(sheet->blocks, CssDeclarations, rule->block_index),
                      rule->rank);
            sheet->step_count += MERGE_STEPS;
        }
        next = rule->next;
    }
}

void css_sheet_match_element(CssSheet *sheet, CssDeclarations *declarations)
{
    if (sheet->rules->len == 0 || sheet->step_count >= sheet->max_steps)
        return;
    const OpenElement *element = &g_array_index(sheet->open_elements, OpenElement, sheet->depth);
    match_key(sheet, element, 0, declarations);
    for (guint index = element->start; index < element->end; index++)
        match_key(sheet, element, g_array_index(sheet->keys, SelectorKey, index), declarations);
}
