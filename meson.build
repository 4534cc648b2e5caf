project(
  'fastaes',
  'c',
  version: '0.3.0',
  meson_version: '>= 1.0',
  default_options: ['buildtype=debugoptimized', 'c_std=c11', 'warning_level=2'],
)

cc = meson.get_compiler('c')
perl = find_program('perl')
libcrypto = dependency('libcrypto', version: '>= 3.0')

# Other CPUs get the portable kernel alone.
architecture = host_machine.cpu_family()
pointer_bytes = {'x86_64': 8, 'aarch64': 8, 'arm': 4, 'ppc64': 8}
has_byte_order = host_machine.endian() == 'little' or architecture == 'ppc64'
if cc.sizeof('void *') != pointer_bytes.get(architecture, 0) or not has_byte_order
  architecture = 'generic'
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DFASTAES_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

# Error reports name their source file. This keeps the build folder's place out of that name.
relative_path = [perl, '-MFile::Spec', '-e', 'print File::Spec->abs2rel(@ARGV)']
to_source = run_command(relative_path, meson.project_source_root(), meson.project_build_root(), check: true)
add_project_arguments(
  cc.get_supported_arguments('-fmacro-prefix-map=@0@/='.format(to_source.stdout())),
  language: 'c',
)

if get_option('leaky_ghash_table')
  add_project_arguments('-DFASTAES_LEAKY_GHASH_TABLE', language: 'c')
endif

subdir('perlasm')
subdir('provider')
subdir('conf')
subdir('command')
subdir('test')
