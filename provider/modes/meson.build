mode_sources = files(
  'cfb.c',
  'ctr.c',
  'gcm.c',
  'gcm_siv.c',
  'kept.c',
  'keys.c',
  'ocb.c',
  'padding.c',
  'tag.c',
  'tls_padding.c',
  'verdict.c',
  'xts.c',
)
