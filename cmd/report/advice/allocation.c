/* The device stands still while the host allocates and frees its memory, whoever the caller is. */
#include "rule.h"

#include "table/page.h"

static void conclude(void *state, struct findings *f)
{
    struct idle_scopes *scopes = &f->advice->scopes;
    struct tally *by_name = tally_new((struct tally_extra){0});
    int64_t calls = 0, longest = 0;

    (void)state;
    for (int64_t i = 0; i < scopes->all.end; i++) {
        const struct idle_scope scope = idle_scope_at(scopes, i);
        if (!scope.allocates || idle_scope_at(scopes, scope.parent).allocates)
            continue;
        tally_add(by_name, idle_scope_name(scopes, scope.name), scope.idle_ns, NULL);
        calls = add_ns(calls, scope.count);
        longest = max64(longest, scope.max_ns);
    }
    const int64_t total = tally_total(by_name);
    if (finding_matters(f, total) && !findings_lack_work(f)) {
        struct leaders top = leaders_of(f, NULL, by_name);
        buf_text(&f->text, "The device stands still in ");
        buf_counted(&f->text, calls, "call");
        say_name(f, " to allocate or free memory, most in ", buf_str(&top.first));
        buf_printf(&f->text, " (%.0f%%). %s", percent(top.first_ns, total),
                   longest > total / 2
                       ? "Most of it is one call: if that is start-up, cut it with eventselect."
                       : "Allocate outside the loop, or turn on the allocator's cache.");
        cure_by(f, CHANGE_HOST, NULL, buf_str(&top.regex), 0);
        cure_by(f, CHANGE_NO_WAIT, NULL, buf_str(&top.regex), 1);
        finding_add(f, str_of("allocation"), total);
        leaders_free(&top);
    }
    tally_free(by_name);
}

const struct rule allocation_rule = {.conclude = conclude};
