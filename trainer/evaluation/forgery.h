/* Builds forgeries of a ham message: modified copies that an attacker could send. */
#pragma once

#include "features/message/message.h"

typedef enum {
    FORGERY_LOOKALIKE_DOMAIN,
    FORGERY_DISPLAY_NAME, /* The same display name with an unrelated domain. */
    FORGERY_REPLY_TO,
    FORGERY_LINK,
    FORGERY_KIND_COUNT
} ForgeryKind;

/* `message` borrows from the original, and from the other members. */
typedef struct {
    Message message;
    char *address;
    Link link;
} Forgery;

/* `original` must have a From domain, and must outlive the result. */
Forgery *forgery_new(const Message *original, ForgeryKind kind);
void forgery_free(Forgery *forgery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forgery, forgery_free)

const char *forgery_get_name(ForgeryKind kind);
