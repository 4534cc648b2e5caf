baselines = declare_dependency(
  link_with: static_library('baselines', 'baselines/t_table.c'),
  include_directories: 'baselines',
)

bench_program = executable(
  'fastaes-bench',
  files(
    'baselines/providers.c',
    'cipher.c',
    'contender.c',
    'fatal.c',
    'libcrypto.c',
    'list.c',
    'main.c',
    'operation.c',
    'options.c',
    'papers/papers.c',
    'papers/tables.c',
    'plan.c',
    'race.c',
    'report.c',
    'rows.c',
    'workload.c',
  ),
  dependencies: [
    baselines,
    libcrypto.partial_dependency(compile_args: true, includes: true),
    cc.find_library('dl', required: false),
  ],
  install: true,
  install_dir: get_option('libexecdir') / 'fastaes',
)
