kernel_sources += files('cpu.c', 'hardware.c', 'table.c')
