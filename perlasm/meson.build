# Each entry of `generators` is [output, script, arguments...]. The outputs become `generated`.
generators = [['usage_note.s', files('usage_note.pl'), architecture]]
foreach name : ['sbox', 'inverse_sbox']
  generators += [[name + '.inc', files('aes/sbox_in_c.pl'), name]]
endforeach

hardware_generator = files('kernels/hardware.pl')
software_aes_generator = files('kernels/software_aes.pl')
software_ghash_generator = files('kernels/software_ghash.pl')
ghash_methods = ['shuffle', 'masked'] + (get_option('leaky_ghash_table') ? ['table'] : [])
generator_environment = {}
if architecture != 'generic'
  generators += [['system_call.s', files('system_call.pl'), architecture]]
  subdir('cpu' / architecture)
endif

generated = []
foreach entry : generators
  arguments = []
  foreach index : range(1, entry.length())
    arguments += entry[index]
  endforeach
  generated += custom_target(
    entry[0],
    output: entry[0],
    depfile: entry[0] + '.d',
    env: generator_environment,
    command: [perl, files('generate.pl'), '@OUTPUT@', '@DEPFILE@', architecture, arguments],
  )
endforeach
