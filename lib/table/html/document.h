/* What is around every page: its title, and the style and scripts that tables need. */
#ifndef TRACEWEIR_DOCUMENT_H
#define TRACEWEIR_DOCUMENT_H

#include "base/buf.h"

/* The title is raw text, and is the page's heading too. The page may load nothing from outside. */
void document_open(struct str title, const char *own_style);
void document_close(const char *own_script);

void section_open(const char *id, const char *title);
void section_close(void);

#endif
