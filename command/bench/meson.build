baseline_sources = files('baselines/t_table.c')
baseline_arguments = []
if architecture in ['x86_64', 'aarch64', 'arm']
  baseline_arguments += '-DHAS_SALSA20'
  baseline_sources += files('baselines/salsa20.c')
  baseline_sources += custom_target(
    input: files('../../perlasm/generate.pl', '../../perlasm/baselines/salsa20.pl'),
    output: 'salsa20.s',
    depfile: 'salsa20.s.d',
    command: [perl, '@INPUT0@', '@OUTPUT@', '@DEPFILE@', architecture, '@INPUT1@', architecture],
  )
endif
baselines = declare_dependency(
  link_with: static_library('baselines', baseline_sources),
  compile_args: baseline_arguments,
  include_directories: 'baselines',
)

bench_program = executable(
  'fastaes-bench',
  files(
    'baselines/providers.c',
    'cipher.c',
    'fatal.c',
    'libcrypto.c',
    'list.c',
    'main.c',
    'operation.c',
    'options.c',
    'papers/papers.c',
    'papers/tables.c',
    'plan.c',
    'provider.c',
    'report.c',
    'selection.c',
    'timing.c',
    'workload.c',
  ),
  dependencies: [
    baselines,
    libcrypto.partial_dependency(compile_args: true, includes: true),
    cc.find_library('dl', required: false),
  ],
  c_args: cc.has_function('mallinfo2') ? '-DHAS_MALLINFO2' : [],
  install: true,
  install_dir: get_option('libexecdir') / 'fastaes',
)
