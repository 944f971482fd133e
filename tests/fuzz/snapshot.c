/* The pickle container and the reader of memory snapshots. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader((struct str){(const char *)data, size}, "snapshot");
    return 0;
}
