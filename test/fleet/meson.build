libraries = [
  meson.current_source_dir(),
  meson.project_source_root() / 'test' / 'lib',
  meson.project_source_root() / 'command' / 'lib',
]

foreach name : ['processes', 'workers', 'program']
  test(
    name,
    perl,
    args: files(name + '.t'),
    depends: [module, probe_program, bench_program],
    env: test_environment + {'PERL5LIB': ':'.join(libraries)},
    protocol: 'tap',
    suite: ['fleet'],
    timeout: 900,
  )
endforeach
