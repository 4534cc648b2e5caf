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
  depends: [bench_program, careless_provider, list_kernels],
  env: test_environment,
  protocol: 'tap',
  suite: 'bench',
  timeout: 300,
)
