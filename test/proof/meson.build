# `proof-quick` is a sample of the others, for tools/test --quick.
# Name, script and arguments. `binary` and `kernels` are verbose, since they print what was proven.
proof_tests = [['proof-quick', 'kernels', '--quick']]
foreach name : ['binary', 'faults', 'instructions', 'planted', 'specification']
  proof_tests += [['proof-' + name, name]]
endforeach

# Files that are proven together share most of their work. The longest start first.
foreach name, pattern : {
  'one-lane': '/(aesni|armv8)',
  'software': '^(?!ppc).*/aes_',
  'wide': '/vaes',
  'power': '^ppc.*/aes_',
  'others': '/(?!vaes|aes|armv8)',
}
  proof_tests += [['proof-' + name, 'kernels', pattern]]
endforeach

foreach row : proof_tests
  test(
    row[0],
    perl,
    args: [files(row[1] + '.t'), row.length() > 2 ? row[2] : []],
    depends: module,
    suite: row[0] == 'proof-quick' ? 'quick' : 'proof',
    protocol: 'tap',
    env: test_environment + {'MALLOC_PERTURB_': '0'}, # it only slows Perl down
    verbose: row[1] in ['binary', 'kernels'],
    priority: row[1] == 'kernels' ? 1 : 0,
    timeout: 900,
  )
endforeach
