#!/usr/bin/env perl

# Types into a real bash and a real zsh, on a terminal, and sees which command lines come out.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util qw(pairkeys pairs pairvalues);
use Test::More;

use Fastaes::Command;
use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(find_program must_run);
use Tool             ();

my $SCRIPTS         = build_folder() . '/command/completion';
my $BASH_COMPLETION = '/usr/share/bash-completion/bash_completion';

my %SHELLS = (
    bash => {
        command => 'bash --norc -i',
        needs   => $BASH_COMPLETION,
        start   => "source $BASH_COMPLETION; source '$SCRIPTS/fastaes'",
    },
    zsh => {
        command => 'zsh -f -i',
        needs   => find_program('zsh') // 'zsh',
        start   => "fpath=('$SCRIPTS' \$fpath); autoload compinit; compinit -u -D",
    },
);

my $folder = scratch_folder();
write_file("$folder/only.cnf", q{});
chmod 0755, write_file("$folder/systemctl", "#!/bin/sh\necho 'nginx.service enabled'\n"),
    write_file("$folder/zebra-daemon", "#!/bin/sh\n");

sub options_of ($name) {
    my $help    = must_run([build_folder() . '/command/fastaes', $name, '--help']);
    my @options = $help =~ /^[ ]{2}(--[\w-]+)/gmx or die "$name lists no option\n";
    return @options;
}

# Pairs of what is typed and what must come out. A shell ends a word that it has completed, so an X
# typed after the tab becomes a word of its own.
sub cases_of ($name, $row) {
    my @options = options_of($name);
    my @cases   = (substr($name, 0, 3) . "\tX" => "$name X");
    for my $option (@options) {
        push @cases, "$name $option\tX" => "$name $option X"
            if !grep { /\A\Q$option\E./x } @options;
    }
    push @cases, "$name --serv\tng\t" => "$name --service nginx.service"
        if grep { $_ eq '--service' } @options;
    push @cases,
        "$name zebra-d\t"         => "$name zebra-daemon",
        "$name -- zebra-d\tonl\t" => "$name -- zebra-daemon only.cnf",
        if ($row->{operands} // q{}) eq 'command';
    return @cases;
}

my @cases = (
    (map { cases_of($_->@*) } pairs Fastaes::Command::commands()),
    "--vers\t"                => '--version',
    "enable --dry\t"          => 'enable --dry-run',
    "enable --config onl\t"   => 'enable --config only.cnf',
    "enable --config=onl\t"   => 'enable --config only.cnf',
    "bench --libcrypto onl\t" => 'bench --libcrypto only.cnf',
    "status $$\tX"            => "status $$ X",
    "bench --size onl\tX"     => 'bench --size onlX',
    "disable --papers\tX"     => 'disable --papersX',
);

sub type_into ($shell, @lines) {
    my $log   = write_file(scratch_folder() . '/log', q{});
    my @input = (
        "cd '$folder'; PATH=\$PWD:\$PATH; unset HISTFILE; $shell->{start}",
        qq{fastaes() { echo "\$*" >>'$log'; }},
        (map { "fastaes $_" } @lines), 'exit'
    );
    must_run(
        [qw(script --quiet --return --command), $shell->{command}, '/dev/null'],
        input => write_file(scratch_folder() . '/input', join q{}, map { "$_\n" } @input),
        env   => {TERM => 'vt100', INPUTRC => '/dev/null'}
    );
    return split /\n/x, read_file($log);
}

for my $name (sort keys %SHELLS) {
    subtest $name => sub {
        plan skip_all => "$SHELLS{$name}{needs} is missing" if !-e $SHELLS{$name}{needs};
        plan skip_all => 'script is not installed'          if !find_program('script');
        my @results = type_into($SHELLS{$name}, pairkeys @cases);

        # zsh ends an option that takes a value with an equals sign, which means the same.
        is shift(@results) =~ tr/=/ /r, $_, $_ for pairvalues @cases;
    };
}

done_testing;
