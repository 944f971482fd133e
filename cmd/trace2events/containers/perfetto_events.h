/* The first stage of reading a Perfetto protobuf: from packets to sorted events, and tracks. */
#ifndef TRACE2EVENTS_PERFETTO_EVENTS_H
#define TRACE2EVENTS_PERFETTO_EVENTS_H

#include "perfetto_clocks.h"
#include "spill/sorter.h"

enum track_event_type { TRACK_BEGIN = 1, TRACK_END, TRACK_INSTANT, TRACK_COUNTER };

/*
 * The slices of a track should nest, but AMD's tools also put overlapping kernels on one. Their
 * begins state their ends, and each such slice gets a lane to itself. All others are in lane 0.
 */
struct track_event_order {
    int64_t track, lane, ts;
};

/* Its text is the name, the category and the annotations, all escaped. */
struct track_event {
    enum track_event_type type;
    int64_t flow;
    double value;
    size_t name_length, category_length;
};

struct stored_text {
    uint64_t offset;
    size_t length;
};

struct track_descriptor {
    struct id_queue_head head;
    int64_t parent, pid, tid; /* 0, NONE and NONE where it has none */
    struct stored_text name;
    bool is_process, is_incremental;
    double unit; /* of a counter's values */
};

struct track_events {
    struct sorter *sorted;
    struct id_queue tracks; /* by uuid */
    struct paged texts;
    int64_t last_process; /* the uuid of a process's track */
    bool has_several_processes, has_overflowed;
};

struct track_events track_events_read(struct input *in);
/* A track that was never described is an empty descriptor. */
struct track_descriptor track_events_track(struct track_events *t, int64_t uuid);
void track_events_free(struct track_events *t);

#endif
