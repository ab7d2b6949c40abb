/* Reads Postfix's services, parameters and tables with postconf and postmap. */
#pragma once

#include <glib.h>

/* A service of master.cf. */
typedef struct {
    const char *directory; /* The directory that contains main.cf. */
    char *name;            /* NAME/TYPE, such as smtp/inet. */
    char *command;
    guint16 port; /* The TCP port, or 0 if the service is not of type inet. */
    bool is_chrooted;
    GHashTable *overrides; /* The service's -o options: a map from name to unexpanded value. */
} PostfixService;

/* Returns each PostfixService that master_service_disable leaves enabled. Borrows `directory`. */
[[nodiscard]] GPtrArray *postconf_read_services(const char *directory, GError **error);

/* Returns the parameter `name`, expanded with the overrides of `service`; never nullptr. */
char *postconf_get(const PostfixService *service, const char *name);

/* Splits `list` into entries. An entry in braces keeps its commas and spaces. */
GPtrArray *postconf_split_list(const char *list);

/* Returns the entries of the list parameter `name`. */
GPtrArray *postconf_get_list(const PostfixService *service, const char *name);

/* Returns the first result for `key` in the tables of the parameter `name`, or nullptr. */
char *postconf_look_up(const PostfixService *service, const char *name, const char *key);

/* Returns the port of an `address` such as smtp:[127.0.0.1]:10024 or submission, or 0. */
guint16 postconf_parse_port(const char *address);
