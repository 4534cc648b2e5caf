/* Makes `openssl speed -provider fastaes` work as typed. */
#ifndef FASTAES_SPEED_COMMAND_H
#define FASTAES_SPEED_COMMAND_H

#include "provider.h"

/* Whether this process is that command, with or without other providers. */
bool speed_command_names_us(const struct provider *provider);

/* Call at the first query for algorithms. It does nothing in any other command or program. */
void speed_command_assist(const struct provider *provider);

#endif
