/* A thread-safe pool of connections to one store, which reopens failed connections. */
#pragma once

#include "quarantine/store/store.h"

/* A connection pool. It is never freed. */
typedef struct StorePool StorePool;

/* Creates a pool for `location`. Connections are opened on demand. */
StorePool *store_pool_new(const char *location);

/* Waits up to DB_TIMEOUT_SECONDS for a connection. Pass the result to store_pool_release(). */
[[nodiscard]] Db *store_pool_acquire(StorePool *pool, GError **error);
void store_pool_release(StorePool *pool, Db *db);
