completions = []
foreach shell, place : {
  'bash': ['bash-completion/completions', 'fastaes'],
  'zsh': ['zsh/site-functions', '_fastaes'],
}
  completions += custom_target(
    shell + '-completion',
    input: ['generate.pl', 'fastaes.' + shell, '../bench/options.c'],
    depend_files: '../lib/Fastaes/Command.pm',
    output: place[1],
    command: [perl, '@INPUT@'],
    capture: true,
    install: true,
    install_dir: get_option('datadir') / place[0],
    install_mode: 'rw-r--r--',
  )
endforeach
