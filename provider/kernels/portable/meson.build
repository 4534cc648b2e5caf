kernel_sources += files('ghash.c', 'ghash_masked.c', 'scrub.c')
kernel_sources += files('aes.c', 'aes_key.c', 'aes_narrow.c', 'aes_wide.c')
if get_option('leaky_ghash_table')
  kernel_sources += files('ghash_table.c')
endif
