/* An SQLite VFS that keeps the write-ahead log on another file system. */
#include "quarantine/db/sqlite_wal.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

/* SQLite parses the text before the last hyphen as a database path, unless a dot follows it. */
#define FILE_TEMPLATE "phishweir-wal.XXXXXX"

/* Free space that the target directory needs in addition to the log's current size. */
constexpr int MIN_FREE_BYTES = 8 << 20;

static sqlite3_vfs *default_vfs;
static sqlite3_vfs vfs_by_access[WAL_RELOCATE + 1];
static thread_local GError *last_error;

GError *sqlite_wal_steal_error(void)
{
    return g_steal_pointer(&last_error);
}

/*
 * Returns a directory for the log, preferring persistent file systems, or nullptr. A non-empty log
 * contains commits that the database had no space for. The checkpoint may fail again, for example
 * if another program consumes the freed space, so such a log is moved to tmpfs only if TMPDIR
 * specifies it.
 */
static const char *select_log_directory(const struct stat *database, guint64 log_size)
{
    const char *configured = g_getenv("TMPDIR");
    const char *candidates[] = {configured, "/var/tmp", "/tmp", "/dev/shm"};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        const char *directory = candidates[i];
        struct stat status;
        struct statfs space;
        if (directory && g_path_is_absolute(directory) && access(directory, W_OK) == 0 &&
            stat(directory, &status) == 0 && status.st_dev != database->st_dev &&
            statfs(directory, &space) == 0 &&
            (guint64)space.f_bavail * space.f_frsize >= log_size + MIN_FREE_BYTES &&
            (log_size == 0 || directory == configured || space.f_type != TMPFS_MAGIC))
            return directory;
    }
    return nullptr;
}

[[nodiscard]] static bool sync_parent_directory(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    int fd = open(directory, O_DIRECTORY | O_CLOEXEC);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0)
        close(fd);
    return synced;
}

/* Copies `source_path` to `target_fd`. A missing source is treated as an empty file. */
[[nodiscard]] static bool copy_file(const char *source_path, int target_fd)
{
    int source_fd = open(source_path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (source_fd < 0)
        return errno == ENOENT;
    ssize_t size;
    while ((size = sendfile(target_fd, source_fd, nullptr, G_MAXINT32)) > 0)
        continue;
    close(source_fd);
    return size == 0 && fsync(target_fd) == 0;
}

[[nodiscard]] static bool relocate_log(const char *path, const struct stat *database,
                                       GError **error)
{
    struct stat log_status;
    guint64 log_size = stat(path, &log_status) == 0 ? log_status.st_size : 0;
    const char *directory = select_log_directory(database, log_size);
    if (!directory)
        return error_set(error, EX_IOERR,
                         "the disk is full, and no other disk has space for %s; free %d MB, or set "
                         "TMPDIR to a directory on another file system",
                         path, (int)(log_size >> 20) + 1);
    g_autofree char *target = g_build_filename(directory, FILE_TEMPLATE, nullptr);
    g_autofree char *new_link = g_strconcat(path, ".new", nullptr);
    unlink(new_link);
    int fd = g_mkstemp_full(target, O_WRONLY | O_CLOEXEC, 0600);
    bool moved = fd >= 0 && (geteuid() != 0 || fchown(fd, database->st_uid, -1) == 0) &&
                 copy_file(path, fd) && sync_parent_directory(target) &&
                 symlink(target, new_link) == 0 && rename(new_link, path) == 0;
    if (!moved || !sync_parent_directory(path))
        error_set(error, EX_IOERR, "cannot move %s to %s: %s", path, directory, g_strerror(errno));
    if (fd >= 0 && !moved)
        unlink(target);
    if (fd >= 0)
        close(fd);
    return !*error;
}

/* Returns the path to open instead of `path`. It is interned, since SQLite retains the pointer. */
[[nodiscard]] static const char *resolve_log(const char *path, WalAccess access, GError **error)
{
    struct stat database, status;
    const char *database_path = sqlite3_filename_database(path);
    if (stat(database_path, &database) != 0) {
        error_set(error, EX_IOERR, "%s: %s", database_path, g_strerror(errno));
        return nullptr;
    }
    if (access == WAL_RELOCATE && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
        !relocate_log(path, &database, error))
        return nullptr;
    g_autofree char *target = g_file_read_link(path, nullptr);
    if (!target)
        return path;
    /* The owner is checked, since any user can recreate `target` after the log is deleted. */
    if (lstat(target, &status) == 0 && S_ISREG(status.st_mode) &&
        (status.st_uid == database.st_uid || status.st_uid == geteuid()))
        return g_intern_string(target);
    error_set(error, EX_IOERR,
              "a command on a full disk moved %s to %s, which this process cannot find; "
              "see \"A full disk\" in phishweir-quarantine(1)",
              path, target);
    return nullptr;
}

/* In exclusive mode, SQLite opens the log only once no other connection exists. */
static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                     int *actual_flags)
{
    if (flags & SQLITE_OPEN_WAL) {
        g_clear_error(&last_error);
        if (!(path = resolve_log(path, (WalAccess)(vfs - vfs_by_access), &last_error))) {
            file->pMethods = nullptr;
            return SQLITE_CANTOPEN;
        }
    }
    return default_vfs->xOpen(default_vfs, path, file, flags, actual_flags);
}

/* Deletes the symbolic link before its target, so that the link never dangles. */
static int delete_file([[maybe_unused]] sqlite3_vfs *vfs, const char *path, int sync_directory)
{
    g_autofree char *target = g_file_read_link(path, nullptr);
    int code = default_vfs->xDelete(default_vfs, path, sync_directory || target);
    if (code == SQLITE_OK && target)
        unlink(target);
    return code;
}

static gpointer register_vfs([[maybe_unused]] gpointer data)
{
    static const char *const names[] = {"phishweir-follow-link", "phishweir-relocate"};
    default_vfs = sqlite3_vfs_find(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        vfs_by_access[i] = *default_vfs;
        vfs_by_access[i].zName = names[i];
        vfs_by_access[i].xOpen = open_file;
        vfs_by_access[i].xDelete = delete_file;
        sqlite3_vfs_register(&vfs_by_access[i], false);
    }
    return nullptr;
}

const char *sqlite_wal_get_vfs(WalAccess access)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, register_vfs, nullptr);
    return vfs_by_access[access].zName;
}
