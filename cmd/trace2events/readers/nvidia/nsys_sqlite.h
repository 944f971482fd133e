/* What the parts of the reader of Nsight Systems' SQLite export share. */
#ifndef TRACE2EVENTS_NSYS_SQLITE_H
#define TRACE2EVENTS_NSYS_SQLITE_H

#include "containers/database.h"
#include "nsys_session.h"

struct nsys_export {
    struct database db;
    struct query *strings;
    struct nsys_session session;
};

static inline struct str string_by_id(struct nsys_export *x, int64_t id)
{
    return query_find_text(x->strings, id, "value");
}

/* Ends the run if a table has rows but lacks a column that they need. */
void nsys_sqlite_check_columns(const struct database *db);
/* After the work and the calls: a rank is of a process that has had events. */
void nsys_sqlite_read_mpi(struct nsys_export *x);

#endif
