# Each entry of `generators` is [output, script, arguments...]. The outputs become `generated`.
# Those of `kernel_generators` also write C, which becomes `generated_tables`.
kernel_generators = []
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

# Nearly all C includes this header, so it is made before any compiler starts.
configure_file(
  input: files('aes_operations.pl', 'modes/Operations.pm'),
  output: 'aes_operations.h',
  command: [perl, '@INPUT0@'],
  capture: true,
)

generated = []
generated_tables = []
foreach entry : generators + kernel_generators
  is_kernel = generated.length() >= generators.length()
  arguments = []
  foreach index : range(1, entry.length())
    arguments += entry[index]
  endforeach
  target = custom_target(
    entry[0],
    output: [entry[0]] + (is_kernel ? [entry[0].replace('.s', '.c')] : []),
    depfile: entry[0] + '.d',
    env: generator_environment,
    command: [perl, files('generate.pl'), '@OUTPUT0@', '@DEPFILE@', architecture, arguments],
  )
  generated += target[0]
  generated_tables += is_kernel ? [target[1]] : []
endforeach
