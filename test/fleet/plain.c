/* A program with no OpenSSL, to be linked in various ways. */
#include <stdio.h>

int main(void)
{
    return puts("plain") < 0;
}
