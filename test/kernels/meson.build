sweep_sources = files('formulas.c', 'key_box.c', 'sample.c', 'sweeps.c', 'test_case.c')

kernel_tests = {}
foreach name, sources : {
  'routines': files('routines.c') + sweep_sources,
  'planted-kernel': files('planted.c') + sweep_sources,
  'self-test': files('key_box.c', 'self_test.c'),
  'known-answers': files('formulas.c', 'known_answers.c'),
  'modes': files('modes.c'),
}
  program = executable(name, sources, dependencies: support, build_by_default: false)
  kernel_tests += {name: program}
  test(name, program, suite: 'kernels', protocol: 'tap', env: test_environment, timeout: 600)
endforeach
