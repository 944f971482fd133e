/* Fences in the order of their starts, searched by what they cover and by their ends together. */
#ifndef FLOWLINK_FENCE_INDEX_H
#define FLOWLINK_FENCE_INDEX_H

#include "base/number.h"
#include "spill/paged.h"

struct fence {
    int64_t ts, end;        /* `ts` is NONE for no fence */
    int64_t launched_by;    /* it waits for no work that was launched later */
    bool is_for_other_work; /* it has the id of one launch */
};

#define NO_FENCE ((struct fence){.ts = NONE})

enum { FENCE_LEVELS = 5 };

/* Zero is empty. */
struct fence_index {
    struct array fences;
    /* The latest end in each block of fences but the first, for ever larger blocks. */
    VEC(int64_t) latest_ends[FENCE_LEVELS];
};

void fence_index_add(struct fence_index *x, struct fence fence);
/* The first fence that covers a launch at `launch_ts` and lasts until `end`. */
struct fence fence_index_find(struct fence_index *x, int64_t launch_ts, int64_t end);
/* No later search will be for an `end` before this. */
void fence_index_forget(struct fence_index *x, int64_t before);
void fence_index_free(struct fence_index *x);

#endif
