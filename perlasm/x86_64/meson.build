generators += [['xcr0.s', files('xcr0.pl')]]

foreach kernel : ['vaes512', 'vaes256', 'aesni_avx', 'aesni_sse']
  generators += [[kernel + '.s', files('aesni.pl'), kernel]]
endforeach
