/* What the call stack of an allocation in a memory snapshot says about its holder. */
#ifndef TRACE2EVENTS_SNAPSHOT_FRAMES_H
#define TRACE2EVENTS_SNAPSHOT_FRAMES_H

#include "containers/pickle.h"

/* Stacks share their frames, so each is judged about once. */
enum { FRAMES_REMEMBERED = 8192 };

enum frame_sort {
    FRAME_OF_NO_USE,
    FRAME_OF_USER,
    FRAME_OF_GRADIENT, /* a node of autograd, whose thread has no Python frames */
    FRAME_OF_LIBRARY,
    FRAME_OF_OPERATOR,
    FRAME_SORTS
};

/* Zero, but for `pickle`, is ready for use. */
struct frames {
    struct pickle *pickle;
    struct {
        int64_t frame;
        enum frame_sort sort;
    } judged[FRAMES_REMEMBERED];
    struct buf file, function, text, facts;
};

/* Adds `caller`, `op` and `pass`, as far as the stack tells them. */
void put_holder(struct frames *f, struct buf *extra, int64_t stack);
void frames_free(struct frames *f);

#endif
