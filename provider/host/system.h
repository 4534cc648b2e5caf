/* What the module asks of Linux. It links no C library, so that any program can load it. */
#ifndef FASTAES_SYSTEM_H
#define FASTAES_SYSTEM_H

#include <stddef.h>

/* Reads as much of the file as fits. Returns the number of bytes, or 0 if it cannot be read. */
size_t system_read_file(const char *path, void *buffer, size_t capacity);

/* An entry of the auxiliary vector, as from getauxval, or `otherwise` if it cannot be found. */
unsigned long system_auxiliary_value(unsigned long type, unsigned long otherwise);

/* Zeroed memory that children share after a fork. NULL on failure. */
void *system_map_shared(size_t bytes);
void system_unmap(void *memory, size_t bytes);

#endif
