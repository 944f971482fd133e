/* An SQLite database, read-only, in which any table and most columns may be absent. */
#ifndef TRACE2EVENTS_DATABASE_H
#define TRACE2EVENTS_DATABASE_H

#include "columns.h"
#include "reader.h"

struct database {
    const char *path;
    struct sqlite3 *handle;
    bool is_unreadable; /* under --salvage: it then seems to have no tables */
};

bool database_probe(struct str head);
/* Whether the file that `path` leads to has one with this ending beside it, which is `found`. */
bool database_has_companion(const char *path, const char *ending, struct buf *found);
/* A pipe or a gzipped file is first copied to $TMPDIR. */
struct database database_open(struct input *in);
void database_close(struct database *db);

/*
 * A query that names an absent table has no rows. One that names an absent column shows an unknown
 * schema, which is refused. Any other failure is damage.
 */
struct query *query_open(const struct database *db, const char *format, ...) PRINTF_LIKE(2, 3);
bool query_next(struct query *q);
/* Runs a query with one parameter again, and moves to its first row. */
bool query_find(struct query *q, int64_t id);
void query_close(struct query *q);

/*
 * Of the current row, by name as for columns_find(). NULL, no row or no such column is NONE, NAN or
 * NO_STR; but a row that lacks the column `start`, or has it and lacks `end`, is refused.
 */
int64_t query_int(struct query *q, const char *column);
double query_real(struct query *q, const char *column);
struct str query_text(struct query *q, const char *column);
/* query_find() and query_text(), always of the same column, sparing SQLite the ids that recur. */
struct str query_find_text(struct query *q, int64_t id, const char *column);

#endif
