/* What the timeline and the tables of Huawei's Ascend profilers have in common. */
#ifndef TRACE2EVENTS_ASCEND_H
#define TRACE2EVENTS_ASCEND_H

#include "reader.h"

/* The stream or id that stands for none. */
#define ASCEND_NO_ID INT64_C(4294967295)

/* A task of the device, with its kind and class: a kernel, a copy, or KIND_OTHER for no work. */
struct event ascend_task(const char *path, struct escaped name, struct escaped type);
/* Adds the operation and the group, which a name such as hcom_allReduce__445_0_1 holds. */
void put_collective_name(struct buf *extra, struct escaped name);
/* Before 2024, times counted from the start of the machine. */
void ascend_settle_clock(struct source *source);

/* Reads the slices of one table or timeline as one source. */
typedef void ascend_reader(struct trace *const *slices, size_t count);
/* Reads the fullest of a run's files, and names the others. */
void ascend_read_fullest(struct trace *files, size_t count, ascend_reader *read);

#endif
