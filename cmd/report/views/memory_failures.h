/* The requests for memory that failed, by device. */
#ifndef REPORT_MEMORY_FAILURES_H
#define REPORT_MEMORY_FAILURES_H

#include "stream/catalog.h"
#include "table/table.h"

/* The figures are of the last one, since a program may catch the earlier ones and go on. */
struct memory_failure {
    int64_t src, device, count;
    int64_t ts, bytes, in_use, reserved;
    char *holder; /* escaped; NULL where the trace does not tell */
};

struct memory_failures {
    struct map by_device;
};

struct memory_failures memory_failures_new(void);
/* Takes any event. */
void memory_failures_see(struct memory_failures *f, const struct event *e);
/* NULL for a device that had none. */
const struct memory_failure *memory_failure_of(const struct memory_failures *f, int64_t src,
                                               int64_t device);
/* Says that the run went out of memory, if it did. */
void memory_failures_note(const struct memory_failures *f, const struct catalog *catalog,
                          struct table *t);
void memory_failures_free(struct memory_failures *f);

/* Sets `b` to what buf_device_label() gives, with "host" for the device NONE. */
void buf_memory_label(struct buf *b, const struct catalog *catalog, int64_t src, int64_t device);

#endif
