/* One SQL interface over SQLite and PostgreSQL. */
#include "quarantine/db/db_driver.h"

#include "base/error.h"

constexpr int YIELD_MICROSECONDS = 5000;

DbValue db_value_from_integer(gint64 integer)
{
    return (DbValue){.kind = DB_INTEGER, .integer = integer};
}

DbValue db_value_from_real(double real)
{
    return (DbValue){.kind = DB_REAL, .real = real};
}

DbValue db_value_from_text(const char *text)
{
    return (DbValue){.kind = DB_TEXT, .text = text ? text : "", .size = text ? strlen(text) : 0};
}

DbValue db_value_from_blob(const void *data, size_t size)
{
    return (DbValue){.kind = DB_BLOB, .text = size ? data : "", .size = size};
}

bool db_is_remote(const char *location)
{
    return g_str_has_prefix(location, "postgresql://") || g_str_has_prefix(location, "postgres://");
}

/* Returns the driver for `location`, or nullptr if the location is malformed. */
[[nodiscard]] static const DbDriver *find_driver(const char *location, GError **error)
{
    if (db_is_remote(location)) {
        const DbDriver *driver = PLUGIN_LOAD(postgres, error);
        return driver && driver->check_location(location, error) ? driver : nullptr;
    }
    if (!strstr(location, "://"))
        return &db_sqlite;
    error_set(error, EX_CONFIG, "expected a file's path or a postgresql:// URI");
    return nullptr;
}

bool db_check_location(const char *location, GError **error)
{
    return find_driver(location, error) != nullptr;
}

Db *db_open(const char *location, bool create, GError **error)
{
    const DbDriver *driver = find_driver(location, error);
    return driver ? driver->open(location, create, error) : nullptr;
}

void db_close(Db *db)
{
    db->driver->close(db);
}

bool db_is_usable(Db *db)
{
    return db->driver->is_usable(db);
}

void db_set_user(Db *db, DbUser user)
{
    db->user = user;
}

DbUser db_get_user(const Db *db)
{
    return db->user;
}

static bool is_valid_value(const DbValue *value)
{
    return value->kind != DB_TEXT || g_utf8_validate_len(value->text, value->size, nullptr);
}

bool db_query(Db *db, const char *sql, const DbValue *args, DbRowFunc visit, gpointer data,
              GError **error)
{
    size_t arg_count = 0;
    bool are_valid = true;
    for (; args && args[arg_count].kind != DB_END; arg_count++)
        are_valid &= is_valid_value(&args[arg_count]);
    if (are_valid)
        return db->driver->query(db, sql, args, arg_count, visit, data, error);

    /* PostgreSQL rejects invalid UTF-8, and a sender must not be able to cause that error. */
    g_autofree DbValue *valid_args = g_new(DbValue, arg_count);
    g_autoptr(GPtrArray) sanitised_strings = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < arg_count; i++) {
        valid_args[i] = args[i];
        if (!is_valid_value(&args[i])) {
            g_ptr_array_add(sanitised_strings, g_utf8_make_valid(args[i].text, args[i].size));
            valid_args[i] =
                db_value_from_text(sanitised_strings->pdata[sanitised_strings->len - 1]);
        }
    }
    return db->driver->query(db, sql, valid_args, arg_count, visit, data, error);
}

bool db_run(Db *db, const char *sql, const DbValue *args, GError **error)
{
    return db_query(db, sql, args, nullptr, nullptr, error);
}

static void read_integer(const DbValue *row, gpointer number)
{
    *(gint64 *)number = row[0].integer;
}

bool db_get_integer(Db *db, const char *sql, const DbValue *args, gint64 *number, GError **error)
{
    return db_query(db, sql, args, read_integer, number, error);
}

static void read_text(const DbValue *row, gpointer text)
{
    g_string_assign(text, row[0].text);
}

char *db_get_text(Db *db, const char *sql, const DbValue *args, GError **error)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    return db_query(db, sql, args, read_text, text, error) ? g_strdup(text->str) : nullptr;
}

gint64 db_get_change_count(const Db *db)
{
    return db->change_count;
}

bool db_begin(Db *db, GError **error)
{
    return db_run(db, db->driver->begin_sql, nullptr, error);
}

bool db_end(Db *db, bool succeeded, GError **error)
{
    if (succeeded && db_run(db, "COMMIT", nullptr, error))
        return true;
    (void)db_run(db, "ROLLBACK", nullptr, nullptr);
    return false;
}

void db_yield(void)
{
    g_usleep(YIELD_MICROSECONDS);
}

bool db_is_full(const Db *db)
{
    return db->is_full;
}

[[nodiscard]] static bool delete_and_reclaim(Db *db, DbDeleteFunc delete_rows, gpointer data,
                                             GError **error)
{
    db->is_full = false;
    return delete_rows(db, data, error) &&
           (!db->driver->reclaim_space || db->driver->reclaim_space(db, error));
}

bool db_free_space(Db *db, DbDeleteFunc delete_rows, gpointer data, GError **error)
{
    g_autoptr(GError) cause = nullptr;
    if (delete_and_reclaim(db, delete_rows, data, &cause))
        return true;
    if (db->is_full)
        return db->driver->relocate_log(db, error) &&
               delete_and_reclaim(db, delete_rows, data, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool db_lock_schema(Db *db, GError **error)
{
    return !db->driver->lock_schema_sql || db_run(db, db->driver->lock_schema_sql, nullptr, error);
}

bool db_force_indexes(Db *db, bool is_forced, GError **error)
{
    return !db->driver->table_scans_sql ||
           db_run(db, db->driver->table_scans_sql,
                  DB_ARGS(db_value_from_text(is_forced ? "off" : "")), error);
}

bool db_has_table(Db *db, const char *name, bool *found, GError **error)
{
    gint64 count = 0;
    bool succeeded = db_get_integer(db, db->driver->count_tables_sql,
                                    DB_ARGS(db_value_from_text(name)), &count, error);
    *found = count > 0;
    return succeeded;
}

bool db_run_script(Db *db, const char *script, GError **error)
{
    g_autoptr(GString) text = g_string_new(script);
    g_string_replace(text, "SERIAL_KEY", db->driver->serial_key_type, 0);
    g_string_replace(text, "CLUSTERED", db->driver->clustered_option, 0);
    g_string_replace(text, "BLOB", db->driver->blob_type, 0);
    g_auto(GStrv) statements = g_strsplit(text->str, ";", -1);
    for (char **statement = statements; *statement; statement++)
        if (*g_strstrip(*statement) && !db_run(db, *statement, nullptr, error))
            return false;
    return true;
}
