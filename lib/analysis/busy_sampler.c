#include "analysis/busy_sampler.h"

void busy_sampler_add(struct busy_sampler *m, const struct usage_step *step)
{
    while (m->current.n <= map_index(step->device))
        vec_push(&m->current, (struct busy_sampler_reading){0});
    struct busy_sampler_reading *r = &m->current.at[map_index(step->device)];
    if (!r->device)
        *r = (struct busy_sampler_reading){.device = step->device,
                                           .ts = step->ts - (step->ts - m->start) % m->interval,
                                           .dur = m->interval};
    for (;;) {
        const int64_t busy =
            max64(0, min64(step->busy_to, r->ts + r->dur) - max64(step->busy_from, r->ts));
        r->busy_ns += busy;
        r->class_ns[step->class] += busy;
        if (step->busy_to <= r->ts + r->dur)
            return;
        m->report(m->context, r);
        *r =
            (struct busy_sampler_reading){.device = r->device, .ts = r->ts + r->dur, .dur = r->dur};
    }
}

void busy_sampler_finish(struct busy_sampler *m)
{
    vec_each (const struct busy_sampler_reading, r, &m->current)
        if (r->device)
            m->report(m->context, r);
    free(m->current.at);
}
