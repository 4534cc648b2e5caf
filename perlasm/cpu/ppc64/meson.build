generator_environment = {
  'PPC64_ENDIAN': host_machine.endian(),
  'PPC64_ELF_ABI': cc.get_define('_CALL_ELF') == '2' ? '2' : '1',
}

kernel_generators += [['aes_altivec.s', software_aes_generator, architecture, 'altivec', 'vperm', 'bytesliced']]

foreach method : ghash_methods
  output = 'ghash_altivec_' + method + '.s'
  kernel_generators += [[output, software_ghash_generator, architecture, 'altivec', method]]
endforeach
