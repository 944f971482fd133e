/* Tries each anchor on the sequence, and picks the loop whose iterations are most likely steps. */
#ifndef FINDSTEPS_LOOP_H
#define FINDSTEPS_LOOP_H

#include "iterations.h"

/* `about` is the number of iterations that the user expects, or NONE. */
struct loop loop_find(struct sequence *s, struct multiset_diff *d, int64_t about);
/* From its first iteration to its last, and outward for as long as the names go on repeating. */
struct stretch loop_extent(struct sequence *s, const struct loop *loop);
/* How many names keep `part` and `rest` from holding a whole number of the loop's iterations. */
int64_t loop_misfit(struct sequence *s, struct multiset_diff *d, const struct loop *loop,
                    struct stretch part, struct stretch rest);
/* Whether the device trains, and an iteration lacks one of its passes. */
bool loop_lacks_a_pass(struct sequence *s, const struct loop *loop);

#endif
