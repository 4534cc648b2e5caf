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
use Fastaes::Probe;
use Fastaes::Process::Status     qw(machine_status process_status);
use Fastaes::Command::Profile    qw(profile);
use Fastaes::Process::Program    qw(find_command);
use Fastaes::Process::Prometheus qw(prometheus_status);
use Fastaes::Report              qw(reporting);
use Fastaes::Command::Run        qw(run_command);
use Fastaes::Command::Status     qw(status);
use Getopt::Long;
use List::Util   qw(first pairkeys);
use Scalar::Util qw(looks_like_number);

# So that a half-written file is removed. A signal that nohup ignores stays ignored.
use sigtrap qw(die untrapped HUP INT QUIT TERM);

my ($REFUSED, $BAD_USAGE, $CANNOT_TELL) = (1, 2, 3);

# Besides its `usage` and `summary`, a command has:
#   options    in Getopt::Long's notation; without them, it reads its own
#   operands   'pid' for an optional PID, or 'command' for a command line, which gains its
#              program's path in front
#   misuse     returns a complaint about arguments that do not go together
#   run        takes the tree, the options and the operands, and returns the exit status
#   reports    whether `run` returns an outcome for Fastaes::Report instead
#   failure    the exit status if `run` dies
my @COMMANDS = (
    profile => {
        usage    => ['[--seconds N] [--json] [--output FILE] -- COMMAND...'],
        summary  => 'run a command as it is, and tell what fastaes would save it',
        options  => [qw(seconds=f json output=s)],
        operands => 'command',
        misuse   => \&_profile_misuse,
        run      => \&profile,
    },
    run => {
        usage    => ['[--config FILE] [--module FILE] [--modes LIST] -- COMMAND...'],
        summary  => 'run one command with fastaes, and change nothing else',
        options  => [qw(config=s module=s modes=s)],
        operands => 'command',
        misuse   => \&_enable_misuse,
        run      => \&run_command,
    },
    enable => {
        usage => [
            '[--config FILE] [--service UNIT | --output FILE] [--module FILE]',
            ' [--modes LIST] [--min-gain X] [--dry-run] [--json]',
        ],
        summary => 'make OpenSSL prefer fastaes, after a trial',
        options => [qw(config=s service=s output=s module=s modes=s min-gain=f dry-run json)],
        misuse  => \&_enable_misuse,
        run     => \&enable,
        reports => 1,
    },
    disable => {
        usage   => ['[--config FILE | --service UNIT] [--dry-run] [--json]'],
        summary => 'take out exactly what enable added',
        options => [qw(config=s service=s dry-run json)],
        misuse  => \&_disable_misuse,
        run     => \&disable,
        reports => 1,
    },
    status => {
        usage    => ['[--config FILE] [--json]', 'PID [--json]', '--all [--json]', '--prometheus'],
        summary  => 'tell which provider programs get, or whether a process has used fastaes',
        options  => [qw(config=s json all prometheus)],
        operands => 'pid',
        misuse   => \&_status_misuse,
        run      => \&_status,
        failure  => $CANNOT_TELL,
    },
    bench => {
        usage   => ['[OPTION...]'],
        summary => q{compare fastaes with OpenSSL's own code (see fastaes bench --help)},
        run     => \&_bench,
    },
);

my $OPTIONS = <<'END';
  --config FILE    the OpenSSL config (default: the one that OpenSSL would read)
  --module FILE    the module to enable (default: the one that came with this command)
  --service UNIT   switch only this systemd service
  --modes LIST     the modes to take over, with commas, or `all` (default: for enable, those
                   that measure no loss here, and for run, all)
  --min-gain X     refuse unless fastaes is at least X times as fast
  --output FILE    write the merged config here, and leave the config as it is;
                   for profile, write the report here and not to standard error
  --dry-run        print the diff, and change nothing
  --json           print JSON
  --seconds N      stop the profiled command after this long
  --all            list every process that has libcrypto
  --prometheus     print the processes' states and counters for node_exporter
END

my $EXIT_STATUS = <<'END';
Exit status: 0 done or in use, 1 refused or not in use, 2 bad usage, 3 status cannot tell.
END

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
        probe  => Fastaes::Probe->new($paths->{probe}),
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

sub _dispatch ($name, $command, $tree, @operands) {
    my %options;
    my $complaint = $command->{options} && _take_options($command, \@operands, \%options);
    return _print(_help()) if $options{help} && !$complaint;

    $complaint ||= _operand_misuse($name, $command, @operands) if $command->{options};
    $complaint ||= $command->{misuse}->(\%options, @operands)  if $command->{misuse};
    return _bad_usage($complaint) if $complaint;

    my $action = sub { _run($command, $tree, \%options, @operands) };
    return
        eval { $command->{reports} ? reporting(\%options, $action) : $action->() }
        // _fail($command->{failure} // $REFUSED, $@);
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
    $parser->getoptionsfromarray($arguments, $options, 'help|h', $command->{options}->@*);

    # Getopt::Long lets a decimal comma through.
    $complaint //= "--$_ needs a number, such as 1.5"
        for grep { !looks_like_number($options->{$_} // 0) }
        map { /(.+)=f\z/x } $command->{options}->@*;
    return $complaint;
}

sub _operand_misuse ($name, $command, @operands) {
    my $kind = $command->{operands} // 'none';
    return @operands ? undef : "$name needs a command to run" if $kind eq 'command';
    shift @operands if $kind eq 'pid' && @operands && $operands[0] =~ /\A\d+\z/xa;
    return @operands ? "$name does not take \"$operands[0]\"" : undef;
}

sub _profile_misuse ($options, @) {
    return ($options->{seconds} // 1) > 0 ? undef : '--seconds must be above 0';
}

sub _disable_misuse ($options) {
    return '--service and --config do not go together'
        if defined $options->{service} && defined $options->{config};
    return;
}

sub _enable_misuse ($options, @) {
    return '--service and --output do not go together'
        if defined $options->{service} && defined $options->{output};
    return '--modes needs a list of modes'   if ($options->{modes}      // 'all') !~ /\w/x;
    return '--min-gain must not be negative' if ($options->{'min-gain'} // 0) < 0;
    return;
}

sub _status_misuse ($options, $pid = undef) {
    my @forms = (
        (map { "--$_" } grep { defined $options->{$_} } qw(config all prometheus)),
        defined $pid ? 'a PID' : ()
    );
    push @forms, '--json' if $options->{prometheus} && $options->{json};
    return @forms > 1 ? "$forms[0] does not apply to $forms[1]" : undef;
}

sub _status ($tree, $options, $pid = undef) {
    return prometheus_status()              if $options->{prometheus};
    return machine_status($options->{json}) if $options->{all};
    return defined $pid ? process_status($pid, $options->{json}) : status($tree, $options);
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
sub _usage () {
    my %commands = commands();
    my @lines;
    for my $name (pairkeys commands()) {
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
    return join "\n", _usage(), $summaries, $OPTIONS, $EXIT_STATUS;
}

sub _print ($text) {
    print $text;
    return 0;
}

sub _bad_usage ($complaint) {
    return _fail($BAD_USAGE, "$complaint\n" . _usage());
}

sub _fail ($status, $message) {
    print {*STDERR} "fastaes: $message";
    return $status;
}

1;
