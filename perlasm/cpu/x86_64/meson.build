generators += [['xcr0.s', files('xcr0.pl')]]

foreach kernel : ['vaes512', 'vaes256', 'aesni_avx', 'aesni_sse']
  kernel_generators += [[kernel + '.s', hardware_generator, architecture, kernel]]
endforeach

kernel_generators += [
  ['aes_avx2.s', software_aes_generator, architecture, 'avx2', 'bitsliced'],
  ['aes_ssse3.s', software_aes_generator, architecture, 'ssse3', 'vperm', 'bitsliced'],
  ['ghash_avx2_shuffle.s', software_ghash_generator, architecture, 'avx2', 'shuffle'],
]
foreach method : ghash_methods
  output = 'ghash_ssse3_' + method + '.s'
  kernel_generators += [[output, software_ghash_generator, architecture, 'ssse3', method]]
endforeach
