wrapped = ['cipher_free', 'ctr_crypt', 'publish_verdict', 'kernel_select', 'keys_copy', 'random_fill']
wrapped += ['tls_padding_length']

planted_module = shared_module(
  'fastaes',
  'wrappers.c',
  name_prefix: '',
  objects: module.extract_all_objects(recursive: false),
  include_directories: provider_includes,
  dependencies: openssl_headers,
  link_whole: core_library,
  link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
  build_by_default: false,
)
