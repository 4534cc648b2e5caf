# libc.t builds this against musl.
executable(
  'bare-host',
  'bare_host.c',
  dependencies: [support, openssl_headers, dependency('dl')],
  build_by_default: false,
)

# `huge` is slow, and does not depend on the release.
evp_programs = []
foreach name, program : evp_tests
  if name != 'huge'
    evp_programs += program
  endif
endforeach

foreach name, arguments : {
  'at-rest': [],
  'clients': [],
  'configuration': [],
  'fips': [],
  'haproxy': [],
  'libc': [],
  'measure-nginx': [],
  'nginx': [],
  'nginx-cbc': [],
  'openssh': [],
  'openvpn': [],
  'quic': [],
  'releases': evp_programs,
  'speed': [],
  'wrap': [],
}
  test(
    name,
    perl,
    args: [files(name + '.t'), arguments],
    suite: 'programs',
    protocol: 'tap',
    env: test_environment,
    depends: [module, fastaes_preload],
    timeout: 900,
  )
endforeach
