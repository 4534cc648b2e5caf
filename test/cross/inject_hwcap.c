/*
 * Preloaded into an emulated program, this makes getauxval report the CPU features in
 * INJECTED_HWCAP and INJECTED_HWCAP2. QEMU has no model without AES that can run these programs,
 * and none that reports DIT.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>

unsigned long getauxval(unsigned long type)
{
    const char *injected = type == AT_HWCAP    ? getenv("INJECTED_HWCAP")
                           : type == AT_HWCAP2 ? getenv("INJECTED_HWCAP2")
                                               : NULL;
    union {
        void *symbol;
        unsigned long (*call)(unsigned long);
    } real = {.symbol = dlsym(RTLD_NEXT, "getauxval")};

    return injected != NULL ? strtoul(injected, NULL, 10) : real.call(type);
}
