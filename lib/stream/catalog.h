/* The `source` and `device` records seen so far, each brought up to date by the later ones. */
#ifndef TRACEWEIR_CATALOG_H
#define TRACEWEIR_CATALOG_H

#include "base/map.h"
#include "stream/event.h"

struct catalog {
    struct map records;
};

void catalog_update(struct catalog *c, const struct event *record);
/* These give a record with no fields where the stream had none. */
const struct event *catalog_source(const struct catalog *c, int64_t src);
const struct event *catalog_device(const struct catalog *c, int64_t src, int64_t device);
/* The records in the order of their arrival; NULL after the last. */
const struct event *catalog_at(const struct catalog *c, size_t index);
/* Whether some record has this field, and it is true. */
bool catalog_has_flag(const struct catalog *c, const char *key);
void catalog_free(struct catalog *c);

/* Whether the event's `id` gives its place in the program: replayed rows repeat their host times.
 */
bool goes_by_row(const struct catalog *c, const struct event *e);

/* Where an event stands in its program: its row, or else its launch's time, or else its own. */
int64_t place_in_program(const struct catalog *c, const struct event *e);
/* A device as people know it: "rank 3 dev 0", or with fewer words where they suffice. */
void buf_device_label(struct buf *b, const struct catalog *c, int64_t src, int64_t device);

#endif
