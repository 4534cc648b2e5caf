libraries = [
  meson.current_source_dir(),
  meson.project_source_root() / 'test' / 'lib',
  meson.project_source_root() / 'command' / 'lib',
]

config_tests = [
  'disable',
  'files',
  'formats',
  'machine',
  'manual',
  'merge',
  'mixed',
  'modes',
  'old-openssl',
  'policy',
  'preload',
  'refusals',
  'run',
  'servers',
  'service',
  'status',
  'systemd',
]

packaging_tests = ['completion', 'install', 'package', 'package-files', 'package-rpm', 'package-updates', 'readme']

foreach name : config_tests + packaging_tests
  test(
    name,
    perl,
    args: files(name + '.t'),
    depends: [module, fastaes_preload, probe_program, bench_program, reaper_program, preload_library, completions],
    env: test_environment + {'PERL5LIB': ':'.join(libraries)},
    protocol: 'tap',
    suite: ['command', 'tool'],
    timeout: 900,
  )
endforeach
