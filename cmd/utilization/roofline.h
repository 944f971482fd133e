/*
 * One roofline for every vendor. Each piece of work has a slot, to which models offer FLOPs and
 * bytes. When no model waits any longer, the best are set against a peak, and the line is let go.
 */
#ifndef UTILIZATION_ROOFLINE_H
#define UTILIZATION_ROOFLINE_H

#include "roofline_result.h"
#include "spill/hold.h"
#include "stream/stream.h"

struct estimate {
    double flops, bytes; /* NAN: unknown */
    enum evidence from;
    enum precision precision;
    bool may_skip_flops; /* its algorithm does fewer than are counted */
};

/* Set `hold` and `peaks`; the rest starts as zero. */
struct roofline {
    struct hold *hold;
    struct peaks peaks;
    struct array slots;
    struct map peak_texts;
    struct buf figures;
    struct buf patch; /* for the models' own use, within one call */
};

static inline struct estimate estimate_from(enum evidence from)
{
    return (struct estimate){NAN, NAN, from, ANY_PRECISION, false};
}

/* Returns a new slot, with one wait, and with the figures that the event already carries. */
int64_t roofline_open(struct roofline *r, const struct event *e, int64_t line_id);
void roofline_wait(struct roofline *r, int64_t slot);
void roofline_done(struct roofline *r, int64_t slot);

void roofline_offer(struct roofline *r, int64_t slot, struct estimate estimate);
/* For a model that knows the peak better than the device's record, and warns if it has none. */
void roofline_set_peak(struct roofline *r, int64_t slot, struct peak peak, struct str from);
/* Where rates are to be taken over another time than `dur`. NONE gives no rate. */
void roofline_set_time(struct roofline *r, int64_t slot, int64_t ns);
/* Sets fields of the model's own. */
void roofline_patch(struct roofline *r, int64_t slot, struct str members);
/* The same, as hold_extend() does it: for a field that the line lacks, and that only one model sets
 * so. */
void roofline_extend(struct roofline *r, int64_t slot, struct str members);
/* Adds a record, given without its closing brace, after all the lines so far. */
void roofline_append(struct roofline *r, struct buf *line);
void roofline_free(struct roofline *r);

/* Of the best offers so far. */
struct shares roofline_shares(struct roofline *r, int64_t slot);

#endif
