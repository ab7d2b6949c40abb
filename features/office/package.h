/* The parts of an OOXML or ODF package, which is a ZIP file, and their relationships. */
#pragma once

#include "features/office/office_content.h"

typedef struct PackagePart PackagePart;

/* A relationship of the Open Packaging Conventions (ECMA-376 part 2). */
typedef struct {
    char *url;         /* The external target, or nullptr. */
    PackagePart *part; /* The internal target, or nullptr. */
    bool is_used;      /* `url` has been added as a link. */
} Relationship;

struct PackagePart {
    char *name;           /* Absolute path in lower case. */
    size_t declared_size; /* 0 if unknown. */
    GString *xml;         /* The content, possibly truncated, or nullptr if it is not XML. */
    /* Maps an ID to an element of Package.relationships. nullptr if the part has none. */
    GHashTable *relationships;
    TextDisplay display;
    bool is_referenced;
    /* If the part is an embedded file, its media type or "". Otherwise nullptr. */
    const char *media_type;
};

typedef struct {
    Bytes zip;
    OfficeContent *content;
    GPtrArray *parts; /* Array of PackagePart, in ZIP order. */
    GHashTable *parts_by_name;
    GPtrArray *relationships; /* Array of Relationship. */
    bool is_encrypted;
} Package;

/* Lists the parts of `zip`, and inflates those that are XML. `zip` must outlive the package. */
Package *package_open(Bytes zip, OfficeContent *content);
void package_free(Package *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Package, package_free)

/* Returns the part at `path`, which may be relative to the absolute `directory`, or nullptr. */
PackagePart *package_find_part(const Package *package, const char *directory, const char *path);

/* Inflates the parts that have a `media_type`, and adds them to the content as embedded files. */
void package_add_files(Package *package);
