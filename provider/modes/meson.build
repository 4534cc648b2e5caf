mode_sources = files('ctr.c', 'gcm.c', 'keys.c', 'tag.c', 'verdict.c')
