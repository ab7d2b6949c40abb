/* Resolves the inheritance of text styles, and decides whether a style is legible. */
#include "features/office/text_style.h"

#include "base/hash.h"
#include "features/html/colour.h"

/* Text below this size in points, or at most this contrast, is illegible. */
constexpr float MIN_POINT_SIZE = 2.5F;
constexpr double MIN_CONTRAST = 26.0;
constexpr int MAX_INHERITANCE_DEPTH = 8;
/* Word and LibreOffice write much shorter names. The limit bounds the cost of a look-up. */
constexpr size_t MAX_PARENT_NAME_BYTES = 256;

typedef struct {
    TextStyle style;
    char parent_name[]; /* Empty if the style has no parent. */
} NamedStyle;

void text_style_conceal(TextStyle *style, TextDisplay display)
{
    style->container_display = MAX(style->container_display, display);
}

void text_style_merge(TextStyle *style, const TextStyle *overrides)
{
    text_style_conceal(style, overrides->container_display);
    style->display = overrides->display ? overrides->display : style->display;
    style->font_size = overrides->font_size > 0 ? overrides->font_size : style->font_size;
    style->colour = overrides->colour ? overrides->colour : style->colour;
    style->background = overrides->background ? overrides->background : style->background;
}

TextDisplay text_style_get_display(const TextStyle *style)
{
    if (style->font_size > 0 && style->font_size < MIN_POINT_SIZE)
        return TEXT_DISPLAY_HIDDEN;
    guint32 background =
        style->background > TEXT_STYLE_AUTOMATIC_COLOUR ? style->background : COLOUR_WHITE;
    /* A picture or a shape may lie behind the text, so low contrast does not prove it hidden. */
    bool has_low_contrast = style->colour > TEXT_STYLE_AUTOMATIC_COLOUR &&
                            colour_compute_distance(style->colour, background) <= MIN_CONTRAST;
    TextDisplay display = MAX(style->display, style->container_display);
    return MAX(display, has_low_contrast ? TEXT_DISPLAY_UNCERTAIN : TEXT_DISPLAY_VISIBLE);
}

guint32 text_style_parse_colour(const char *text, guint32 fallback)
{
    if (!text)
        return fallback;
    text += *text == '#';
    char *end;
    guint64 value = g_ascii_strtoull(text, &end, 16);
    return !*end && (end - text == 6 || end - text == 8) ? (guint32)value | COLOUR_BLACK : fallback;
}

GHashTable *text_style_create_table(void)
{
    return g_hash_table_new_full(hash_string, g_str_equal, g_free, g_free);
}

void text_style_define(GHashTable *table, const char *name, const char *parent_name,
                       const TextStyle *style)
{
    size_t size = parent_name ? strnlen(parent_name, MAX_PARENT_NAME_BYTES) + 1 : 1;
    NamedStyle *named_style = g_malloc(sizeof *named_style + size);
    named_style->style = *style;
    g_strlcpy(named_style->parent_name, parent_name ? parent_name : "", size);
    g_hash_table_replace(table, g_strdup(name), named_style);
}

void text_style_apply(GHashTable *table, const char *name, TextStyle *style)
{
    const NamedStyle *chain[MAX_INHERITANCE_DEPTH];
    int count = 0;
    while (name && *name && count < MAX_INHERITANCE_DEPTH &&
           (chain[count] = g_hash_table_lookup(table, name)))
        name = chain[count++]->parent_name;
    while (count)
        text_style_merge(style, &chain[--count]->style);
}
