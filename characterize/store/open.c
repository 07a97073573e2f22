// A database is in WAL mode while it is written, so that it can be read meanwhile, and goes back
// to a plain single file afterwards, so that a read-only copy opens anywhere.
#include "characterize/store/store.h"

#include "characterize/store/migrations.h"
#include "characterize/store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char sqlite_magic[16] = "SQLite format 3";

enum {
    WRITER_BYTE = 0x40001000, // clear of the bytes that SQLite locks
    NAP_MILLISECONDS = 20,
    NAPS_BEFORE_NOTICE = 100,
    NAPS_BEFORE_FAILURE = 30000,
    TRIES_AT_CLOSE = 25,
};

const char *lf_store_path(const lf_store *store) {
    return store->path;
}

bool lf_store_is_writable(const lf_store *store) {
    return store->writer_lock >= 0;
}

static int wait_while_busy(void *context, int naps) {
    const lf_store *store = context;
    if (naps == NAPS_BEFORE_NOTICE)
        lf_notifyf(store->notify, "%s is locked by another program; waiting", store->path);
    sqlite3_sleep(NAP_MILLISECONDS);
    return naps < NAPS_BEFORE_FAILURE;
}

// Escaped, so that no file name means anything to SQLite.
static char *make_uri(const char *path, const char *parameters, lf_error *err) {
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, *path == '/' ? "file://" : "file:./");
    for (const char *c = path; *c; c++)
        sqlite3_str_appendf(text, strchr("%?#", *c) ? "%%%02x" : "%c", *c);
    sqlite3_str_appendf(text, "?%s", parameters);
    char *uri = sqlite3_str_finish(text);
    if (!uri)
        lf_error_set(err, LF_ERROR_FAILED, "out of memory");
    return uri;
}

static bool open_connection(lf_store *store, const char *parameters, lf_error *err) {
    sqlite3_close(store->connection);
    store->connection = NULL;
    sqlite3_free(store->uri);
    store->uri = make_uri(store->path, parameters, err);
    if (!store->uri)
        return false;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(store->uri, &store->connection, flags, NULL) != SQLITE_OK)
        return lf_store_fail(store, err);
    sqlite3_busy_handler(store->connection, wait_while_busy, store);
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return true;
}

static bool check_marks(const lf_store *store, int64_t id, int64_t version, lf_error *err) {
    if (id != LF_APPLICATION_ID || version < 1)
        return LF_FAIL(err, "%s is not a lineflip database; it was left as it is", store->path);
    if (version > LF_SCHEMA_VERSION)
        return LF_FAIL(err,
                       "%s has schema version %lld, newer than this lineflip's (%d); it was left "
                       "as it is",
                       store->path, (long long)version, LF_SCHEMA_VERSION);
    return true;
}

static int64_t big_endian(const unsigned char *bytes) {
    return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

// Reads the bytes themselves, since any statement might replay another program's journal.
static bool check_header(const lf_store *store, lf_error *err) {
    enum { HEADER_SIZE = 100, VERSION_OFFSET = 60, ID_OFFSET = 68 };
    unsigned char header[HEADER_SIZE] = {0};
    sqlite3_file *file = NULL;
    sqlite3_file_control(store->connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    int code =
        file && file->pMethods ? file->pMethods->xRead(file, header, HEADER_SIZE, 0) : SQLITE_IOERR;
    sqlite3_int64 size = -1;
    // An empty file is one whose writer has yet to commit, or has done so only just now.
    if (code == SQLITE_IOERR_SHORT_READ && file->pMethods->xFileSize(file, &size) == SQLITE_OK &&
        (size == 0 || size >= HEADER_SIZE))
        return true;
    bool is_sqlite = code == SQLITE_OK && memcmp(header, sqlite_magic, sizeof sqlite_magic) == 0;
    return check_marks(store, is_sqlite ? big_endian(header + ID_OFFSET) : 0,
                       big_endian(header + VERSION_OFFSET), err);
}

static bool reach_present_schema(lf_store *store, lf_error *err) {
    int64_t pages = 0, id = 0, version = 0;
    if (!lf_store_integer(store, "PRAGMA page_count", NULL, &pages, err) ||
        !lf_store_integer(store, "PRAGMA application_id", NULL, &id, err) ||
        !lf_store_integer(store, "PRAGMA user_version", NULL, &version, err) ||
        (pages > 0 && !check_marks(store, id, version, err)))
        return false;
    // A new file has nothing to lose yet, and each wait for the disk would show in a short run.
    store->unsynced = lf_store_is_writable(store) && pages == 0;
    if (lf_store_is_writable(store))
        return (!store->unsynced ||
                lf_store_script(store, "PRAGMA page_size = 16384; PRAGMA synchronous = OFF",
                                err)) &&
               lf_migrate(store, version, err);
    if (pages == 0)
        return LF_FAIL(err, "%s holds no results yet", store->path);
    return lf_migrate_in_memory(store, version, err) &&
           lf_store_script(store, "PRAGMA query_only = 1", err);
}

// Held until the store closes, as a campaign's totals in memory must stay those in the file.
static bool become_only_writer(lf_store *store, lf_error *err) {
    store->writer_lock = open(store->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (store->writer_lock < 0) {
        // A read-only file still gives the result of a finished campaign.
        int cause = errno;
        return access(store->path, R_OK) == 0 ||
               LF_FAIL(err, "cannot open %s: %s", store->path, strerror(cause));
    }
    struct flock lock = {.l_type = F_WRLCK, .l_start = WRITER_BYTE, .l_len = 1};
    if (fcntl(store->writer_lock, F_OFD_SETLK, &lock) == 0)
        return true;
    if (errno == EAGAIN || errno == EACCES) {
        lf_notifyf(store->notify, "another lineflip is writing %s; waiting for it", store->path);
        if (fcntl(store->writer_lock, F_OFD_SETLKW, &lock) == 0)
            return true;
    }
    return LF_FAIL(err, "cannot lock %s: %s", store->path, strerror(errno));
}

static off_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static bool open_writer(lf_store *store, lf_error *err) {
    return become_only_writer(store, err) && open_connection(store, "mode=rw", err) &&
           check_header(store, err) && reach_present_schema(store, err);
}

static bool take_snapshot(lf_store *store, lf_error *err) {
    return lf_store_script(store, "BEGIN; SELECT count(*) FROM sqlite_master", err);
}

static bool open_reader(lf_store *store, lf_error *err) {
    if (access(store->path, R_OK) != 0)
        return LF_FAIL(err, "cannot read %s: %s", store->path, strerror(errno));
    if (!open_connection(store, "mode=ro", err) || !check_header(store, err))
        return false;
    if (take_snapshot(store, err))
        return reach_present_schema(store, err);
    // A killed writer may have left a journal to undo, or a file in WAL mode that was then copied
    // to a folder where no log can be made.
    int code = sqlite3_extended_errcode(store->connection);
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(store->connection, "main"));
    bool undo = code == SQLITE_READONLY_ROLLBACK;
    bool lone = ((code & 0xff) == SQLITE_READONLY || (code & 0xff) == SQLITE_CANTOPEN) &&
                file_size(log) == 0;
    return (undo || lone) &&
           open_connection(store, undo ? "mode=rw" : "mode=ro&immutable=1", err) &&
           take_snapshot(store, err) && reach_present_schema(store, err);
}

lf_store *lf_store_open(const char *path, lf_store_mode mode, lf_notify notify, lf_error *err) {
    // Its statistics take a lock at every allocation. Only the first call can turn them off.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        lf_error_set(err, LF_ERROR_FAILED, "%s is not a regular file, as a database must be", path);
        return NULL;
    }
    lf_store *store = NULL;
    if (!LF_NEW(store, 1, err))
        return NULL;
    *store = (lf_store){
        .path = lf_strdup(path, err), .notify = notify, .writer_lock = -1, .opened = lf_seconds()};
    store->accepted =
        store->path && (mode == LF_STORE_WRITE ? open_writer(store, err) : open_reader(store, err));
    if (store->accepted)
        return store;
    lf_store_close(store);
    return NULL;
}

// A reader that stays connected keeps the file in WAL mode, which loses nothing.
static void leave_write_ahead(lf_store *store) {
    sqlite3_busy_handler(store->connection, NULL, NULL);
    sqlite3_exec(store->connection, "ROLLBACK", NULL, NULL, NULL);
    for (int tries = 0; tries < TRIES_AT_CLOSE; tries++) {
        sqlite3_wal_checkpoint_v2(store->connection, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                  NULL);
        if (sqlite3_exec(store->connection, "PRAGMA main.journal_mode = DELETE", NULL, NULL,
                         NULL) != SQLITE_BUSY)
            return;
        sqlite3_sleep(NAP_MILLISECONDS);
    }
}

void lf_store_close(lf_store *store) {
    if (!store)
        return;
    sqlite3_finalize(store->last_put.statement);
    if (store->accepted && store->writer_lock >= 0)
        leave_write_ahead(store);
    sqlite3_close(store->connection);
    if (store->accepted && store->unsynced && fdatasync(store->writer_lock) != 0)
        lf_notifyf(store->notify, "warning: %s may not have reached the disk whole: %s",
                   store->path, strerror(errno));
    // Only now: closing any descriptor of a file drops the locks that SQLite holds on it.
    if (store->writer_lock >= 0)
        close(store->writer_lock);
    sqlite3_free(store->uri);
    free(store->path);
    free(store);
}

bool lf_store_begin(lf_store *store, lf_error *err) {
    if (!sqlite3_get_autocommit(store->connection))
        return true;
    store->write_ahead =
        store->write_ahead ||
        ((store->unsynced || lf_store_script(store, "PRAGMA main.synchronous = NORMAL", err)) &&
         lf_store_script(store,
                         "PRAGMA main.journal_mode = WAL; PRAGMA main.cache_size = -32768;"
                         "PRAGMA main.secure_delete = 0; PRAGMA wal_autocheckpoint = 0",
                         err));
    return store->write_ahead && lf_store_script(store, "BEGIN", err);
}

// A checkpoint after every commit keeps the log short and the main file up to date. A run of under
// a second needs only the one at its end.
bool lf_store_commit(lf_store *store, lf_error *err) {
    if (sqlite3_get_autocommit(store->connection))
        return true;
    if (!lf_store_script(store, "COMMIT", err))
        return false;
    if (store->checkpoints || lf_seconds() - store->opened < 1)
        return true;
    store->checkpoints = true;
    store->unsynced = false;
    return lf_store_script(store,
                           "PRAGMA main.synchronous = NORMAL; PRAGMA wal_autocheckpoint = 1; "
                           "PRAGMA main.wal_checkpoint",
                           err);
}
