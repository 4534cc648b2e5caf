generators += [['dit.s', files('dit.pl')], ['aes_neon.s', files('software_aes.pl')]]
generators += [['system_call.s', files('system_call.pl')]]

foreach variant : ['armv8', 'armv8_eor3']
  generators += [[variant + '.s', hardware_generator, architecture, variant]]
endforeach

foreach method : ['shuffle', 'masked'] + (get_option('leaky_ghash_table') ? ['table'] : [])
  generators += [['ghash_neon_' + method + '.s', files('ghash.pl'), method]]
endforeach
