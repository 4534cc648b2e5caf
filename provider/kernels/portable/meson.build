kernel_sources += files('ghash.c', 'ghash_masked.c', 'scrub.c')
if get_option('leaky_ghash_table')
  kernel_sources += files('ghash_table.c')
endif
