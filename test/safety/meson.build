# Portable, and needs OpenSSL's headers but not its library.
safety_harness = declare_dependency(
  link_with: static_library(
    'safety-harness',
    files('harness/fence.c', 'harness/host.c', 'harness/plant.c', 'harness/workload.c'),
    dependencies: [support, openssl_headers],
    build_by_default: false,
  ),
  dependencies: [support, openssl_headers, dependency('dl')],
  include_directories: 'harness',
)

safety_tests = {}
foreach name, sources : {
  'guard-pages': files('memory/guard_pages.c'),
}
  program = executable(name, sources, dependencies: safety_harness, build_by_default: false)
  safety_tests += {name: program}
  test(name, program, suite: 'safety', protocol: 'tap', env: test_environment, depends: module, timeout: 900)
endforeach
