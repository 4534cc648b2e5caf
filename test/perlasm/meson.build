foreach name : [
  'aarch64',
  'arm',
  'circuit',
  'interleave',
  'layout',
  'listing',
  'registers',
  'sbox',
  'secrecy',
  'unit',
  'x86_function',
  'x86_instructions',
]
  test(
    name,
    perl,
    args: files(name + '.t'),
    depends: name == 'listing' ? core_library : [],
    suite: 'perlasm',
    protocol: 'tap',
    env: test_environment,
    timeout: 300,
  )
endforeach
