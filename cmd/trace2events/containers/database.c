#include "database.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <unistd.h>

#include "io/temporary.h"

enum { JOURNAL_MODE_OFFSET = 18, RECENT_TEXTS = 256, LONGEST_RECENT_TEXT = 16 << 10 };

struct recent_text {
    int64_t id;
    struct buf text; /* never filled while its `p` is NULL */
};

struct query {
    const struct database *db;
    sqlite3_stmt *statement;
    struct columns columns;
    bool has_row;
    int64_t found_id;
    struct recent_text recent[RECENT_TEXTS];
};

bool database_probe(struct str head)
{
    return str_starts(head, "SQLite format 3");
}

/* Under --salvage the query ends, and the other tables are still tried. */
static void fail(const struct database *db)
{
    struct buf what = {0};
    buf_printf(&what, "%s; copy or export it again, with any -wal file beside it",
               sqlite3_errmsg(db->handle));
    path_damaged(db->path, " cannot read the database", what.p);
    buf_free(&what);
}

/* Reading on would give an empty run, or events with no times, as if that were all there is. */
static _Noreturn void refuse_schema(const struct database *db, struct str column)
{
    die("%s: this database has a schema that is not known, with no column '%.*s'; have the "
        "profiler "
        "convert it to CSV (rocpd convert, nsys stats)",
        db->path, SHOW(column));
}

static void open_uri(struct database *db, const char *path, const char *options)
{
    struct buf uri = {0};
    buf_text(&uri, path[0] == '/' ? "file://" : "file:");
    for (const char *c = path; *c; c++)
        buf_printf(&uri, strchr("%?#", *c) ? "%%%02x" : "%c", *c);
    buf_text(&uri, options);
    const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(buf_cstr(&uri), &db->handle, flags, NULL) != SQLITE_OK)
        db->handle = NULL;
    buf_free(&uri);
}

bool database_has_companion(const char *path, const char *ending, struct buf *found)
{
    char *real = realpath(path, NULL);
    buf_printf(buf_clear(found), "%s%s", real ? real : path, ending);
    free(real);
    return access(found->p, F_OK) == 0;
}

/*
 * Locks fail in read-only folders and on some cluster file systems, so they are used only where a
 * writer may be at work. Without them, a log's index is kept in memory and not in a -shm file.
 */
static void open_in_place(struct database *db)
{
    struct buf path = {0};
    const bool has_log = database_has_companion(db->path, "-wal", &path),
               is_shared = has_log && database_has_companion(db->path, "-shm", &path);
    open_uri(db, db->path, is_shared ? "" : has_log ? "?vfs=unix-none" : "?immutable=1");
    if (db->handle && has_log && !is_shared) {
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        sqlite3_exec(db->handle, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    }
    buf_free(&path);
}

/* SQLite opens files only by name. It opens this one while empty, so the name can go at once. */
static void open_copy(struct database *db, struct input *in)
{
    struct buf path = {0};
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const int fd = temporary_file(&path);
    open_uri(db, path.p, "");
    unlink(path.p);
    sigprocmask(SIG_SETMASK, &before, NULL);
    buf_free(&path);
    for (struct str bytes; (bytes = input_peek(in, 1)).n; input_skip(in, bytes.n))
        temporary_write(fd, bytes);
    /* A write-ahead log cannot have come along, and SQLite would leave files behind
     * looking for it. */
    lseek(fd, JOURNAL_MODE_OFFSET, SEEK_SET);
    temporary_write(fd, str_of("\1\1"));
    close(fd);
    if (in->damage)
        trace_damaged(in, " at its end", in->damage);
}

struct database database_open(struct input *in)
{
    struct database db = {.path = in->name};
    if (in->is_plain_file)
        open_in_place(&db);
    else
        open_copy(&db, in);
    if (!db.handle)
        die("%s: SQLite cannot open it", db.path);
    /* Reading the schema now makes every later error in a query one of a missing name. */
    db.is_unreadable =
        sqlite3_exec(db.handle, "PRAGMA trusted_schema = OFF; SELECT count(*) FROM sqlite_master",
                     NULL, NULL, NULL) != SQLITE_OK;
    if (db.is_unreadable)
        fail(&db);
    return db;
}

void database_close(struct database *db)
{
    sqlite3_close(db->handle);
}

struct query *query_open(const struct database *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    const bool has_failed = !db->is_unreadable &&
                            sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL) != SQLITE_OK;
    sqlite3_free(sql);
    const struct str error = str_of(has_failed ? sqlite3_errmsg(db->handle) : NULL);
    if (str_starts(error, "no such column: "))
        refuse_schema(db, str_after(error, ": "));
    if (has_failed && !str_starts(error, "no such table"))
        fail(db);
    struct query *q = xzalloc(sizeof *q);
    q->db = db;
    q->statement = statement;
    q->found_id = NONE;
    for (int i = 0; i < sqlite3_column_count(q->statement); i++)
        columns_add(&q->columns, str_of(sqlite3_column_name(q->statement, i)));
    return q;
}

bool query_next(struct query *q)
{
    const int status = q->statement ? sqlite3_step(q->statement) : SQLITE_DONE;
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        fail(q->db);
        sqlite3_finalize(q->statement);
        q->statement = NULL;
    }
    return q->has_row = status == SQLITE_ROW;
}

bool query_find(struct query *q, int64_t id)
{
    if (id == q->found_id || !q->statement)
        return q->has_row;
    q->found_id = id;
    sqlite3_reset(q->statement);
    sqlite3_bind_int64(q->statement, 1, id);
    return query_next(q);
}

void query_close(struct query *q)
{
    sqlite3_finalize(q->statement);
    columns_clear(&q->columns);
    for (size_t i = 0; i < RECENT_TEXTS; i++)
        buf_free(&q->recent[i].text);
    free(q);
}

/* A table of instants has no `end`, and no `start` either. */
static bool is_essential(struct query *q, struct str column)
{
    return str_is(column, "start") || str_starts(column, "start|") ||
           (str_is(column, "end") && columns_find(&q->columns, "start") >= 0);
}

static sqlite3_value *value_of(struct query *q, const char *column)
{
    const int32_t index = q->has_row ? columns_find(&q->columns, column) : -1;
    if (index < 0 && q->has_row && is_essential(q, str_of(column)))
        refuse_schema(q->db, str_before(str_of(column), "|"));
    sqlite3_value *value = index < 0 ? NULL : sqlite3_column_value(q->statement, index);
    return value && sqlite3_value_type(value) != SQLITE_NULL ? value : NULL;
}

int64_t query_int(struct query *q, const char *column)
{
    sqlite3_value *value = value_of(q, column);
    if (value && sqlite3_value_type(value) == SQLITE_FLOAT &&
        fabs(sqlite3_value_double(value)) >= 0x1p64)
        path_damaged(q->db->path, " in a table", "a number is past the limit of 2^64");
    return value ? sqlite3_value_int64(value) : NONE;
}

double query_real(struct query *q, const char *column)
{
    sqlite3_value *value = value_of(q, column);
    return value ? sqlite3_value_double(value) : (double)NAN;
}

struct str query_text(struct query *q, const char *column)
{
    sqlite3_value *value = value_of(q, column);
    const char *text = value ? (const char *)sqlite3_value_text(value) : NULL;
    return text ? (struct str){text, (size_t)sqlite3_value_bytes(value)} : NO_STR;
}

struct str query_find_text(struct query *q, int64_t id, const char *column)
{
    struct recent_text *recent = &q->recent[(uint64_t)id % RECENT_TEXTS];
    if (recent->text.p && recent->id == id)
        return buf_str(&recent->text);
    if (id == NONE || !query_find(q, id))
        return NO_STR;
    const struct str text = query_text(q, column);
    if (text.n && text.n <= LONGEST_RECENT_TEXT) {
        recent->id = id;
        buf_set(&recent->text, text);
    }
    return text;
}
