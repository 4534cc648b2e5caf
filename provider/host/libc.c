/*
 * All the C library that the module has. Compilers call the first four of their own accord.
 * Accesses are volatile, or the compiler would turn each loop into a call to the function itself.
 */
#include "block.h"
#include "system.h"

/* `used` keeps link-time optimisation from dropping a function before it has made the calls. */
#define STAND_IN __attribute__((used))

enum { WORD_BYTES = sizeof(uint64_t) };

static void *move(void *to, const void *from, size_t bytes)
{
    volatile uint8_t *target = to;
    const volatile uint8_t *source = from;
    size_t i = 0;

    if ((uintptr_t)to - (uintptr_t)from < bytes) { /* going forwards would overwrite the source */
        while (bytes-- > 0)
            target[bytes] = source[bytes];
        return to;
    }
    for (; i + WORD_BYTES <= bytes; i += WORD_BYTES)
        *(volatile unaligned_u64 *)(target + i) = *(const volatile unaligned_u64 *)(source + i);
    for (; i < bytes; i++)
        target[i] = source[i];
    return to;
}

STAND_IN void *memcpy(void *to, const void *from, size_t bytes)
{
    return move(to, from, bytes);
}

STAND_IN void *memmove(void *to, const void *from, size_t bytes)
{
    return move(to, from, bytes);
}

STAND_IN void *memset(void *to, int value, size_t bytes)
{
    volatile uint8_t *target = to;
    size_t i = 0;

    for (; i + WORD_BYTES <= bytes; i += WORD_BYTES)
        *(volatile unaligned_u64 *)(target + i) = (uint8_t)value * UINT64_C(0x0101010101010101);
    for (; i < bytes; i++)
        target[i] = (uint8_t)value;
    return to;
}

STAND_IN int memcmp(const void *left, const void *right, size_t bytes)
{
    const volatile uint8_t *a = left, *b = right;

    for (size_t i = 0; i < bytes; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

STAND_IN size_t strnlen(const char *text, size_t limit)
{
    size_t length = 0;

    while (length < limit && ((const volatile char *)text)[length] != '\0')
        length++;
    return length;
}

STAND_IN size_t strlen(const char *text)
{
    size_t length = 0;

    while (((const volatile char *)text)[length] != '\0')
        length++;
    return length;
}

STAND_IN int strncmp(const char *left, const char *right, size_t limit)
{
    for (size_t i = 0; i < limit; i++)
        if (left[i] != right[i] || left[i] == '\0')
            return (uint8_t)left[i] - (uint8_t)right[i];
    return 0;
}

STAND_IN int strcmp(const char *left, const char *right)
{
    while (*left == *right && *left != '\0')
        left++, right++;
    return (uint8_t)*left - (uint8_t)*right;
}

STAND_IN size_t strcspn(const char *text, const char *stops)
{
    size_t length = 0;

    for (; text[length] != '\0'; length++)
        for (const char *stop = stops; *stop != '\0'; stop++)
            if (text[length] == *stop)
                return length;
    return length;
}

/*
 * The linker's --wrap sends the module's calls of getauxval here, and gives the program's own this
 * other name. A static program has none to share.
 */
__attribute__((weak)) unsigned long __real_getauxval(unsigned long type);

STAND_IN unsigned long __wrap_getauxval(unsigned long type)
{
    return __real_getauxval != NULL ? __real_getauxval(type) : system_auxiliary_value(type, 0);
}

#ifdef __ARM_EABI__
/* libgcc's division calls these for a divisor of zero, and its own versions need libc's raise. */
STAND_IN int __aeabi_idiv0(int result)
{
    return result;
}

STAND_IN long long __aeabi_ldiv0(long long result)
{
    return result;
}
#endif
