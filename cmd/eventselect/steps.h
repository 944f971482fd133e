/* What --step keeps: the work of those steps, and what the host did while it launched that. */
#ifndef TRACEWEIR_EVENTSELECT_STEPS_H
#define TRACEWEIR_EVENTSELECT_STEPS_H

#include "analysis/steps.h"
#include "numbers.h"
#include "stream/stream.h"

struct step_choice {
    struct numbers wanted;
    struct span seen; /* the lowest and highest step of any work */
    struct map sources;
    struct sorter *loose; /* the work that has no step */
    struct step_times times;
    bool has_match;
};

struct step_choice step_choice_new(struct words uses);
void step_choice_see(struct step_choice *c, const struct event *e);
/* Fails, naming the steps that there are, if no work is in one that was asked for. */
void step_choice_settle(struct step_choice *c, const struct stream *in);
/* The index of the run of adjacent steps that holds the event, or NONE. 0 if none was asked for. */
int64_t step_choice_span(const struct step_choice *c, const struct event *e);
/* Before the first work of a run of steps, writes the `step` record that keeps its start. */
void step_choice_keep_border(struct step_choice *c, int64_t src, int64_t index);
/* Whether work in no step lies inside such a run. */
bool step_choice_thins(const struct step_choice *c, int64_t src);
void step_choice_free(struct step_choice *c);

#endif
