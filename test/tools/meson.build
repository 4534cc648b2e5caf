foreach name : ['docs', 'layers', 'lint', 'report', 'setup']
  test(name, perl, args: files(name + '.t'), suite: 'tools', protocol: 'tap', env: test_environment, timeout: 300)
endforeach
