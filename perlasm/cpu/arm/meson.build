generators += [['system_call.s', files('system_call.pl')]]

generators += [['aes_neon.s', software_aes_generator, architecture, 'neon', 'vperm', 'bitsliced']]

foreach method : ['shuffle', 'masked'] + (get_option('leaky_ghash_table') ? ['table'] : [])
  output = 'ghash_neon_' + method + '.s'
  generators += [[output, software_ghash_generator, architecture, 'neon', method]]
endforeach
