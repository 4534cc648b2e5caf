libraries = [
  meson.current_source_dir(),
  meson.project_source_root() / 'test' / 'lib',
  meson.project_source_root() / 'command' / 'lib',
]

foreach name : ['processes', 'workers', 'counters', 'program', 'profile', 'profile-advice', 'profile-signals', 'profile-services']
  test(
    name,
    perl,
    args: files(name + '.t'),
    depends: [module, probe_program, bench_program, reaper_program, preload_library],
    env: test_environment + {'PERL5LIB': ':'.join(libraries)},
    protocol: 'tap',
    suite: ['fleet'],
    timeout: 900,
  )
endforeach

