# Verbose, since `binary` is where the number of routines and instructions checked is printed.
foreach name : ['binary', 'effects', 'planted']
  test(
    'proof-' + name,
    perl,
    args: files(name + '.t'),
    depends: module,
    suite: 'proof',
    protocol: 'tap',
    env: test_environment,
    verbose: name == 'binary',
    timeout: 900,
  )
endforeach
