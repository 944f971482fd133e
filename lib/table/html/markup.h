/* Writes raw text so that it stays text, in the page and in the JSON that its scripts read. */
#ifndef TRACEWEIR_MARKUP_H
#define TRACEWEIR_MARKUP_H

#include "base/buf.h"

/* For an element or a quoted attribute. */
void html_text(struct buf *out, struct str raw);
/* For a sentence, in which a long name may break after its punctuation. */
void html_prose(struct buf *out, struct str raw);
/* For a command to paste. One that is too long for a page is left out, since a part would not run.
 */
void html_command(struct buf *out, struct str raw);
/* Prints a paragraph of that class. */
void html_paragraph(const char *class, struct str raw);

/* Prints a figure, which the script of that name draws from the members of one JSON object. */
struct buf *figure_start(const char *chart);
void figure_end(void);

/* Each of these puts a comma first where one is due. */
void json_key(struct buf *out, const char *key);
void json_open(struct buf *out, char bracket);
void json_int(struct buf *out, int64_t value);
void json_real(struct buf *out, double value);
void json_text(struct buf *out, struct str raw);
/* Cut to what a tooltip holds. */
void json_name(struct buf *out, struct str raw, bool is_symbol);

#endif
