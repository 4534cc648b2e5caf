/*
 * Preloaded into an emulated program, this makes getauxval report the CPU features in
 * INJECTED_HWCAP. QEMU has no model without AES, and none that reports DIT.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>

unsigned long getauxval(unsigned long type)
{
    const char *injected = getenv("INJECTED_HWCAP");
    union {
        void *symbol;
        unsigned long (*call)(unsigned long);
    } real = {.symbol = dlsym(RTLD_NEXT, "getauxval")};

    return type == AT_HWCAP && injected != NULL ? strtoul(injected, NULL, 10) : real.call(type);
}
