/* All that the timeline could draw, put aside until it is known which stretches matter. */
#ifndef REPORT_HTML_SLICES_H
#define REPORT_HTML_SLICES_H

#include "analysis/causes.h"
#include "base/map.h"
#include "spill/paged.h"
#include "stream/event.h"

enum layer { LAYER_WORK, LAYER_HOST, LAYER_PATH, LAYER_COUNT };

/* Where a stored text starts, or NONE. */
typedef int64_t text_ref;

struct slice {
    int64_t ts, dur;
    int64_t launch_ts;         /* of work: the time by which eventselect takes it */
    int64_t src, place, track; /* a device and a stream, or a process and a thread */
    text_ref name, op;
    uint8_t layer;
    uint8_t sort;     /* a cause, or the sort of a host event */
    bool is_critical; /* for most of its time */
};

struct stretch {
    int64_t from, to;
};

struct slices {
    struct array all;
    int64_t origin; /* the start of the first event of any kind */
    int64_t counts[LAYER_COUNT];
    struct stretch extents[LAYER_COUNT];
    struct paged texts;
    struct map known_texts, thread_names; /* of text_ref; both stop growing at a limit */
    size_t known_bytes;
};

struct slices slices_new(void);
void slices_see(struct slices *s, const struct event *e);
struct slice slices_at(struct slices *s, int64_t index);
/* Sets `raw` to a stored text, and returns it. */
struct str slices_text(struct slices *s, text_ref text, struct buf *raw);
text_ref slices_thread_name(const struct slices *s, const struct slice *on_host);
void slices_free(struct slices *s);

#endif
