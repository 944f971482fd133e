#include "numbers.h"

#include "base/diag.h"
#include "base/number.h"
#include "base/search.h"

static struct span parse_span(const char *flag, const char *use, struct str item)
{
    const struct str first = str_before(item, "-"),
                     last = str_has(item, "-") ? str_after(item, "-") : first;
    const struct span span = {first.n ? parse_int(first) : 0, last.n ? parse_int(last) : INT64_MAX};
    if (span.first < 0 || span.last < span.first || (!first.n && !last.n))
        die_usage("--%s wants numbers and spans such as 0,4-7,100-, not '%s'", flag, use);
    return span;
}

static int by_first(const void *a, const void *b)
{
    return compare64(((const struct span *)a)->first, ((const struct span *)b)->first);
}

struct numbers numbers_parse(const char *flag, struct words uses)
{
    struct numbers given = {0}, joined = {0};
    vec_each (const char *, use, &uses)
        for (struct str rest = str_of(*use), item; str_split(&rest, ',', &item);)
            vec_push(&given, parse_span(flag, *use, item));
    vec_sort(&given, by_first);
    vec_each (const struct span, span, &given) {
        if (joined.n && span->first - 1 <= joined.at[joined.n - 1].last)
            joined.at[joined.n - 1].last = max64(joined.at[joined.n - 1].last, span->last);
        else
            vec_push(&joined, *span);
    }
    free(given.at);
    return joined;
}

int64_t numbers_span(const struct numbers *numbers, int64_t number)
{
    int64_t at;

    SEARCH_FIRST(at, 0, numbers->n, numbers->at[at].last >= number);
    if ((size_t)at < numbers->n && numbers->at[at].first <= number)
        return at;
    return numbers->n ? NONE : 0;
}
