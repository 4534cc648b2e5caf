bench_program = executable(
  'fastaes-bench',
  files(
    'contender.c',
    'fatal.c',
    'libcrypto.c',
    'list.c',
    'main.c',
    'options.c',
    'papers.c',
    'plan.c',
    'race.c',
    'report.c',
    'workload.c',
  ),
  dependencies: [
    libcrypto.partial_dependency(compile_args: true, includes: true),
    cc.find_library('dl', required: false),
  ],
  install: true,
  install_dir: get_option('libexecdir') / 'fastaes',
)
