#include "damage.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/diag.h"
#include "base/number.h"
#include "settings.h"

static uint64_t salvaged;

void path_damaged(const char *path, const char *place, const char *what)
{
    if (!settings.salvage)
        die("%s:%s: %s; --salvage keeps the events that are whole", path, place, what);
    warning_counted("%s:%s: %s; the whole events were kept, and the stream is marked partial", path,
                    place, what);
    salvaged++;
}

void trace_damaged(const struct input *in, const char *place, const char *what)
{
    path_damaged(in->name, place, what);
}

void trace_unreadable(const struct input *in, uint64_t offset, const char *what)
{
    if (!settings.salvage)
        die("%s: offset %" PRIu64 ": %s; --salvage goes on without it", in->name, offset, what);
    warning_counted("%s: offset %" PRIu64 ": %s; it was left out, and the stream is marked partial",
                    in->name, offset, what);
    salvaged++;
}

bool is_past_any_clock(struct str number, int32_t scale)
{
    return fabs(parse_real(number)) * pow(10, scale) >= 0x1p64;
}

void trace_damaged_at(const struct input *in, uint64_t offset, const char *what)
{
    char place[40];
    snprintf(place, sizeof place, " offset %" PRIu64, offset);
    trace_damaged(in, place, what);
}

uint64_t damage_count(void)
{
    return salvaged;
}
