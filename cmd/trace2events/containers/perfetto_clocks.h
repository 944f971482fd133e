/*
 * A packet's time is on any of several clocks, and snapshots give their readings at one moment.
 * A sequence may also have clocks of its own, which count in steps from the packet before.
 */
#ifndef TRACE2EVENTS_PERFETTO_CLOCKS_H
#define TRACE2EVENTS_PERFETTO_CLOCKS_H

#include "protobuf.h"
#include "spill/id_queue.h"

struct perfetto_clocks {
    struct id_queue known;
};

struct perfetto_clocks clocks_new(void);
void clocks_take_snapshot(struct perfetto_clocks *c, struct protobuf *pb, int64_t sequence,
                          struct message snapshot);
/*
 * Nanoseconds since boot; a clock that no snapshot has named is taken as it is. Every packet that
 * has a time must come through here, since the next may count from it.
 */
int64_t clocks_convert(struct perfetto_clocks *c, int64_t sequence, uint64_t clock, uint64_t time);
void clocks_free(struct perfetto_clocks *c);

#endif
