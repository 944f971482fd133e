/* Which of the keys that the page groups by are on any work, and how to capture the others. */
#ifndef REPORT_HTML_KEYS_PRESENT_H
#define REPORT_HTML_KEYS_PRESENT_H

#include "../view.h"

/* It only collects. Its state lasts until keys_present_free(). */
extern const struct view keys_present_view;

struct keys_present;

/* NULL if some work has the key of this name. */
const struct work_key *keys_present_missing(const struct keys_present *c, const char *name);
void keys_present_free(struct keys_present *c);

#endif
