/* What each reader gives to the table in table.c. */
#ifndef TRACE2EVENTS_READERS_H
#define TRACE2EVENTS_READERS_H

#include "reader.h"

bool kineto_probe(struct str head);
void kineto_read(struct input *in);
void chrome_read(struct input *in);

#endif
