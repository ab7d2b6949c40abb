/*
 * Expat's namespace mode is not used. It copies the URI for every attribute, so its cost is not
 * linear in the input, and it stops at the first undeclared prefix.
 */
#include "features/text/xml_namespaces.h"

#include "base/hash.h"

#include <string.h>

/* The transitional and the strict URI of a namespace of ISO/IEC 29500. */
#define OOXML(area, name)                                                                          \
    "http://schemas.openxmlformats.org/" area "/2006/" name,                                       \
        "http://purl.oclc.org/ooxml/" area "/" name
#define WORD(name) "http://schemas.microsoft.com/office/word/" name
#define ODF(name) "urn:oasis:names:tc:opendocument:xmlns:" name ":1.0"

static const char *const known_uris[] = {
    OOXML("wordprocessingml", "main"),
    OOXML("spreadsheetml", "main"),
    OOXML("presentationml", "main"),
    OOXML("drawingml", "main"),
    OOXML("drawingml", "picture"),
    OOXML("drawingml", "lockedCanvas"),
    OOXML("drawingml", "spreadsheetDrawing"),
    OOXML("drawingml", "wordprocessingDrawing"),
    OOXML("officeDocument", "math"),
    OOXML("officeDocument", "relationships"),
    "http://schemas.openxmlformats.org/markup-compatibility/2006",
    WORD("2003/auxHint"),
    WORD("2010/wordprocessingCanvas"),
    WORD("2010/wordprocessingGroup"),
    WORD("2010/wordprocessingShape"),
    "urn:schemas-microsoft-com:vml",
    ODF("chart"),
    ODF("drawing"),
    ODF("form"),
    ODF("meta"),
    ODF("presentation"),
    ODF("script"),
    ODF("style"),
    ODF("svg-compatible"),
    ODF("table"),
    ODF("text"),
    ODF("xsl-fo-compatible"),
    "urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0",
    "http://purl.org/dc/elements/1.1/",
    "http://www.w3.org/1999/xlink",
    nullptr,
};

typedef struct {
    char *prefix;
    guint depth;
    bool was_foreign; /* The state of the prefix outside the declaring element. */
} Declaration;

struct XmlNamespaces {
    GHashTable *foreign_prefixes; /* Set of strings. The default namespace has the prefix "". */
    GArray *declarations;         /* Stack of the Declarations that changed a prefix's state. */
    GString *prefix;              /* The result of get_prefix(). */
    char *root_uri;
};

static void clear_declaration(void *data)
{
    g_free(((Declaration *)data)->prefix);
}

XmlNamespaces *xml_namespaces_new()
{
    XmlNamespaces *namespaces = g_new(XmlNamespaces, 1);
    *namespaces = (XmlNamespaces){
        .foreign_prefixes = g_hash_table_new_full(hash_string, g_str_equal, g_free, nullptr),
        .declarations = g_array_new(false, false, sizeof(Declaration)),
        .prefix = g_string_new(nullptr),
    };
    g_array_set_clear_func(namespaces->declarations, clear_declaration);
    return namespaces;
}

void xml_namespaces_free(XmlNamespaces *namespaces)
{
    g_hash_table_unref(namespaces->foreign_prefixes);
    g_array_unref(namespaces->declarations);
    g_string_free(namespaces->prefix, true);
    g_free(namespaces->root_uri);
    g_free(namespaces);
}

static const char *get_prefix(XmlNamespaces *namespaces, const char *name)
{
    const char *colon = strchr(name, ':');
    g_string_truncate(namespaces->prefix, 0);
    g_string_append_len(namespaces->prefix, name, colon ? colon - name : 0);
    return namespaces->prefix->str;
}

/* Returns the prefix that the attribute `name` declares, or nullptr. */
static const char *get_declared_prefix(const char *name)
{
    if (g_str_has_prefix(name, "xmlns:"))
        return name + strlen("xmlns:");
    return strcmp(name, "xmlns") == 0 ? "" : nullptr;
}

/* Returns whether the state of `prefix` changed. */
static bool set_foreign(XmlNamespaces *namespaces, const char *prefix, bool is_foreign)
{
    return is_foreign ? g_hash_table_add(namespaces->foreign_prefixes, g_strdup(prefix))
                      : g_hash_table_remove(namespaces->foreign_prefixes, prefix);
}

guint xml_namespaces_begin_element(XmlNamespaces *namespaces, const char *name,
                                   const char **attributes, guint depth)
{
    const char *root_prefix = depth == 1 ? get_prefix(namespaces, name) : nullptr;
    for (const char **pair = attributes; root_prefix && *pair && !namespaces->root_uri; pair += 2)
        if (g_strcmp0(get_declared_prefix(pair[0]), root_prefix) == 0)
            namespaces->root_uri = g_strdup(pair[1]);

    guint declaration_count = 0;
    for (const char **pair = attributes; *pair; pair += 2) {
        const char *prefix = get_declared_prefix(pair[0]);
        if (!prefix)
            continue;
        declaration_count++;
        bool is_foreign =
            g_strcmp0(pair[1], namespaces->root_uri) != 0 && !g_strv_contains(known_uris, pair[1]);
        if (set_foreign(namespaces, prefix, is_foreign)) {
            Declaration declaration = {g_strdup(prefix), depth, !is_foreign};
            g_array_append_val(namespaces->declarations, declaration);
        }
    }
    return declaration_count;
}

void xml_namespaces_end_element(XmlNamespaces *namespaces, guint depth)
{
    GArray *declarations = namespaces->declarations;
    while (declarations->len) {
        const Declaration *last = &g_array_index(declarations, Declaration, declarations->len - 1);
        if (last->depth < depth)
            break;
        set_foreign(namespaces, last->prefix, last->was_foreign);
        g_array_set_size(declarations, declarations->len - 1);
    }
}

bool xml_namespaces_is_foreign(XmlNamespaces *namespaces, const char *name)
{
    return g_hash_table_size(namespaces->foreign_prefixes) &&
           g_hash_table_contains(namespaces->foreign_prefixes, get_prefix(namespaces, name));
}
