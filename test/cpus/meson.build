cpus_programs = []

# These know x86-64's features, and the Perl ones run programs directly.
foreach name : architecture == 'x86_64' ? ['choice', 'fallback'] : []
  cpus_program = executable(name, name + '.c', dependencies: support, build_by_default: false)
  cpus_programs += cpus_program
  test(name, cpus_program, suite: 'cpus', protocol: 'tap', env: test_environment, timeout: 300)
endforeach

if architecture != 'x86_64' or meson.is_cross_build()
  subdir_done()
endif

cpus_load = executable('load', 'load.c', dependencies: evp_support, build_by_default: false)
cpus_unchecked = executable('unchecked', 'unchecked.c', dependencies: support, build_by_default: false)
foreach name : ['settings', 'masks', 'models', 'leaky']
  test(
    name,
    perl,
    args: files(name + '.t'),
    depends: [module, cpus_load, cpus_unchecked, cpus_programs, list_kernels, kernel_tests['routines']],
    suite: 'cpus',
    protocol: 'tap',
    env: test_environment,
    timeout: 900,
  )
endforeach
