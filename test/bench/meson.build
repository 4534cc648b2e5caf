careless_provider = shared_module(
  'careless',
  'careless_provider.c',
  name_prefix: '',
  dependencies: libcrypto,
  build_by_default: false,
)
test(
  'bench',
  perl,
  args: files('bench.t'),
  depends: [module, bench_program, careless_provider, list_kernels],
  env: test_environment,
  protocol: 'tap',
  suite: 'bench',
  timeout: 300,
)

baseline_tests = {'salsa20-neon': {'program': perl, 'args': files('neon.t')}}
if '-DHAS_SALSA20' in baseline_arguments
  program = executable('salsa20', 'salsa20.c', dependencies: [baselines, support], build_by_default: false)
  baseline_tests += {'salsa20': {'program': program, 'args': []}}
endif
if lacks_valgrind == ''
  program = executable('taint', 'taint.c', dependencies: [baselines, support], build_by_default: false)
  baseline_tests += {'t-table-taint': {'program': valgrind, 'args': ['--log-file=/dev/null', program]}}
else
  skip = 'say "1..0 # SKIP @0@"'.format(lacks_valgrind)
  baseline_tests += {'t-table-taint': {'program': perl, 'args': ['-E', skip]}}
endif

foreach name, entry : baseline_tests
  test(name, entry['program'], args: entry['args'], protocol: 'tap', suite: 'bench', timeout: 300)
endforeach
