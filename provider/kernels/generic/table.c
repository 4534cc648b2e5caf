#include "kernels/portable/row.h"

/* This CPU may have AES instructions that only OpenSSL uses. */
const struct kernel_row kernel_table[] = {PORTABLE_ROW(ROW_FORCED_ONLY)};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];
