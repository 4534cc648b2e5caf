# The other suites' programs, linked again with a vaes512 that runs without AVX-512.
if architecture != 'x86_64' or meson.is_cross_build()
  subdir_done()
endif

translated = []
foreach assembly : generated
  name = assembly.full_path().split('/')[-1]
  if name.contains('vaes512')
    translated += custom_target(
      'translated_' + name,
      input: assembly,
      output: 'translated_' + name,
      command: [perl, files('translate.pl'), '@INPUT@'],
      depend_files: files('Instructions.pm', 'Registers.pm'),
      capture: true,
    )
  endif
endforeach

# Since it is linked whole, the linker has no reason to take the real vaes512 from the core library.
emulation = declare_dependency(
  link_whole: static_library(
    'emulation',
    translated,
    'pretend_cpu.c',
    include_directories: provider_includes,
    pic: true,
    build_by_default: false,
  ),
  link_args: '-Wl,--wrap=cpu_detect',
  dependencies: core,
)

emulated_module = shared_module(
  'fastaes',
  name_prefix: '',
  objects: module.extract_all_objects(recursive: false),
  dependencies: emulation,
  build_by_default: false,
)

foreach name, program : {
  'routines': kernel_tests['routines'],
  'modes': kernel_tests['modes'],
  'guard-pages': safety_tests['guard-pages'],
  'vectors': evp_tests['vectors'],
}
  test(
    'emulated-' + name,
    executable(
      'emulated-' + name,
      'only_vaes512.c',
      objects: program.extract_all_objects(recursive: false),
      dependencies: [emulation, safety_harness, evp_support],
      build_by_default: false,
    ),
    suite: 'emulated',
    protocol: 'tap',
    env: test_environment + {'OPENSSL_MODULES': meson.current_build_dir()},
    depends: emulated_module,
    timeout: 600,
  )
endforeach

test('translator', perl, args: files('translator.t'), suite: 'emulated', protocol: 'tap')
