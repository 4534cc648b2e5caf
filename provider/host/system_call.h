/* Enters Linux. Each CPU's system_call.pl generates it, and other CPUs borrow the C library's. */
#ifndef FASTAES_SYSTEM_CALL_H
#define FASTAES_SYSTEM_CALL_H

/*
 * Returns the call's result, or a negated errno. Its sixth argument is zero. `number`, from
 * <sys/syscall.h>, comes last so that the others are already where Linux wants them.
 */
long system_call(long a, long b, long c, long d, long e, long number);

#endif
