/* A thread-safe pool of connections to one store, which reopens failed connections. */
#include "quarantine/store/store_pool.h"

#include "base/error.h"

#include <pthread.h>

/* Pool size for PostgreSQL. An SQLite pool has one connection, since SQLite allows one writer. */
constexpr int REMOTE_POOL_SIZE = 4;

struct StorePool {
    char *location;
    pthread_mutex_t lock;
    pthread_cond_t slot_available;
    /* Available slots. A slot is nullptr if its connection is not open. */
    Db *idle[REMOTE_POOL_SIZE];
    int idle_count;
    pthread_cond_t connection_released;
    gint64 last_use_time; /* Monotonic time of the last release, in microseconds. */
};

static void *close_idle_connection(void *data)
{
    StorePool *pool = data;
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        gint64 remaining =
            pool->last_use_time + DB_IDLE_SECONDS * G_USEC_PER_SEC - g_get_monotonic_time();
        if (pool->idle_count == 0 || !pool->idle[0]) {
            pthread_cond_wait(&pool->connection_released, &pool->lock);
        } else if (remaining <= 0) {
            g_clear_pointer(&pool->idle[0], db_close);
        } else {
            pthread_mutex_unlock(&pool->lock);
            g_usleep(remaining);
            pthread_mutex_lock(&pool->lock);
        }
    }
    return nullptr;
}

StorePool *store_pool_new(const char *location)
{
    StorePool *pool = g_new(StorePool, 1);
    *pool = (StorePool){
        .location = g_strdup(location),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .slot_available = PTHREAD_COND_INITIALIZER,
        .connection_released = PTHREAD_COND_INITIALIZER,
        .idle_count = db_is_remote(location) ? REMOTE_POOL_SIZE : 1,
    };
    if (!db_is_remote(location))
        g_thread_unref(g_thread_new("store-idle", close_idle_connection, pool));
    return pool;
}

Db *store_pool_acquire(StorePool *pool, GError **error)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += DB_TIMEOUT_SECONDS;
    pthread_mutex_lock(&pool->lock);
    while (pool->idle_count == 0 && pthread_cond_clockwait(&pool->slot_available, &pool->lock,
                                                           CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool has_slot = pool->idle_count > 0;
    Db *db = has_slot ? pool->idle[--pool->idle_count] : nullptr;
    pthread_mutex_unlock(&pool->lock);
    if (!has_slot) {
        error_set(error, EX_TEMPFAIL, "timed out after %d s waiting for a store connection",
                  DB_TIMEOUT_SECONDS);
        return nullptr;
    }
    if (db && !db_is_usable(db))
        g_clear_pointer(&db, db_close);
    if (!db && !(db = store_open(pool->location, true, error)))
        store_pool_release(pool, nullptr);
    return db;
}

void store_pool_release(StorePool *pool, Db *db)
{
    if (db && !db_is_usable(db))
        g_clear_pointer(&db, db_close);
    pthread_mutex_lock(&pool->lock);
    pool->idle[pool->idle_count++] = db;
    pool->last_use_time = g_get_monotonic_time();
    pthread_cond_signal(&pool->connection_released);
    pthread_cond_signal(&pool->slot_available);
    pthread_mutex_unlock(&pool->lock);
}
