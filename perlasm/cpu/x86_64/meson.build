generators += [['xcr0.s', files('xcr0.pl')]]
generators += [['system_call.s', files('system_call.pl')]]

foreach kernel : ['vaes512', 'vaes256', 'aesni_avx', 'aesni_sse']
  generators += [[kernel + '.s', hardware_generator, architecture, kernel]]
endforeach

generators += [
  ['aes_avx2.s', software_aes_generator, architecture, 'avx2', 'bitsliced'],
  ['aes_ssse3.s', software_aes_generator, architecture, 'ssse3', 'vperm', 'bitsliced'],
  ['ghash_avx2.s', software_ghash_generator, architecture, 'avx2', 'shuffle'],
  ['ghash_ssse3.s', software_ghash_generator, architecture, 'ssse3', 'shuffle'],
  ['ghash_ssse3_masked.s', software_ghash_generator, architecture, 'ssse3', 'masked'],
]
if get_option('leaky_ghash_table')
  generators += [['ghash_ssse3_table.s', software_ghash_generator, architecture, 'ssse3', 'table']]
endif
