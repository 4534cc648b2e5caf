evp_support = declare_dependency(
  link_with: static_library(
    'evp-support',
    files('call.c', 'differential.c', 'library.c', 'model.c', 'quirks.c', 'quirks_gcm.c', 'script.c', 'watch.c'),
    dependencies: [support, libcrypto],
    build_by_default: false,
  ),
  dependencies: [support, libcrypto],
  include_directories: '.',
)

evp_tests = {}
evp_programs = []
foreach name, sources : {
  'vectors': files('standards.c', 'vector_files.c', 'vectors.c'),
  'callers': files('callers.c'),
  'hosting': files('hosting.c'),
  'huge': files('direct.c', 'huge.c'),
  'contract': files(
    'contract.c',
    'direct.c',
    'rules.c',
    'rules_block.c',
    'rules_cbc_records.c',
    'rules_cfb.c',
    'rules_common.c',
    'rules_ctr.c',
    'rules_gcm.c',
    'rules_gcm_siv.c',
    'rules_ocb.c',
    'rules_parameters.c',
    'rules_tls.c',
    'rules_wrap.c',
    'rules_xts.c',
  ),
  'inner-callers': files('inner_callers.c'),
  'offer': files('offer.c'),
  'records': files('records.c'),
  'pieces': files('pieces.c'),
  'sequences': files('sequences.c'),
  'sharing': files('sharing.c'),
}
  program = executable(
    name,
    sources,
    dependencies: [evp_support, dependency('threads'), name == 'records' ? dependency('libssl') : []],
    build_by_default: false,
  )
  evp_tests += {name: program}
  evp_programs += program
  test(
    name,
    program,
    suite: 'evp',
    protocol: 'tap',
    env: test_environment,
    depends: module,
    timeout: 600,
  )
endforeach

# These compile for the machine that runs them, and expect a module as it is shipped.
if not meson.is_cross_build() and get_option('b_sanitize') == 'none' and not get_option('b_coverage')
  foreach name, arguments : {
    'gcm-siv-vectors': [files('gcm_siv_vectors.t'), evp_tests['vectors']],
    'modes-setting': [files('modes_setting.t')],
    'module': [files('module.t'), module],
    'planted-adapter': [files('planted.t'), core_library, adapter_sources],
  }
    test(
      name,
      perl,
      args: arguments,
      suite: 'evp',
      protocol: 'tap',
      env: test_environment,
      depends: [list_kernels, module] + evp_programs,
      timeout: 600,
    )
  endforeach
endif
