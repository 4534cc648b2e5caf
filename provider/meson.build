provider_includes = include_directories('.', '../include', '../perlasm')
openssl_headers = libcrypto.partial_dependency(compile_args: true, includes: true)

provider_c_args = ['-Wconversion'] + cc.get_supported_arguments('-fno-plt', '-fstack-clash-protection')
# These would call functions of the C library, which the module does not link.
provider_c_args += ['-fno-stack-protector', '-U_FORTIFY_SOURCE', '-Wp,-U_FORTIFY_SOURCE', '-fno-builtin-bcmp']
# gcc would join a call's checks with arithmetic, which costs more than branches that are never taken.
provider_c_args += cc.get_supported_arguments('--param=logical-op-non-short-circuit=0')
if architecture == 'x86_64'
  provider_c_args += '-fcf-protection=full'
elif architecture == 'aarch64'
  # libgcc's atomics have no branch-protection note, and would cost the module its own.
  provider_c_args += ['-mbranch-protection=standard'] + cc.get_supported_arguments('-mno-outline-atomics')
endif

subdir('kernels')
subdir('modes')
subdir('evp')
subdir('ciphers')

# A CPU that has generators has a system_call.pl among them.
system_call = architecture == 'generic' ? files('host/system_call_by_libc.c') : []

# Everything below OpenSSL. Tests link it to reach each kernel directly.
core_library = static_library(
  'fastaes-core',
  kernel_sources,
  generated,
  generated_tables,
  system_call,
  mode_sources,
  include_directories: provider_includes,
  c_args: provider_c_args,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core = declare_dependency(link_with: core_library, include_directories: provider_includes)

adapter_sources = evp_sources + cipher_sources + files(
  'entry.c',
  'host/fetch_cache.c',
  'host/fips.c',
  'host/libc.c',
  'host/params.c',
  'host/random.c',
  'host/settings.c',
  'host/speed_command.c',
  'host/system.c',
  'host/upcalls.c',
  'host/usage.c',
)

provider_link_args = [
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  '-Wl,-z,now', # lazy binding would spill registers to the stack
  '-Wl,-z,relro',
  '-Wl,-z,noexecstack',
  '-Wl,--wrap=getauxval', # see host/libc.c
]
if get_option('b_sanitize') == 'none' and not get_option('b_coverage')
  # A static program crashes on loading a C library other than the one that it was built with.
  provider_link_args += ['-nostdlib', '-lgcc', '-Wl,-z,defs']
endif

modules_folder = get_option('modulesdir')
if modules_folder == ''
  modules_folder = libcrypto.get_variable(
    pkgconfig: 'modulesdir',
    default_value: get_option('libdir') / 'ossl-modules',
  )
endif
modules_folder = get_option('prefix') / modules_folder # an absolute path ignores the prefix

module = shared_module(
  'fastaes',
  adapter_sources,
  name_prefix: '',
  include_directories: provider_includes,
  dependencies: openssl_headers,
  c_args: provider_c_args,
  gnu_symbol_visibility: 'hidden',
  link_whole: core_library,
  link_args: provider_link_args,
  link_depends: 'exports.map',
  install: true,
  install_dir: modules_folder,
)

# It finds the module beside itself, in the build folder too.
fastaes_preload = shared_module(
  'fastaes-preload',
  'preload.c',
  name_prefix: '',
  dependencies: openssl_headers,
  c_args: provider_c_args,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-nostdlib', '-lgcc', '-Wl,-z,defs', '-Wl,-z,now', '-Wl,-z,relro', '-Wl,-z,noexecstack'],
  override_options: ['b_sanitize=none', 'b_coverage=false'],
  install: true,
  install_dir: modules_folder,
)
