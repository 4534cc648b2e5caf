# The library is loaded into every child of a profiled command. Without glibc's fortified calls,
# a child that runs on musl can load it too.
preload_library = shared_module(
  'fastaes-profile',
  files('call.c', 'counts.c', 'originals.c', 'wrappers.c'),
  c_args: ['-ftls-model=initial-exec', '-U_FORTIFY_SOURCE'],
  dependencies: [
    libcrypto.partial_dependency(compile_args: true, includes: true),
    cc.find_library('dl', required: false),
  ],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,now'],
  link_depends: 'exports.map',
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: get_option('libexecdir') / 'fastaes',
)

reaper_program = executable(
  'fastaes-reaper',
  'reaper.c',
  install: true,
  install_dir: get_option('libexecdir') / 'fastaes',
)
