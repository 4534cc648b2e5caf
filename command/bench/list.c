#include "list.h"

#include "fatal.h"

#include <string.h>
#include <strings.h>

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

bool list_has(const struct list *list, const char *word)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcasecmp(list->items[i], word) == 0)
            return true;
    return false;
}
