# libc.t builds this against musl.
executable(
  'bare-host',
  'bare_host.c',
  dependencies: [support, openssl_headers, dependency('dl')],
  build_by_default: false,
)

foreach name, arguments : {
  'clients': [],
  'configuration': [],
  'haproxy': [],
  'libc': [],
  'nginx': [],
  'openssh': [],
  'openvpn': [],
  'quic': [],
  'speed': [],
}
  test(
    name,
    perl,
    args: [files(name + '.t'), arguments],
    suite: 'programs',
    protocol: 'tap',
    env: test_environment,
    depends: module,
    timeout: 900,
  )
endforeach
