# Not under doc/, which slim container images leave out.
install_data(
  'nginx.conf',
  'openssl.cnf',
  'systemd/fastaes.conf',
  install_dir: get_option('datadir') / 'fastaes' / 'conf',
  preserve_path: true,
)
