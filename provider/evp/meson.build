evp_sources = files('algorithm.c', 'blocks.c', 'chained.c', 'context.c', 'gcm_records.c', 'release.c', 'secret_key.c')
