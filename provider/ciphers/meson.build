# Each mode has a file here. `status` and error messages list them in this order.
cipher_modes = ['gcm', 'ctr', 'ecb', 'cbc', 'cfb', 'xts', 'ocb', 'gcm_siv', 'wrap']

cipher_sources = files('registry.c')
each_mode = []
foreach mode : cipher_modes
  cipher_sources += files(mode + '.c')
  each_mode += 'MODE(' + mode + '_ciphers)'
endforeach
configure_file(output: 'each_mode.h', configuration: {'EACH_MODE(MODE)': ' '.join(each_mode)})
