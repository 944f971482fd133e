/* Writes the work that is kept, and marks where some was cut out, so that it is not taken for idle.
 */
#ifndef EVENTSELECT_CUT_MARKS_H
#define EVENTSELECT_CUT_MARKS_H

#include "stream/stream.h"

struct cut_marks {
    bool cuts_start;    /* what came before a device's first work may be gone */
    struct map windows; /* device -> that of its last work */
    struct map thinned_sources;
    struct buf patch;
};

struct cut_marks cut_marks_new(bool cuts_start);
/* `window` is NONE where the work keeps the one that it has, if any. */
void cut_marks_keep(struct cut_marks *s, struct event *work, int64_t window, bool is_thinned);
void cut_marks_free(struct cut_marks *s);

#endif
