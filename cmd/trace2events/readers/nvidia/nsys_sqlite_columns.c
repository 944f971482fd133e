/* Without the columns that say what happened, an export would read as a run of nameless events. */
#include "nsys_sqlite.h"

/* Columns are between spaces, and "a|b" takes either. The database itself insists on times. */
static const struct {
    const char *table, *columns;
} needs[] = {
    {"StringIds", "id value"},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", "globalTid nameId"},
    {"NVTX_EVENTS", "eventType text|textId"},
    {"GPU_METRICS", "timestamp|rawTimestamp typeId metricId value"},
    {"TARGET_INFO_GPU_METRICS", "typeId metricId metricName"},
    {"MPI_P2P_EVENTS", "globalTid textId"},
    {"MPI_COLLECTIVES_EVENTS", "globalTid textId"},
    {"MPI_START_WAIT_EVENTS", "globalTid textId requestHandle"},
};

static bool has_row(struct query *q)
{
    const bool found = query_next(q);
    query_close(q);
    return found;
}

static bool has_any(const struct database *db, const char *table, struct str columns)
{
    for (struct str column; str_split(&columns, '|', &column);)
        if (has_row(query_open(db, "SELECT 1 FROM pragma_table_info('%s') WHERE name LIKE '%.*s'",
                               table, SHOW(column))))
            return true;
    return false;
}

void nsys_sqlite_check_columns(const struct database *db)
{
    if (has_row(query_open(db, "SELECT 1 FROM StringTable")))
        die("%s: this is an nvprof database; convert it with: nvprof -i FILE --csv "
            "--print-gpu-trace",
            db->path);
    /* A kernel's time counts without its name. */
    if (!has_any(db, "CUPTI_ACTIVITY_KIND_KERNEL", str_of("demangledName|shortName")) &&
        has_row(query_open(db, "SELECT 1 FROM CUPTI_ACTIVITY_KIND_KERNEL")))
        warning("%s: the table of kernels has no column demangledName or shortName, so they have "
                "no names; give the .nsys-rep in its place",
                db->path);
    for (size_t i = 0; i < COUNT(needs); i++)
        for (struct str rest = str_of(needs[i].columns), one; str_split(&rest, ' ', &one);)
            if (!has_any(db, needs[i].table, one) &&
                has_row(query_open(db, "SELECT 1 FROM %s", needs[i].table)))
                die("%s: the table %s has no column %.*s, so this schema is not known; give the "
                    ".nsys-rep in its place, or export that again with nsys 2022.2 to 2026.2",
                    db->path, needs[i].table, SHOW(one));
}
