cipher_sources = files('ctr.c', 'gcm.c', 'registry.c')
