/* A rule looks for one kind of waste. It says nothing unless it has evidence and a next step. */
#ifndef TRACEWEIR_RULE_H
#define TRACEWEIR_RULE_H

#include "../view.h"
#include "advice.h"
#include "spill/tally.h"

struct findings {
    const struct report *report;
    struct advice *advice;
    int64_t devices; /* that sums over events are spread across: 1 for a folded stream */
    int64_t span_ns;

    /* A rule writes its finding and its changes here, then calls finding_add(). */
    struct buf text;
    struct finding next;
};

struct rule {
    void *(*start)(void);
    void (*see)(void *state, const struct event *e);
    /* Adds its findings, and frees the state. */
    void (*conclude)(void *state, struct findings *f);
};

extern const struct rule loader_rule, allocation_rule, idle_rule, blocking_rule, copies_rule,
    exposed_comm_rule, straggler_rule, fallback_rule, hints_rule, pageable_rule, far_from_roof_rule,
    imbalance_rule, efficiency_rule;

/* A selection or the capture has left work out, so gaps and sequences are not the program's. */
bool findings_lack_work(const struct findings *f);
/* Whether a sum over all devices comes to 1 % of their span. */
bool finding_matters(const struct findings *f, int64_t summed_ns);
/* The time for which the host kept the devices idle, summed over them. */
int64_t findings_host_idle(const struct findings *f);
/* `summed_ns` is the most that it could save, which counts only if it cannot be replayed. */
void finding_add(struct findings *f, struct str rule, int64_t summed_ns);
/* Whether an earlier rule has made such a finding. */
bool findings_have(const struct findings *f, const char *rule);
void finding_drop_changes(struct finding *f);

/* These append to the text. */
void say_time(struct findings *f, const char *before, int64_t ns);
void say_name(struct findings *f, const char *before, struct str raw);
/* Keeps what tells it from the others. */
void say_name_among(struct findings *f, const char *before, struct str raw,
                    const struct str *others, size_t count);

/* cure.c: gives the finding a change. `key` and `regex` count only where its sort takes them. */
void cure_by(struct findings *f, size_t sort, const char *key, struct str regex, double factor);
/* The same for one literal value of the key, or one scope's name if there is no key. */
void cure_by_name(struct findings *f, size_t sort, const char *key, struct str raw, double factor);
/* Adds such a value to an expression, as one more alternative. */
void regex_add_name(struct findings *f, struct buf *regex, const char *key, struct str raw);

/* The few names that have nearly all of a tally's time. */
struct leaders {
    struct buf first, regex;
    int64_t first_ns, count;
};

/* Reads the tally. Its names are the key's values, or those of scopes. */
struct leaders leaders_of(struct findings *f, const char *key, struct tally *by_name);
void leaders_free(struct leaders *l);

#endif
