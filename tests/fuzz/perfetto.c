/* Perfetto's protobuf, and AMD's slices in it. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader((struct str){(const char *)data, size}, "perfetto");
    return 0;
}
