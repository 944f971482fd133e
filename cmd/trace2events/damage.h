/* Input that ends early or breaks: fatal, unless --salvage makes it a warning. */
#ifndef TRACE2EVENTS_DAMAGE_H
#define TRACE2EVENTS_DAMAGE_H

#include "io/input.h"

/* Each names the place, as a line number or in words. */
void path_damaged(const char *path, const char *place, const char *what);
void trace_damaged(const struct input *in, const char *place, const char *what);
void trace_damaged_at(const struct input *in, uint64_t offset, const char *what);
/* For a format in which damage leaves no event to keep. */
void trace_unreadable(const struct input *in, uint64_t offset, const char *what);
/* Whether a number in 10^scale nanoseconds is past what any clock holds, and so is damage. */
bool is_past_any_clock(struct str number, int32_t scale);
#define PAST_ANY_CLOCK "this time is past the limit of 2^64 ns"
/* How often that was salvaged so far. */
uint64_t damage_count(void);

#endif
