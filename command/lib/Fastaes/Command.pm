package Fastaes::Command;

# The command line of `fastaes`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd                       qw(abs_path);
use Fastaes::Command::Disable qw(disable);
use Fastaes::Command::Enable  qw(enable);
use Fastaes::Command::Migrate qw(migrate);
use Fastaes::Command::Profile qw(profile);
use Fastaes::Command::Run     qw(run_command);
use Fastaes::Command::Status  qw(status);
use Fastaes::Switch::Probe;
use Fastaes::Process::Program qw(find_command);
use Fastaes::Command::Report  qw(plain_error reporting);
use Getopt::Long;
use List::Util qw(first pairkeys);

# So that a half-written file is removed. A signal that nohup ignores stays ignored.
use sigtrap qw(die untrapped HUP INT QUIT TERM);

my ($REFUSED, $BAD_USAGE, $CANNOT_TELL) = (1, 2, 3);

my $CHANGE_OPTIONS = <<'END';
  --dry-run        print the diff, and change nothing
  --json           print JSON
END
my $CHANGE_EXITS  = '0 done or nothing to do, 1 refused, 2 bad usage';
my $COMMAND_EXITS = q{the command's own, or 1 refused, 2 bad usage, 126 unusable, 127 not found};

# Besides its `usage`, `summary` and `exits`, a command has:
#   options    its help, from which they are parsed; without them, it reads its own
#   operands   'pid' for an optional PID, or 'command' for a command line, which gains its
#              program's path in front
#   exclusive  lists of options of which only one may be given
#   run        takes the tree, the options and the operands, and returns the exit status
#   reports    whether `run` returns an outcome for Fastaes::Command::Report instead
#   failure    the exit status if `run` dies
my @COMMANDS = (
    profile => {
        usage   => ['[--seconds N] [--json] [--output FILE] -- COMMAND...'],
        summary => 'run a command as it is, and tell what fastaes would save it',
        options => <<'END',
  --seconds N      stop the command after this long
  --json           report in JSON
  --output FILE    write the report here, and not to standard error
END
        exits    => $COMMAND_EXITS,
        operands => 'command',
        run      => \&profile,
    },
    run => {
        usage   => ['[--config FILE] [--module FILE] [--modes LIST] -- COMMAND...'],
        summary => 'run one command with fastaes, and change nothing else',
        options => <<'END',
  --config FILE    give the command this OpenSSL config; default: the one that it would read
  --module FILE    the module; default: the one that came with this command
  --modes LIST     the modes to take over, with commas, or `all`; default: `auto`
END
        exits    => $COMMAND_EXITS,
        operands => 'command',
        run      => \&run_command,
    },
    enable => {
        usage => [
            '[--config FILE] [--service UNIT | --output FILE] [--module FILE]',
            ' [--modes LIST] [--min-gain X] [--dry-run] [--json]',
        ],
        summary => 'switch the machine or one service to fastaes, after a trial',
        options => <<'END' . $CHANGE_OPTIONS,
  --config FILE    the OpenSSL config; default: the one that OpenSSL would read
  --service UNIT   switch only this systemd service, and change no config
  --output FILE    write a copy of the config with fastaes, and leave the config as it is
  --module FILE    the module; default: the one that came with this command
  --modes LIST     the modes to take over, with commas, or `all`; default: as before, or `auto`
  --min-gain X     refuse unless fastaes measures at least X times as fast
END
        exits     => $CHANGE_EXITS,
        exclusive => [[qw(service output)]],
        run       => \&enable,
        reports   => 1,
    },
    disable => {
        usage   => ['[--config FILE | --service UNIT | --all] [--dry-run] [--json]'],
        summary => 'take out exactly what enable added',
        options => <<'END' . $CHANGE_OPTIONS,
  --config FILE    the OpenSSL config; default: the one that OpenSSL would read
  --service UNIT   switch off only this systemd service
  --all            switch off the system's config and every service
END
        exits     => $CHANGE_EXITS,
        exclusive => [[qw(service config all)]],
        run       => \&disable,
        reports   => 1,
    },
    migrate => {
        usage   => ['[--dry-run] [--json]'],
        summary => 'rewrite what an earlier release enabled, and enable nothing else',
        options => $CHANGE_OPTIONS,
        exits   => $CHANGE_EXITS,
        run     => \&migrate,
        reports => 1,
    },
    status => {
        usage => [
            '[--config FILE | --service UNIT] [--json]',
            'PID [--json]', '--all [--json]',
            '--prometheus'
        ],
        summary => 'tell which provider programs get, or whether a process has used fastaes',
        options => <<'END',
  --config FILE    the OpenSSL config; default: the one that OpenSSL would read
  --service UNIT   tell whether this systemd service's processes have fastaes
  --all            list every process that has libcrypto
  --prometheus     print the processes' states and counters for node_exporter
  --json           print JSON
END
        exits     => '0 in use, 1 not in use, 2 bad usage, 3 cannot tell',
        operands  => 'pid',
        exclusive => [[qw(config service all prometheus PID)], [qw(prometheus json)]],
        run       => \&status,
        failure   => $CANNOT_TELL,
    },
    bench => {
        usage   => ['[OPTION...]'],
        summary => q{compare fastaes with OpenSSL's own code},
        run     => \&_bench,
    },
);

# The table above, as pairs of a name and its row.
sub commands () {
    return @COMMANDS;
}

# $paths has the version, and where this tree keeps its helpers and its module. Returns the exit
# status.
sub main ($paths, $name = undef, @arguments) {
    STDOUT->autoflush;
    my $module = (first { -e } $paths->{modules}->@*) // $paths->{modules}[-1];
    my $tree   = {
        $paths->%*,
        module => _without_dots($module),
        probe  => Fastaes::Switch::Probe->new($paths->{probe}),
    };

    return _bad_usage('a command is missing') if !defined $name;
    my $command = {commands()}->{$name};
    my $status =
          $name =~ /\A(?:--help|-h|help)\z/x ? _print(_help())
        : $name eq '--version'               ? _print("fastaes $tree->{version}\n")
        : $command                           ? _dispatch($name, $command, $tree, @arguments)
        :                                      _bad_usage("there is no command \"$name\"");
    close STDOUT or return _fail($command->{failure} // $REFUSED, "cannot write the output: $!\n");
    return $status;
}

# The lines of a help text like "  --config FILE   what it does", each as {name, value, meaning}.
sub options_in ($help) {
    my @options;
    while ($help =~ /^[ ]{2}--([\w-]+) (?:[ ]([A-Z]+)\b)? \s+ (.+)/gmx) {
        push @options, {name => $1, value => $2, meaning => $3};
    }
    return @options;
}

sub _dispatch ($name, $command, $tree, @operands) {
    my %options;
    if ($command->{options}) {
        my $complaint = _take_options($command, \@operands, \%options);
        return _print(_command_help($name, $command)) if $options{help} && !$complaint;
        $complaint //= _operand_misuse($name, $command, @operands)
            // _option_misuse($command, \%options, @operands);
        return _bad_usage($complaint, $name) if $complaint;
    }

    my $action = sub { _run($command, $tree, \%options, @operands) };
    return
        eval { $command->{reports} ? reporting(\%options, $action) : $action->() }
        // _fail($command->{failure} // $REFUSED, plain_error($@));
}

sub _run ($command, $tree, $options, @operands) {

    # A config that OpenSSL would read may be missing. One that the user names is a mistake.
    die "cannot read $options->{config}: $!\n"
        if defined $options->{config} && !-e $options->{config};

    if (($command->{operands} // q{}) eq 'command') {
        my $program = find_command($operands[0]);
        return _fail($program->{exit}, "$program->{error}\n") if $program->{error};
        unshift @operands, $program->{path};
    }
    return $command->{run}->($tree, $options, @operands);
}

# Moves the options out of $arguments, and returns the first complaint. The options of a command
# line belong to its own program.
sub _take_options ($command, $arguments, $options) {
    my $order  = ($command->{operands} // q{}) eq 'command' ? 'require_order' : 'permute';
    my $parser = Getopt::Long::Parser->new(config => [qw(no_auto_abbrev no_ignore_case), $order]);
    my $complaint;
    local $SIG{__WARN__} = sub ($warning) { $complaint //= lcfirst $warning =~ s/\n//xr };
    $parser->getoptionsfromarray($arguments, $options, 'help|h',
        map { $_->{name} . ($_->{value} ? '=s' : q{}) } options_in($command->{options}));
    return $complaint;
}

sub _operand_misuse ($name, $command, @operands) {
    my $kind = $command->{operands} // 'none';
    return @operands ? undef : "$name needs a command to run" if $kind eq 'command';
    shift @operands if $kind eq 'pid' && @operands && $operands[0] =~ /\A\d+\z/xa;
    return @operands ? "$name does not take \"$operands[0]\"" : undef;
}

sub _option_misuse ($command, $options, $pid = undef, @) {
    my %given = ($options->%*, PID => $pid);
    for my $names (($command->{exclusive} // [])->@*) {
        my @given = map { $_ eq 'PID' ? 'a PID' : "--$_" } grep { defined $given{$_} } $names->@*;
        return "$given[0] and $given[1] do not go together" if @given > 1;
    }
    for my $name (grep { defined $given{$_} } qw(seconds min-gain)) {
        return "--$name needs a number, such as 1.5"
            if $given{$name} !~ /\A[-+]?(?:\d+[.]?\d*|[.]\d+)(?:e[-+]?\d+)?\z/xai;
    }
    return '--seconds must be above 0'       if ($given{seconds}    // 1) <= 0;
    return '--min-gain must not be negative' if ($given{'min-gain'} // 0) < 0;
    return '--modes needs a list of modes'   if ($given{modes}      // 'all') !~ /\w/x;
    return;
}

sub _bench ($tree, $, @arguments) {
    unshift @arguments, '--module', $tree->{module} if !grep { /\A--module\b/x } @arguments;
    no warnings qw(exec);    ## no critic (ProhibitNoWarnings)
    exec {$tree->{bench}} $tree->{bench}, @arguments or die "cannot run $tree->{bench}: $!\n";
}

# Resolves the folder alone, since the module may be a link that an upgrade moves.
sub _without_dots ($path) {
    my ($folder, $name) = $path =~ m{\A(.*)/([^/]+)\z}xs;
    return (abs_path($folder) // $folder) . "/$name";
}

# A usage that starts with a space continues the one before.
sub _usage (@names) {
    my %commands = commands();
    my @lines;
    for my $name (@names ? @names : pairkeys commands()) {
        push @lines,
            map { sprintf "%-15s %s\n", /\A[ ]/x ? q{} : "fastaes $name", s/\A[ ]//xr }
            $commands{$name}{usage}->@*;
    }
    return 'usage: ' . join q{ } x length 'usage: ', @lines;
}

sub _help () {
    my %commands  = commands();
    my $summaries = join q{},
        map { sprintf "  %-9s %s\n", $_, $commands{$_}{summary} } pairkeys commands();
    return join "\n", _usage(), $summaries,
        "`fastaes COMMAND --help` describes a command, and `man fastaes` all of them.\n";
}

sub _command_help ($name, $command) {
    return join "\n", _usage($name), "\u$command->{summary}.\n", $command->{options},
        "Exit status: $command->{exits}.\n";
}

sub _print ($text) {
    print $text;
    return 0;
}

sub _bad_usage ($complaint, @names) {
    return _fail($BAD_USAGE, "$complaint\n" . _usage(@names));
}

sub _fail ($status, $message) {
    print {*STDERR} "fastaes: $message";
    return $status;
}

1;
