evp_sources = files('algorithm.c', 'context.c', 'gcm_records.c', 'secret_key.c')
