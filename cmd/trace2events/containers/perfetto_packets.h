/* The packets of a Perfetto protobuf, one at a time. The numbers are from trace_packet.proto. */
#ifndef TRACE2EVENTS_PERFETTO_PACKETS_H
#define TRACE2EVENTS_PERFETTO_PACKETS_H

#include "protobuf.h"

/* A message that the packet lacks has no `memory`. */
struct packet {
    int64_t sequence;
    uint64_t time, clock; /* `clock` is 0 for the sequence's default */
    bool has_time;
    bool clears_state, needs_state; /* the sequence's names and defaults */
    bool holds_other_data;          /* events other than track events, such as the scheduler's */
    struct message event, names, track, defaults, clocks, statistics, deflated, zstd;
};

typedef void packet_taker(void *context, const struct packet *packet);

bool perfetto_probe(struct str head);
/* The time of the first track event in a file's first bytes, on its own clock; or NONE. */
int64_t perfetto_first_time(struct str head);
void packets_read(struct protobuf *pb, packet_taker *take, void *context);

#endif
