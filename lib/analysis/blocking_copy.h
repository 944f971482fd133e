/* Whether a call to copy held its thread until the device got to the copy. Such a call is a wait.
 */
#ifndef TRACEWEIR_BLOCKING_COPY_H
#define TRACEWEIR_BLOCKING_COPY_H

#include <stdbool.h>
#include <stdint.h>

/*
 * A blocking copy starts no later than this after its call has returned. Work takes 7 to 20 us to
 * reach an idle stream, so a copy that starts later stood in a queue that the call did not drain.
 */
enum { BLOCKING_COPY_LAG_NS = 30000 };

/* One copy and the call that asked for it. A memset is no copy. */
struct copy_call {
    int64_t call_ts, call_end;
    int64_t copy_ts, copy_end;
    bool is_async;               /* the call's `async`, which flowlink copies to `launch_async` */
    bool is_pageable, is_direct; /* the copy's `pageable` and `direct` */
};

bool is_blocking_copy(struct copy_call c);

#endif
