/*
 * The vendors' rules say which calls can wait, and the times show whether one did.
 *
 *     call    [=================]
 *     copy          [======]             ends inside the call: blocking, unless async and direct
 *     copy             [=========]       pageable: the call returns once the last part is staged
 *     copy                       [=]     pageable and not async: the call has drained the stream
 */
#include "analysis/blocking_copy.h"

bool is_blocking_copy(struct copy_call c)
{
    if (c.copy_ts < c.call_ts || (c.is_async && c.is_direct))
        return false;
    if (!c.is_pageable)
        return c.copy_end <= c.call_end;
    /* A small asynchronous copy is staged at once, and its call returns before it is half done. */
    return c.is_async ? c.copy_ts + (c.copy_end - c.copy_ts) / 2 <= c.call_end
                      : c.copy_ts <= c.call_end + BLOCKING_COPY_LAG_NS;
}
