/* What PyTorch's operators and Python frames say about the work that they launch. */
#ifndef TRACE2EVENTS_TORCH_SCOPES_H
#define TRACE2EVENTS_TORCH_SCOPES_H

#include "stream/event.h"
#include "stream/json.h"

/* Returns a backward operator's `Fwd thread id`, and 0 for any other. */
int64_t put_operator_facts(struct buf *extra, struct escaped name, const struct json *args);
void put_frame_facts(struct buf *extra, struct escaped name);

#endif
