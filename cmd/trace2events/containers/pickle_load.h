/* Reads a pickle as data. Nothing in it is run, and one that would import or call is refused. */
#ifndef TRACE2EVENTS_PICKLE_LOAD_H
#define TRACE2EVENTS_PICKLE_LOAD_H

#include "pickle.h"

bool pickle_probe(struct str head);
/* If a pickle's first bytes would import or call something, the reason to refuse it; else NULL. */
const char *pickle_refusal(struct str head);
/* Under --salvage, a damaged pickle has the root PICKLE_NONE. */
struct pickle pickle_load(struct input *in);

#endif
