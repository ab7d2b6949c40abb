/* Well-known services that any user can make send mail with text of the user's choice. */
#pragma once

typedef enum {
    PLATFORM_NONE,
    /* Its notices repeat a profile's name, an address or a description. */
    PLATFORM_GENERAL,
    /* It bills for its users, so its ordinary mail has their amounts and telephone numbers. */
    PLATFORM_INVOICING,
} Platform;

/* Returns the kind of service that sends from `registrable_domain`. */
Platform platform_find(const char *registrable_domain);
