/* One launch under Nsight Compute: its metrics, in whatever layout they came, become an event. */
#ifndef TRACE2EVENTS_NCU_LAUNCH_H
#define TRACE2EVENTS_NCU_LAUNCH_H

#include "base/map.h"
#include "source.h"

/* Integers are NONE, and texts empty, where the file does not tell. */
struct ncu_launch {
    int64_t pid, device, context, stream, grid[3], block[3];
    struct buf name, device_name, capability;
    struct map metrics; /* name -> double, in base units */
};

struct ncu_profile {
    const char *path;
    struct ncu_launch launch; /* the one that is being read */
    bool has_launch;
    int64_t launches, timed_launches;
    struct map sources; /* pid -> struct source * */
    struct map devices; /* (pid, device) -> whether its bandwidth was given */
    struct buf extra, key;
};

struct ncu_profile ncu_open(const char *path);
/* Writes the launch that is being read, if any, and starts another. */
struct ncu_launch *ncu_start_launch(struct ncu_profile *p);
/* Whether a value in this unit has no decimals. */
bool ncu_is_whole(struct str unit);
/* `name` is the metric's, its label on the details page, or both. NAN is passed over. */
void ncu_take_metric(struct ncu_profile *p, struct str name, struct str unit, double value);
void ncu_close(struct ncu_profile *p);

#endif
