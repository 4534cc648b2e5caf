/* Makes `openssl speed -provider fastaes` work as typed. */
#ifndef FASTAES_SPEED_COMMAND_H
#define FASTAES_SPEED_COMMAND_H

#include "provider.h"

/* Call at the first query for algorithms. It does nothing in any other command or program. */
void speed_command_assist(const struct provider *provider);

#endif
