subdir('bench')
subdir('profile')

# The `fastaes` command is written twice: once for the build folder, and once to be installed.
helper_folder = get_option('prefix') / get_option('libexecdir') / 'fastaes'
library_folder = get_option('prefix') / get_option('datadir') / 'fastaes' / 'perl'
here = meson.current_build_dir()

probe_program = executable(
  'fastaes-probe',
  files('probe/answer.c', 'probe/probe.c', 'probe/providers.c'),
  dependencies: [core, libcrypto],
  install: true,
  install_dir: helper_folder,
)

layouts = {
  'fastaes': {
    'folder': here,
    'paths': {
      'library': meson.current_source_dir() / 'lib',
      'probe': probe_program.full_path(),
      'bench': bench_program.full_path(),
      'reaper': reaper_program.full_path(),
      'preload': preload_library.full_path(),
      'module': module.full_path(),
    },
  },
  'fastaes.installed': {
    'folder': get_option('prefix') / get_option('bindir'),
    'paths': {
      'library': library_folder,
      'probe': helper_folder / 'fastaes-probe',
      'bench': helper_folder / 'fastaes-bench',
      'reaper': helper_folder / 'fastaes-reaper',
      'preload': helper_folder / 'libfastaes-profile.so',
      'module': modules_folder / 'fastaes.so',
    },
  },
}

commands = {}
foreach name, layout : layouts
  values = {'version': meson.project_version(), 'absolute_module': layout['paths']['module']}
  foreach part, path : layout['paths']
    values += {part: run_command(relative_path, path, layout['folder'], check: true).stdout()}
  endforeach
  commands += {name: configure_file(input: 'fastaes.in', output: name, configuration: values)}
endforeach

install_data(
  commands['fastaes.installed'],
  rename: 'fastaes',
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)
install_subdir('lib/Fastaes', install_dir: library_folder)
install_man('fastaes.1')
subdir('completion')

# All that is installed, without the tests' programs.
alias_target('product', module, fastaes_preload, probe_program, bench_program, reaper_program, preload_library, completions[0], completions[1])
