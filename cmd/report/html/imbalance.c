#include "imbalance.h"

enum { MOST_BARS = 128 };

static void print_bar(const struct report *r, const struct device_usage *device, double mean,
                      double most)
{
    const double own = (double)device->class_ns[CLASS_COMPUTE];
    buf_text(output(), "<span>");
    buf_device_label(output(), r->catalog, device->src, device->device);
    buf_printf(output(),
               "</span><span class=bar><i class=c0 style=\"width:%.1f%%\"></i><u "
               "style=\"left:%.1f%%\"></u></span><b>%+.1f%%</b>\n",
               100 * own / most, 100 * mean / most, 100 * (own / mean - 1));
}

struct by_compute {
    int64_t less_compute, device;
};

static void print_bars(const struct report *r, double mean, double most)
{
    struct sorter *order = sorter_new();
    const struct item *item;
    vec_each (const struct device_usage, d, &r->overview.devices)
        sorter_add(order, KEY(-d->class_ns[CLASS_COMPUTE], d - r->overview.devices.at, 0), NO_STR,
                   NO_STR);
    for (size_t i = 0; i < MOST_BARS && (item = sorter_next(order)); i++)
        print_bar(r, &r->overview.devices.at[KEY_AS(struct by_compute, item->key).device], mean,
                  most);
    sorter_free(order);
}

void imbalance_print(const struct report *r)
{
    double sum = 0, most = 0;
    vec_each (const struct device_usage, device, &r->overview.devices) {
        sum += (double)device->class_ns[CLASS_COMPUTE];
        most = fmax(most, (double)device->class_ns[CLASS_COMPUTE]);
    }
    if (r->overview.devices.n < 2 || most <= 0)
        return;
    const double mean = sum / (double)r->overview.devices.n;
    buf_printf(output(),
               "<h3 id=\"imbalance\">Imbalance</h3><p class=note>Compute time of each device, "
               "against the mean. The busiest is %.1f%% "
               "above it.</p><div class=\"ranking\">\n",
               100 * (most / mean - 1));
    print_bars(r, mean, most);
    buf_text(output(), "</div>\n");
}
