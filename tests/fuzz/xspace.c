/* The protobuf container and the XSpace reader. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader((struct str){(const char *)data, size}, "xspace");
    return 0;
}
