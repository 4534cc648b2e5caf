# Test programs are built only by `meson test`, so a plain build needs nothing that they use.
support_library = static_library(
  'test-support',
  files('support/each_kernel.c', 'support/operations.c', 'support/reference.c'),
  files('support/modes.c', 'support/spies.c', 'support/tap.c'),
  dependencies: core,
  build_by_default: false,
)
support = declare_dependency(
  link_with: support_library,
  dependencies: core,
  include_directories: 'support',
)
list_kernels = executable(
  'list-kernels',
  'support/list_kernels.c',
  dependencies: support,
  build_by_default: false,
)

# No test reads the machine's own openssl.cnf.
test_environment = {
  'FASTAES_BUILD': meson.project_build_root(),
  'FASTAES_SOURCE': meson.project_source_root(),
  'OPENSSL_CONF': '/dev/null',
  'OPENSSL_MODULES': meson.project_build_root() / 'provider',
}

foreach folder : ['tools', 'perlasm', 'proof', 'kernels', 'host', 'evp', 'cpus', 'safety', 'command', 'fleet', 'bench', 'programs', 'cross']
  subdir(folder)
endforeach
