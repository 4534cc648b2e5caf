kernel_tests = {}
foreach name, sources : {
  'routines': files('key_box.c', 'routines.c', 'sample.c', 'trial.c'),
  'modes': files('modes.c'),
}
  program = executable(name, sources, dependencies: support, build_by_default: false)
  kernel_tests += {name: program}
  test(name, program, suite: 'kernels', protocol: 'tap', env: test_environment, timeout: 600)
endforeach
