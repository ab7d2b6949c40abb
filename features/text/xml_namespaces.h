/* Tracks which prefixes are bound to a namespace that office applications do not interpret. */
#pragma once

#include <glib.h>

typedef struct XmlNamespaces XmlNamespaces;

XmlNamespaces *xml_namespaces_new();
void xml_namespaces_free(XmlNamespaces *namespaces);

/*
 * Adds the declarations among the `attributes` of the element `name`, which is at `depth` (1 for
 * the root), and returns their number. The root's own namespace is never foreign.
 */
guint xml_namespaces_begin_element(XmlNamespaces *namespaces, const char *name,
                                   const char **attributes, guint depth);

/* Removes the declarations of the element at `depth`. */
void xml_namespaces_end_element(XmlNamespaces *namespaces, guint depth);

/* Returns whether the prefix of `name`, or else the default namespace, is declared and foreign. */
bool xml_namespaces_is_foreign(XmlNamespaces *namespaces, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(XmlNamespaces, xml_namespaces_free)
