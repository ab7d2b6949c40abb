/* Collects the text, links and embedded files that the parser of an office format finds. */
#pragma once

#include "features/office/link_target.h"
#include "features/office/text_style.h"
#include "features/util/work.h"

typedef struct {
    char *target;
    /* The range of the link's text in OfficeContent.text. */
    size_t start;
    size_t end;
    bool is_hidden;
    bool is_image_link;
    /* The values of the OfficeContent's counters at the start of the link. */
    size_t initial_hidden_bytes;
    guint initial_image_count;
} OfficeLink;

/* The number of a link in its OfficeContent, starting at 1. 0 stands for no link. */
typedef guint OfficeLinkId;

typedef struct {
    char *name;
    const char *media_type; /* A string constant. */
    GString *body;
    bool is_listed; /* The recipient opens the file under its own name. */
} OfficeFile;

/* All text is valid UTF-8. */
typedef struct {
    WorkBudget *work;
    GString *text;           /* All text that is not hidden, in document order. */
    GString *visible_text;   /* The part of `text` that is TEXT_DISPLAY_VISIBLE. */
    GString *uncertain_text; /* The rest of `text`. */
    GArray *links;           /* Array of OfficeLink. */
    GPtrArray *files;        /* Array of OfficeFile. */
    GArray *fields;          /* The open fields, outermost first. */
    size_t hidden_bytes;
    guint image_count;
} OfficeContent;

OfficeContent *office_content_new(WorkBudget *work);
void office_content_free(OfficeContent *content);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OfficeContent, office_content_free)

/* Appends the UTF-8 `text`. Inside the instruction of a field, it extends that instruction. */
void office_content_append_text(OfficeContent *content, Bytes text, const TextStyle *style);

/* Appends `separator`, a space or a newline, unless the text already ends with one. */
void office_content_append_separator(OfficeContent *content, char separator);

/* Starts a link at the end of the text. Returns 0 if `reference` is nullptr or is not a URL. */
OfficeLinkId office_content_begin_link(OfficeContent *content, const char *reference,
                                       const TextStyle *style);
void office_content_end_link(OfficeContent *content, OfficeLinkId id);

/* Adds a link whose text is the range from `start` to `end` of OfficeContent.text. */
void office_content_add_link(OfficeContent *content, const char *reference, size_t start,
                             size_t end);

/* As office_content_add_link(), for each HYPERLINK() call; see link_target_from_formula(). */
void office_content_add_formula_links(OfficeContent *content, const char *formula, size_t start,
                                      size_t end, CellResolver *resolve_cell, void *context);

/*
 * A Word field consists of an instruction and, after the optional call of
 * office_content_begin_field_result(), the text that is displayed. Fields nest.
 */
void office_content_begin_field(OfficeContent *content);
void office_content_begin_field_result(OfficeContent *content, const TextStyle *style);
void office_content_end_field(OfficeContent *content, const TextStyle *style);
void office_content_end_all_fields(OfficeContent *content);

/* Adds an embedded file, and takes ownership of `body`. `name` and `media_type` may be empty. */
OfficeFile *office_content_add_file(OfficeContent *content, const char *name,
                                    const char *media_type, GString *body);
