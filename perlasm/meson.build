# Each entry of `generators` is [output, script, arguments...]. The outputs become `generated`.
generators = [['usage_note.s', files('usage_note.pl'), architecture]]
foreach name : ['sbox', 'inverse_sbox']
  generators += [[name + '.inc', files('aes/sbox_in_c.pl'), name]]
endforeach

hardware_generator = files('kernels/hardware.pl')
software_aes_generator = files('kernels/software_aes.pl')
software_ghash_generator = files('kernels/software_ghash.pl')
generator_environment = {}
if architecture != 'generic'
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
