/* The one way to change a line that is held: patches are filed by its line id, in any order. */
#ifndef TRACEWEIR_PATCHES_H
#define TRACEWEIR_PATCHES_H

#include "spill/paged.h"
#include "stream/event.h"

/* Zero is ready for use. */
struct patches {
    struct array lists;
    struct paged texts;
    VEC(uint64_t) chain;
    struct buf gathered;
};

/* Line ids count up from 0. */
int64_t patches_new_line(struct patches *p);
/* Members, as event_patch() takes them. Of two patches to one field, the later wins. */
void patches_add(struct patches *p, int64_t line_id, struct str members);
/* All of a line's patches in one. Valid until the next call. */
struct str patches_of(struct patches *p, int64_t line_id);
void patches_forget_oldest(struct patches *p);
void patches_free(struct patches *p);

#endif
