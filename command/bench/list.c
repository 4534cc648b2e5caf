#include "list.h"

#include "fatal.h"

#include <string.h>

void list_extend(struct list *list, char *text)
{
    char *rest;

    for (char *word = strtok_r(text, ", ", &rest); word != NULL;
         word = strtok_r(NULL, ", ", &rest)) {
        if (list->count == LIST_CAPACITY)
            usage_error("a list has at most %d entries", LIST_CAPACITY);
        list->items[list->count++] = word;
    }
}
