# What runs under the emulator. Cross.pm builds it in a cross build of its own; every build declares
# it, so that the linters know its flags.
foreach name, dependency : {
  'branch_targets': safety_harness,
  'dit': safety_harness,
  'traced_operations': support,
  'traced_records': libcrypto,
  'traced_secrets': safety_harness,
  'unwinding': safety_harness,
}
  executable(
    name.replace('_', '-'),
    name + '.c',
    dependencies: dependency,
    link_args: '-static-libgcc',
    build_by_default: false,
  )
endforeach
shared_module('inject-hwcap', 'inject_hwcap.c', name_prefix: '', build_by_default: false)

if meson.is_cross_build()
  if add_languages('c', native: true, required: false)
    shared_module(
      'tracer',
      'tracer.c',
      name_prefix: '',
      c_args: '-D_GNU_SOURCE',
      native: true,
      build_by_default: false,
    )
  endif
  subdir_done()
endif

foreach command : [
  ['suites', 'aarch64'],
  ['suites', 'arm'],
  ['suites', 'ppc64'],
  ['suites', 'ppc64le'],
  ['suites', 's390x'],
  ['constant_time', 'aarch64'],
  ['constant_time', 'arm'],
  ['constant_time', 'ppc64le'],
  ['constant_time', 's390x'],
  ['choice', 'aarch64'],
  ['choice', 'arm'],
  ['choice', 'ppc64le'],
  ['choice', 's390x'],
  ['protections', 'aarch64'],
  ['instructions', 'aarch64'],
  ['instructions', 'arm'],
]
  test(
    '-'.join(command),
    perl,
    args: [files(command[0] + '.t'), command[1]],
    suite: 'cross',
    protocol: 'tap',
    env: test_environment,
    timeout: 1800,
  )
endforeach
