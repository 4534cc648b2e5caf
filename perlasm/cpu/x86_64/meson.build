generators += [['xcr0.s', files('xcr0.pl')]]
generators += [['system_call.s', files('system_call.pl')]]

foreach kernel : ['vaes512', 'vaes256', 'aesni_avx', 'aesni_sse']
  generators += [[kernel + '.s', hardware_generator, architecture, kernel]]
endforeach

generators += [
  ['ghash_avx2.s', files('ghash.pl'), 'shuffle', 'avx2'],
  ['ghash_ssse3.s', files('ghash.pl'), 'shuffle', 'ssse3'],
  ['ghash_ssse3_masked.s', files('ghash.pl'), 'masked', 'ssse3'],
]
if get_option('leaky_ghash_table')
  generators += [['ghash_ssse3_table.s', files('ghash.pl'), 'table', 'ssse3']]
endif

foreach variant : ['avx2', 'ssse3']
  generators += [['aes_' + variant + '.s', files('software_aes.pl'), variant]]
endforeach
