/* What is around a report's page: the name of the run, and the charts' style and scripts. */
#ifndef REPORT_HTML_SHELL_H
#define REPORT_HTML_SHELL_H

#include "../view.h"

void shell_open(const struct report *r);
void shell_close(void);

#endif
