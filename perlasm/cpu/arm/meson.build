kernel_generators += [['aes_neon.s', software_aes_generator, architecture, 'neon', 'vperm', 'bitsliced']]

foreach method : ghash_methods
  output = 'ghash_neon_' + method + '.s'
  kernel_generators += [[output, software_ghash_generator, architecture, 'neon', method]]
endforeach
