generator_environment = {
  'PPC64_ENDIAN': host_machine.endian(),
  'PPC64_ELF_ABI': cc.get_define('_CALL_ELF') == '2' ? '2' : '1',
}

generators += [['system_call.s', files('system_call.pl')]]

generators += [['aes_altivec.s', software_aes_generator, architecture, 'altivec', 'vperm', 'bytesliced']]

foreach method : ['shuffle', 'masked'] + (get_option('leaky_ghash_table') ? ['table'] : [])
  output = 'ghash_altivec_' + method + '.s'
  generators += [[output, software_ghash_generator, architecture, 'altivec', method]]
endforeach
