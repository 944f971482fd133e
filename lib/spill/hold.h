/*
 * Holding: a filter's output, in the order of its input, where a line may need what a later one
 * tells. Such a line is added with a line id. It and all after it wait here until it is settled.
 *
 *     read      kernel A      op B      kernel C      fence F
 *     A         add, wait ----------------------------patch, done
 *     B                       pass      (stays behind A)
 *     C                                 add, patch    (settled, but behind A)
 *     written                                         A with its patch, B, C with its patch, F
 *
 * The lines lie end to end in pages that can spill, and are never changed there. Patches are filed
 * apart (patches.h), and are spliced in as a line is written. Only a patch that replaces or removes
 * a field makes it necessary to parse the line again.
 */
#ifndef TRACEWEIR_HOLD_H
#define TRACEWEIR_HOLD_H

#include "spill/patches.h"

/* Zero is ready for use. */
struct hold {
    struct paged lines;
    uint64_t written;
    uint64_t paced;    /* the size of `lines` when some were last released */
    struct array held; /* by line id */
    struct patches patches;
    struct paged inserted_lines;
    struct event event;
    struct buf line;
};

/* Returns the line's line id. */
int64_t hold_add(struct hold *h, const struct event *e);
/* For a line that will not change. */
void hold_pass(struct hold *h, const struct event *e);
/* The same for one of the tool's own making, with its newline. */
void hold_append(struct hold *h, struct str line, bool is_event);

/* A line is settled once every hold_wait() for it has had its hold_done(). */
void hold_wait(struct hold *h, int64_t line_id);
void hold_done(struct hold *h, int64_t line_id);
void hold_patch(struct hold *h, int64_t line_id, struct str members);
/*
 * The same, and far cheaper to write, for members that are not null and that neither the line nor
 * another of its patches has. One hold_patch() on the line takes that gain away.
 */
void hold_extend(struct hold *h, int64_t line_id, struct str members);
/* Puts one new event, with its newline, right after the line. */
void hold_follow(struct hold *h, int64_t line_id, struct str line);

/* Writes the lines before the first that is not settled. Their line ids expire. */
void hold_release(struct hold *h);
/*
 * The same, but little more than was added since the last time. A long wait frees more lines than
 * a pipe holds, and in one burst they would make this tool and the next take turns.
 */
void hold_release_some(struct hold *h);
/* Writes all the rest, and leaves an empty hold. */
void hold_finish(struct hold *h);

#endif
