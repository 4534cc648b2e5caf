# The parts of provider/host that stand in for the C library, each alone.
foreach name, sources : {
  'libc': 'libc.c',
  'random': ['random.c', '../../provider/host/random.c'],
  'system': ['system.c', '../../provider/host/system.c'],
}
  test(
    'host-' + name,
    executable(name, sources, dependencies: [support, openssl_headers], build_by_default: false),
    suite: 'host',
    protocol: 'tap',
  )
endforeach
