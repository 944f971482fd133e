#include "noise.h"

static void close_group(struct scatter *s, struct whole_steps *steps)
{
    if (s->has_any) {
        const int64_t size = *ARRAY_GET(int64_t, &steps->group_sizes, s->group);
        s->deviations += fmax(0, s->squares - s->sum * s->sum / (double)size);
    }
    s->sum = s->squares = 0;
}

void scatter_add(struct scatter *s, struct whole_steps *steps, int64_t index, int64_t ns)
{
    const int64_t group = whole_step_at(steps, index).group;
    if (group != s->group)
        close_group(s, steps);
    s->group = group;
    s->sum += (double)ns;
    s->squares += (double)ns * (double)ns;
    s->has_any = true;
}

struct error scatter_error(struct scatter *s, struct whole_steps *steps, double units)
{
    const double count = (double)steps->steps.end, spare = count - (double)steps->group_sizes.end;
    const double degrees = ratio(spare, (double)steps->sources);
    close_group(s, steps);
    if (!s->has_any || !(degrees >= 1))
        return (struct error){NAN, NAN};
    const double of_mean = sqrt(s->deviations / spare / steps_per_source(steps));
    return (struct error){of_mean * count / units, degrees};
}

struct error step_time_error(struct whole_steps *steps)
{
    struct scatter walls = {0};
    for (int64_t i = 0; i < steps->steps.end; i++) {
        const struct whole_step step = whole_step_at(steps, i);
        scatter_add(&walls, steps, i, step.last_ts - step.first_ts);
    }
    return scatter_error(&walls, steps, (double)steps->steps.end);
}

/* Within 2% of the value of Student's t that 95% of samples stay below, on either side. */
static double students_t(double degrees)
{
    return 1.96 + 2.4 / degrees + 3 / pow(degrees, 2) + 5.3 / pow(degrees, 4);
}

int64_t noise_between(struct error a, struct error b)
{
    const double of_a = a.ns * a.ns, of_b = b.ns * b.ns, variance = of_a + of_b;
    if (variance == 0)
        return 0;
    const double degrees =
        variance * variance / (of_a * of_a / a.degrees + of_b * of_b / b.degrees);
    return rounded(students_t(degrees) * sqrt(variance));
}
