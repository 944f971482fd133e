#include "nsys_streams.h"

/* CUPTI's flags. That of a stream which does not block is 2. */
enum { BLOCKING = 1, LEGACY_DEFAULT = 3 };

/* The entry under a context and no stream is for all its streams. */
struct roles {
    bool has_blocking, has_default;
};

static struct roles *roles_of(struct nsys_session *s, int64_t pid, int64_t context, int64_t stream)
{
    return PAGED_MAP_AT(struct roles, &s->streams, IDS(pid, context, stream));
}

void nsys_add_stream(struct nsys_session *s, int64_t pid, int64_t context, int64_t stream,
                     int64_t flag)
{
    if (stream == NONE)
        return;
    *roles_of(s, pid, context, stream) = (struct roles){flag == BLOCKING, flag == LEGACY_DEFAULT};
    struct roles *all = roles_of(s, pid, context, NONE);
    all->has_blocking |= flag == BLOCKING;
    all->has_default |= flag == LEGACY_DEFAULT;
}

static const char *find_role(struct nsys_session *s, int64_t pid, int64_t context, int64_t stream)
{
    const struct roles all = *roles_of(s, pid, context, NONE);
    if (stream == NONE || !all.has_blocking || !all.has_default)
        return NULL;
    const struct roles own = *roles_of(s, pid, context, stream);
    return own.has_default ? "default" : own.has_blocking ? "blocking" : NULL;
}

const char *nsys_stream_role(struct nsys_session *s, int64_t pid, const struct nsys_place *at)
{
    struct nsys_known_role *last = &s->last_role;
    if (last->pid != pid || last->context != at->context || last->stream != at->stream)
        *last = (struct nsys_known_role){pid, at->context, at->stream,
                                         find_role(s, pid, at->context, at->stream)};
    return last->role;
}
