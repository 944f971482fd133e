/* Takes home folders, and with them users' names, out of what is made to be sent to others. */
#ifndef TRACEWEIR_HOMES_H
#define TRACEWEIR_HOMES_H

#include "base/buf.h"

/*
 * Returns `text` itself if it holds no home folder; else, in `scratch`, the text with `~` for each.
 * A home folder is $HOME, or a path up to the name after `home`, `Users` or their like:
 * /home/alice, /nfs/home2/alice, /global/homes/a/alice, C:\Users\alice. The text may be raw,
 * escaped, or whole JSON, which stays valid.
 */
struct str without_homes(struct str text, struct buf *scratch);

#endif
