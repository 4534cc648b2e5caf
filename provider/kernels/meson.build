kernel_sources = files('fall_backs.c', 'select.c', 'self_test.c')

subdir('portable')
subdir(architecture)
