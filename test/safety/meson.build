# Portable, and needs OpenSSL's headers but not its library.
safety_harness = declare_dependency(
  link_with: static_library(
    'safety-harness',
    files(
      'harness/fence.c',
      'harness/host.c',
      'harness/job.c',
      'harness/messages.c',
      'harness/plant.c',
      'harness/records.c',
      'harness/twins.c',
      'harness/workload.c',
    ),
    dependencies: [support, openssl_headers],
    build_by_default: false,
  ),
  dependencies: [support, openssl_headers, dependency('dl')],
  include_directories: 'harness',
)

subdir('planted')

valgrind = find_program('valgrind', required: false)
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: false)

# Each is empty, or says why a test cannot run.
lacks_glibc = cc.get_define('__GLIBC__', prefix: '#include <stdlib.h>') != '' ? '' : 'needs glibc'
lacks_traps = architecture != 'generic' ? lacks_glibc : 'needs a CPU that has generators'
lacks_zydis = architecture == 'x86_64' and zydis.found() ? '' : 'needs x86-64 and Zydis'
lacks_valgrind = valgrind.found() and cc.has_header('valgrind/memcheck.h') ? '' : 'needs Valgrind'
lacks_usual_frames = get_option('optimization') in ['2', '3'] and get_option('b_sanitize') == 'none' ? '' : 'needs an optimised build without sanitizers'

heap = files('harness/heap.c')
trap = files('harness/trap.c')
safety_programs = {
  'guard-pages': {'sources': 'memory/guard_pages.c', 'suite': 'sanitizable'},
  'threads': {
    'sources': 'memory/threads.c',
    'needs': [evp_support, dependency('threads')],
    'suite': 'sanitizable',
  },
  'limits': {'sources': 'faults/limits.c', 'suite': 'sanitizable'},
  'allocations': {'sources': ['faults/allocations.c', heap], 'skip': lacks_glibc},
  'endurance': {'sources': ['memory/endurance.c', heap], 'needs': evp_support, 'skip': lacks_glibc},
  'stack': {'sources': 'memory/stack.c', 'skip': lacks_usual_frames},
  'small-stacks': {
    'sources': 'memory/small_stacks.c',
    'needs': [libcrypto, dependency('threads')],
    'skip': lacks_usual_frames,
  },
  'residue': {'sources': ['secrets/residue.c', heap, trap], 'skip': lacks_traps},
  'taint': {'sources': 'secrets/taint.c', 'skip': lacks_valgrind},
  'trace': {'sources': ['x86_64/trace.c', trap], 'needs': zydis, 'skip': lacks_zydis},
  'abi': {
    'sources': ['x86_64/abi.c', 'x86_64/breakpoints.c', trap],
    'needs': zydis,
    'skip': lacks_zydis,
  },
}

safety_tests = {}
safety_commands = {}
foreach name, entry : safety_programs
  if entry.get('skip', '') != ''
    safety_commands += {name: {'skip': entry['skip']}}
    continue
  endif
  program = executable(
    name,
    entry['sources'],
    dependencies: [safety_harness, entry.get('needs', [])],
    build_by_default: false,
  )
  safety_tests += {name: program}
  if name == 'taint'
    exception = '--suppressions=' + meson.current_source_dir() / 'secrets/verdict.supp'
    entry += {'program': valgrind, 'args': ['--quiet', exception, program]}
  endif
  safety_commands += {name: {'program': program} + entry}
endforeach

on_table_method = []
foreach name : ['taint', 'abi', 'residue', 'guard-pages']
  if name in safety_tests
    on_table_method += name
  endif
endforeach

foreach name, entry : {
  'binary': {'skip': architecture == 'x86_64' ? '' : 'needs x86-64'},
  'compilers': {'skip': lacks_traps != '' ? lacks_traps : lacks_valgrind},
  'fuzz': {'skip': lacks_glibc},
  'leaky': {'skip': lacks_valgrind, 'args': on_table_method},
  'planted': {'skip': lacks_glibc},
  'sanitizers': {'skip': lacks_glibc},
}
  safety_commands += {
    name: {
      'program': perl,
      'args': [files(name + '.t'), entry.get('args', [])],
      'skip': meson.is_cross_build() ? 'needs a native build' : entry['skip'],
    },
  }
endforeach

# For tools/timing. The tests only build it.
timing = executable(
  'timing',
  'secrets/timing.c',
  dependencies: [safety_harness, cc.find_library('m', required: false)],
  build_by_default: false,
)

safety_depends = [module, planted_module, list_kernels, timing]
safety_depends += [evp_tests['hosting'], evp_tests['huge']]
foreach name, program : safety_tests
  safety_depends += program
endforeach

foreach name, entry : safety_commands
  if entry.get('skip', '') != ''
    entry = {'program': perl, 'args': ['-E', 'say "1..0 # SKIP @0@"'.format(entry['skip'])]}
  endif
  test(
    name,
    entry['program'],
    args: entry.get('args', []),
    suite: ['safety', entry.get('suite', [])],
    protocol: 'tap',
    env: test_environment,
    depends: name in safety_programs ? module : safety_depends,
    timeout: 1200,
  )
endforeach

# No test builds these as they stand. fuzz.t does, with clang and libFuzzer's main.
executable('fuzz-calls', 'fuzz/calls.c', dependencies: evp_support, build_by_default: false)
executable('fuzz-settings', 'fuzz/settings.c', dependencies: safety_harness, build_by_default: false)
