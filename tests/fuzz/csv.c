/* The CSV container, its dialects and its readers. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader((struct str){(const char *)data, size}, "tenstorrent|rocprof-csv|nsys-csv");
    return 0;
}
