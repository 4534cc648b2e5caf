#include "answer.h"

#include <openssl/err.h>
#include <stdio.h>

void answer(const char *group, const char *name, const char *value)
{
    printf("%s%c%s%c%s%c", group, 0, name, 0, value != NULL ? value : "", 0);
}

/* The first error is the cause and the rest are its consequences, but a missing include is none. */
void answer_error(const char *stage)
{
    const char *detail = "";
    unsigned long error;
    char text[1024];

    do
        error = ERR_get_error_all(NULL, NULL, NULL, &detail, NULL);
    while (ERR_SYSTEM_ERROR(error) && ERR_peek_error() != 0);

    const char *reason = ERR_reason_error_string(error);

    (void)snprintf(text, sizeof text, "%s%s%s", reason != NULL ? reason : "failed",
                   detail[0] != '\0' ? ": " : "", detail);
    answer("=error", stage, text);
    ERR_clear_error();
}
