/* Matches a document's style sheets against the stack of open elements. */
#pragma once

#include "features/html/css.h"
#include "features/util/work.h"

typedef struct CssSheet CssSheet;

/* `quirks` is true for a document without a DOCTYPE, whose classes and ids are case-insensitive. */
CssSheet *css_sheet_new(bool quirks, WorkBudget *work);
void css_sheet_free(CssSheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CssSheet, css_sheet_free)

/*
 * Adds the rules in `text`, the content of a style element whose media attribute is `media`. If
 * `is_conditional`, only some clients apply the rules, so they can only make text uncertain.
 */
void css_sheet_add_rules(CssSheet *sheet, Bytes text, Bytes media, bool is_conditional);

/* The attributes of an element that selectors can match. */
typedef struct {
    Bytes tag;
    Bytes id;
    Bytes classes;
    Bytes attribute_text; /* This member and the next are as in HtmlToken. */
    guint32 name_length_mask;
} CssSubject;

/* Opens `subject` at `depth`. Its ancestors are the elements last opened at each smaller depth. */
void css_sheet_open_element(CssSheet *sheet, guint depth, const CssSubject *subject);

/* Merges the rules that match the most recently opened element into `declarations`. */
void css_sheet_match_element(CssSheet *sheet, CssDeclarations *declarations);

/* Work units for parsing a byte of CSS. */
constexpr int CSS_BYTE_COST = 30;

/* Returns whether the rule count or the matching step count has reached its limit. */
bool css_sheet_is_exhausted(const CssSheet *sheet);
