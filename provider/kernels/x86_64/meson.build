kernel_sources += files('cpu.c', 'table.c', '../simd/ghash.c')
