kernel_sources = files('select.c', 'self_test.c')

subdir('portable')
subdir(architecture)
