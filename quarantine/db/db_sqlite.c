/* The SQLite driver: one private file with a write-ahead log, synced at each commit. */
#include "quarantine/db/db_driver.h"

#include "base/error.h"
#include "base/hash.h"
#include "quarantine/db/sqlite_freelist.h"
#include "quarantine/db/sqlite_wal.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

/* This interval is shorter than db_yield()'s sleep, so that a waiting writer acquires the lock. */
constexpr int LOCK_POLL_MICROSECONDS = 1000;

#define SETUP_SQL                                                                                  \
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"              \
    "PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -512"

/*
 * Exclusive mode avoids the shared-memory file, which needs disk space. secure_delete is FAST,
 * because ON writes each freed page to the log.
 */
#define EXCLUSIVE_SETUP_SQL                                                                        \
    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = FAST;" SETUP_SQL

/*
 * A reader or a busy writer can prevent log truncation. After this many attempts, the pages are
 * left for the next call to deallocate.
 */
constexpr int MAX_RECLAIM_ATTEMPTS = 200;

typedef struct {
    Db db;
    char *path;
    sqlite3 *handle;
    GHashTable *statements; /* Prepared statements, keyed by SQL text. */
    gint64 wait_start_time;
    bool is_exclusive, is_read_only;
    bool blocks_signals;
    sigset_t signal_mask; /* Signal mask that sqlite_close() restores. */
    /* Descriptor of the database file, or -1. Closing it releases the process's file locks. */
    int fd;
} SqliteConnection;

static bool is_out_of_space(sqlite3 *handle)
{
    int code = sqlite3_errcode(handle), cause = sqlite3_system_errno(handle);
    return code == SQLITE_FULL || sqlite3_extended_errcode(handle) == SQLITE_IOERR_SHMSIZE ||
           (code == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT));
}

static bool set_sqlite_error(SqliteConnection *self, GError **error)
{
    GError *log_error = sqlite_wal_steal_error();
    if (log_error) {
        g_propagate_error(error, log_error);
        return false;
    }
    int code = sqlite3_errcode(self->handle);
    if (is_out_of_space(self->handle) || (self->is_read_only && code == SQLITE_READONLY)) {
        self->db.is_full = true;
        g_autofree char *log_path = g_strconcat(self->path, "-wal", nullptr);
        g_autofree char *moved_log = g_file_read_link(log_path, nullptr);
        if (moved_log)
            return error_set(error, EX_IOERR,
                             "%s: the disk is full, and the latest changes are in %s; keep that "
                             "file, free space, and run this command again before any reboot",
                             self->path, moved_log);
        return error_set(error, EX_IOERR, "%s: the disk is full", self->path);
    }
    int status = code == SQLITE_BUSY                               ? EX_TEMPFAIL
                 : code == SQLITE_NOTADB || code == SQLITE_CORRUPT ? EX_DATAERR
                                                                   : EX_IOERR;
    return error_set(error, status, "%s: %s", self->path, sqlite3_errmsg(self->handle));
}

static int wait_for_lock(void *data, int attempt_count)
{
    SqliteConnection *self = data;
    if (attempt_count == 0)
        self->wait_start_time = g_get_monotonic_time();
    g_usleep(LOCK_POLL_MICROSECONDS);
    return g_get_monotonic_time() - self->wait_start_time < DB_TIMEOUT_SECONDS * G_USEC_PER_SEC;
}

static void finalize_statement(gpointer statement)
{
    sqlite3_finalize(statement);
}

static void sqlite_close(Db *db)
{
    SqliteConnection *self = (SqliteConnection *)db;
    g_hash_table_unref(self->statements);
    sqlite3_close(self->handle);
    if (self->fd >= 0)
        close(self->fd);
    if (self->blocks_signals)
        pthread_sigmask(SIG_SETMASK, &self->signal_mask, nullptr);
    g_free(self->path);
    g_free(self);
}

/*
 * Creates `path` if `create` is true, and checks its permissions. No descriptor is opened, since
 * closing it would release the locks of the process's connections.
 */
[[nodiscard]] static bool prepare_file(const char *path, bool create, GError **error)
{
    if (create && access(path, F_OK) != 0 && mknod(path, S_IFREG | 0600, 0) != 0 && errno != EEXIST)
        return error_set(error, EX_CANTCREAT, "cannot create %s: %s", path, g_strerror(errno));
    if (access(path, R_OK | W_OK) == 0)
        return true;
    if (errno == ENOENT)
        return error_set(error, EX_NOINPUT, "%s does not exist; the milter creates it at startup",
                         path);
    return error_set(error, EX_NOPERM, "%s: %s", path, g_strerror(errno));
}

/*
 * Reopens the connection, in exclusive mode if `vfs` is not nullptr. Each attempt uses a new
 * handle, because an exclusive connection retains its locks while it waits, and because when two
 * connections enable a new file's log concurrently, one fails without calling the busy handler.
 */
[[nodiscard]] static int connect_to_file(SqliteConnection *self, const char *vfs)
{
    int code, attempt_count = 0;
    self->is_exclusive = vfs != nullptr;
    self->is_read_only = false;
    g_hash_table_remove_all(self->statements);
    do {
        sqlite3_close(self->handle);
        if (attempt_count)
            g_usleep(g_random_int_range(0, LOCK_POLL_MICROSECONDS));
        code = sqlite3_open_v2(self->path, &self->handle,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, vfs);
        if (code == SQLITE_OK)
            code = sqlite3_exec(self->handle, vfs ? EXCLUSIVE_SETUP_SQL : SETUP_SQL, nullptr,
                                nullptr, nullptr);
    } while (code == SQLITE_BUSY && wait_for_lock(self, attempt_count++));
    if (code == SQLITE_OK)
        sqlite3_busy_handler(self->handle, wait_for_lock, self);
    return code;
}

/*
 * Reopens the connection read-only, since a write could leave new mail only in a log in a temporary
 * directory.
 */
[[nodiscard]] static int connect_read_only(SqliteConnection *self)
{
    int code = connect_to_file(self, sqlite_wal_get_vfs(WAL_FOLLOW_LINK));
    self->is_read_only = true;
    return code == SQLITE_OK
               ? sqlite3_exec(self->handle, "PRAGMA query_only = ON", nullptr, nullptr, nullptr)
               : code;
}

/* The memory statistics are unused, and take a global lock for each allocation. */
static void configure_library(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

[[nodiscard]] static Db *sqlite_open(const char *location, bool create, GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_library);
    SqliteConnection *self = g_new0(SqliteConnection, 1);
    g_autoptr(Db) db = &self->db;
    db->driver = &db_sqlite;
    self->fd = -1;
    /* SQLite never interprets an absolute path as ":memory:" or as a file: URI. */
    self->path = g_canonicalize_filename(location, nullptr);
    self->statements = g_hash_table_new_full(hash_string, g_str_equal, g_free, finalize_statement);
    if (!prepare_file(self->path, create, error))
        return nullptr;
    int code = connect_to_file(self, nullptr);
    /* The log may still be on another file system. Closing a connection checkpoints it. */
    if (code == SQLITE_CANTOPEN && connect_read_only(self) == SQLITE_OK)
        code = connect_to_file(self, nullptr);
    if (code == SQLITE_CANTOPEN || (code != SQLITE_OK && is_out_of_space(self->handle)))
        code = connect_read_only(self);
    if (code != SQLITE_OK) {
        set_sqlite_error(self, error);
        return nullptr;
    }
    return g_steal_pointer(&db);
}

static bool sqlite_is_usable(Db *db)
{
    int has_moved = 0;
    sqlite3_file_control(((SqliteConnection *)db)->handle, "main", SQLITE_FCNTL_HAS_MOVED,
                         &has_moved);
    return !has_moved && !db->is_full && !((SqliteConnection *)db)->is_exclusive;
}

/*
 * Checkpoints and truncates the log. The busy handler is disabled, because a waiting checkpoint
 * holds the write lock.
 */
[[nodiscard]] static int truncate_log(SqliteConnection *self)
{
    sqlite3_busy_handler(self->handle, nullptr, nullptr);
    int code = sqlite3_wal_checkpoint_v2(self->handle, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr,
                                         nullptr);
    sqlite3_busy_handler(self->handle, wait_for_lock, self);
    return code;
}

[[nodiscard]] static bool sqlite_relocate_log(Db *db, GError **error)
{
    SqliteConnection *self = (SqliteConnection *)db;
    /*
     * Signals are blocked until the checkpoint completes, since a service with a private /tmp
     * cannot find the relocated log.
     */
    sigset_t all_signals;
    sigfillset(&all_signals);
    self->blocks_signals = pthread_sigmask(SIG_BLOCK, &all_signals, &self->signal_mask) == 0;
    /* Closing the first connection checkpoints the log in place, if the database has space. */
    int code = connect_read_only(self);
    if (code != SQLITE_BUSY)
        code = connect_to_file(self, sqlite_wal_get_vfs(WAL_RELOCATE));
    if (code == SQLITE_BUSY)
        return error_set(error, EX_TEMPFAIL,
                         "%s: the disk is full, and another program has kept the store open for "
                         "%d s; stop that program and try again",
                         self->path, DB_TIMEOUT_SECONDS);
    /* After this truncation, the relocated log contains only deletions. */
    return (code == SQLITE_OK && truncate_log(self) == SQLITE_OK) || set_sqlite_error(self, error);
}

/* Sets `*is_done` unless another connection blocked the checkpoint or committed after it. */
[[nodiscard]] static bool try_reclaim_space(SqliteConnection *self, bool *is_done, GError **error)
{
    Db *db = &self->db;
    gint64 version_before = 0, version_after = 0;
    if (!db_get_integer(db, "PRAGMA data_version", nullptr, &version_before, error))
        return false;
    int code = truncate_log(self);
    if (code != SQLITE_OK)
        return code == SQLITE_BUSY || set_sqlite_error(self, error);
    if (!db_begin(db, error))
        return false;
    bool succeeded = db_get_integer(db, "PRAGMA data_version", nullptr, &version_after, error);
    *is_done = succeeded && version_after == version_before;
    if (*is_done && !sqlite_freelist_deallocate(self->fd))
        succeeded = error_set(error, EX_IOERR, "%s: cannot deallocate the free pages: %s",
                              self->path, g_strerror(errno));
    return db_end(db, succeeded, error);
}

[[nodiscard]] static bool sqlite_reclaim_space(Db *db, GError **error)
{
    SqliteConnection *self = (SqliteConnection *)db;
    if (self->fd < 0 && (self->fd = open(self->path, O_RDWR | O_CLOEXEC)) < 0)
        return error_set(error, EX_IOERR, "%s: %s", self->path, g_strerror(errno));
    bool is_done = false;
    for (int attempt = 0; !is_done && attempt < MAX_RECLAIM_ATTEMPTS; attempt++) {
        if (attempt)
            db_yield();
        if (!try_reclaim_space(self, &is_done, error))
            return false;
    }
    return true;
}

[[nodiscard]] static int bind_value(sqlite3_stmt *statement, int index, const DbValue *value)
{
    switch (value->kind) {
    case DB_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case DB_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case DB_TEXT:
        return sqlite3_bind_text(statement, index, value->text, value->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob(statement, index, value->text, value->size, SQLITE_STATIC);
    }
}

static void read_column(sqlite3_value *column, DbValue *value)
{
    int type = sqlite3_value_type(column);
    *value = (DbValue){.kind = DB_TEXT, .text = ""};
    if (type == SQLITE_INTEGER) {
        value->kind = DB_INTEGER;
        value->integer = sqlite3_value_int64(column);
    } else if (type == SQLITE_FLOAT) {
        value->kind = DB_REAL;
        value->real = sqlite3_value_double(column);
    } else if ((value->size = sqlite3_value_bytes(column)) > 0) {
        value->kind = type == SQLITE_BLOB ? DB_BLOB : DB_TEXT;
        value->text = type == SQLITE_BLOB ? sqlite3_value_blob(column) : sqlite3_value_text(column);
    }
}

[[nodiscard]] static int fetch_rows(sqlite3_stmt *statement, DbRowFunc visit, gpointer data)
{
    int column_count = sqlite3_column_count(statement);
    g_autofree DbValue *row = g_new(DbValue, column_count);
    int code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < column_count; i++)
            read_column(sqlite3_column_value(statement, i), &row[i]);
        if (visit)
            visit(row, data);
    }
    return code;
}

[[nodiscard]] static bool sqlite_query(Db *db, const char *sql, const DbValue *args, size_t count,
                                       DbRowFunc visit, gpointer data, GError **error)
{
    SqliteConnection *self = (SqliteConnection *)db;
    sqlite3_stmt *statement = g_hash_table_lookup(self->statements, sql);
    if (!statement) {
        if (sqlite3_prepare_v2(self->handle, sql, -1, &statement, nullptr) != SQLITE_OK)
            return set_sqlite_error(self, error);
        g_hash_table_insert(self->statements, g_strdup(sql), statement);
    }
    int code = SQLITE_OK;
    for (size_t i = 0; i < count && code == SQLITE_OK; i++)
        code = bind_value(statement, i + 1, &args[i]);
    if (code == SQLITE_OK)
        code = fetch_rows(statement, visit, data);
    if (code != SQLITE_DONE)
        set_sqlite_error(self, error);
    db->change_count = sqlite3_changes(self->handle);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return code == SQLITE_DONE;
}

const DbDriver db_sqlite = {
    .open = sqlite_open,
    .close = sqlite_close,
    .is_usable = sqlite_is_usable,
    .query = sqlite_query,
    .relocate_log = sqlite_relocate_log,
    .reclaim_space = sqlite_reclaim_space,
    .begin_sql = "BEGIN IMMEDIATE",
    .count_tables_sql = "SELECT count(*) FROM sqlite_master WHERE name = ?",
    .serial_key_type = "INTEGER PRIMARY KEY AUTOINCREMENT",
    .blob_type = "BLOB",
    .clustered_option = "WITHOUT ROWID",
};
