/* The probe's output. Each answer is a group, a name and a value, each ended by a null byte. */
#ifndef FASTAES_PROBE_ANSWER_H
#define FASTAES_PROBE_ANSWER_H

/* A value of NULL is written as an empty one. */
void answer(const char *group, const char *name, const char *value);

/* Empties OpenSSL's error queue into "error" of the group "=", which is no name for a section. */
void answer_error(void);

#endif
