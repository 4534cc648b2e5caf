cipher_sources = files(
  'cbc.c',
  'cfb.c',
  'ctr.c',
  'ecb.c',
  'gcm.c',
  'gcm_siv.c',
  'ocb.c',
  'registry.c',
  'wrap.c',
  'xts.c',
)
