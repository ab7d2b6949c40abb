/* Adds links from every source to a message. */
#pragma once

#include "features/message/parse_context.h"

/* The attributes of a link other than its URL. */
typedef struct {
    LinkSource source;
    Bytes visible_text; /* Link text before normalisation. */
    bool is_hidden;
    bool is_image_link;
} LinkOrigin;

/* Adds a link from an attribute or a document. `base` may be nullptr. */
void links_add(ParseContext *parser, PartContext part_context, Bytes target, const Url *base,
               const LinkOrigin *origin);

/* Adds the URLs that occur literally in the UTF-8 `text`. */
void links_add_from_text(ParseContext *parser, PartContext part_context, Bytes text,
                         LinkSource source);

/* Adds the literal and base64 URLs in `code`, if the script navigates or sends a request. */
void links_add_from_script(ParseContext *parser, PartContext part_context, Bytes code,
                           LinkSource source);

void link_free(Link *link);
