/* What the events of an XLA profile mean, whether they came from an XSpace or from its JSON. */
#ifndef TRACE2EVENTS_XLA_H
#define TRACE2EVENTS_XLA_H

#include "held_event.h"
#include "reader.h"
#include "xla_tasks.h"
#include "xla_threads.h"
#include "xla_tpu.h"

struct xla {
    struct source *source;
    struct sorter *samples;
    struct xla_steps steps;
    struct tpu tpu;
    struct xla_threads threads;
    struct xla_tasks tasks;
    struct held_events grouped; /* work that waits for the number of its group */
    struct buf extra, name;
};

struct xla xla_open(struct source *source);
struct plane xla_plane_named(struct str name);
void xla_take(struct xla *x, const struct xla_event *from);
/* Writes what had to wait for the whole profile. The source stays open. */
void xla_finish(struct xla *x);

#endif
