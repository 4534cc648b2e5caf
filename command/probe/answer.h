/*
 * The probe's output. Each answer is a group, a name and a value, each ended by a null byte. A
 * group is a section of the config, unless it starts with "=", as no section can.
 */
#ifndef FASTAES_PROBE_ANSWER_H
#define FASTAES_PROBE_ANSWER_H

/* A value of NULL is written as an empty one. */
void answer(const char *group, const char *name, const char *value);

/* Empties OpenSSL's error queue into the group "=error". */
void answer_error(const char *stage);

#endif
