kernel_sources += files('cpu.c', 'hardware.c', 'table.c')
kernel_sources += files('ghash.c', '../simd/ghash.c')
kernel_sources += files('software_aes.c')
