package Fastaes::Command;

# The command line of `fastaes`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd              qw(abs_path);
use Fastaes::Disable qw(disable);
use Fastaes::Enable  qw(enable);
use Fastaes::Probe;
use Fastaes::ProcessStatus qw(process_status);
use Fastaes::Status        qw(status);
use Getopt::Long           qw(GetOptionsFromArray :config no_auto_abbrev no_ignore_case);
use List::Util             qw(first);
use sigtrap                qw(die HUP INT TERM);    # so that scratch files are removed

my $USAGE = <<'END';
usage: fastaes enable  [--config FILE] [--module FILE] [--output FILE] [--dry-run]
       fastaes disable [--config FILE] [--dry-run]
       fastaes status  [--config FILE] [--json]
       fastaes status  PID [--json]
       fastaes bench   [OPTION...]

  enable    make OpenSSL prefer fastaes for AES-GCM and AES-CTR, after a trial
  disable   take out exactly what enable added
  status    tell which provider programs get, or whether a process has used fastaes
  bench     compare fastaes with OpenSSL's own code (see fastaes bench --help)

  --config FILE   the OpenSSL config (default: the one that OpenSSL would read)
  --module FILE   the module to enable (default: the one that came with this command)
  --output FILE   write the merged config here, and leave the config as it is
  --dry-run       print the diff, and change nothing
  --json          print the status as JSON

Exit status: 0 done or in use, 1 refused or not in use, 2 bad usage, 3 status cannot tell.
END

my ($REFUSED, $BAD_USAGE, $CANNOT_TELL) = (1, 2, 3);

my %COMMANDS = (
    enable  => {run => \&enable,  options => [qw(config=s module=s output=s dry-run)]},
    disable => {run => \&disable, options => [qw(config=s dry-run)]},
    status  => {run => \&status,  options => [qw(config=s json)], failure => $CANNOT_TELL},
);

# $paths has the version, and where this tree keeps its probe, its bench and its module. Returns the
# exit status.
sub main ($paths, $name = undef, @arguments) {
    STDOUT->autoflush;
    my $module = (first { -e } $paths->{modules}->@*) // $paths->{modules}[-1];
    my $tree   = {$paths->%*, module => _without_dots($module)};

    return _bad_usage('a command is missing')   if !defined $name;
    return _print($USAGE)                       if $name =~ /\A(?:--help|-h|help)\z/x;
    return _print("fastaes $tree->{version}\n") if $name eq '--version';
    return _bench($tree, @arguments)            if $name eq 'bench';
    my $command = $COMMANDS{$name} or return _bad_usage("there is no command \"$name\"");

    my (%options, $complaint);
    {
        local $SIG{__WARN__} = sub ($warning) { $complaint //= lcfirst $warning =~ s/\n//xr };
        GetOptionsFromArray(\@arguments, \%options, 'help|h', $command->{options}->@*);
    }
    return _bad_usage($complaint) if $complaint;
    return _print($USAGE)         if $options{help};

    my $pid = $name eq 'status' && ($arguments[0] // q{}) =~ /\A\d+\z/xa ? shift @arguments : undef;
    return _bad_usage("$name does not take \"$arguments[0]\"") if @arguments;
    return _bad_usage('--config does not apply to a PID')
        if defined $pid && defined $options{config};

    return eval {
        defined $pid ? process_status($pid, $options{json}) : _run($command, $tree, \%options);
    } // _fail($command->{failure} // $REFUSED, $@);
}

sub _run ($command, $tree, $options) {
    my $probe = Fastaes::Probe->new($tree->{probe});

    # A config that OpenSSL would read may be missing. One that the user names is a typing error.
    die "cannot read $options->{config}: $!\n"
        if defined $options->{config} && !-e $options->{config};
    $options->{config} //= $probe->facts->{config};
    return $command->{run}->({$tree->%*, probe => $probe}, $options);
}

sub _bench ($tree, @arguments) {
    unshift @arguments, '--module', $tree->{module} if !grep { /\A--module\b/x } @arguments;
    no warnings qw(exec);    ## no critic (ProhibitNoWarnings)
    exec {$tree->{bench}} $tree->{bench}, @arguments
        or return _fail($REFUSED, "cannot run $tree->{bench}: $!\n");
}

# Resolves the folder alone, since the module may be a link that an upgrade moves.
sub _without_dots ($path) {
    my ($folder, $name) = $path =~ m{\A(.*)/([^/]+)\z}xs;
    return (abs_path($folder) // $folder) . "/$name";
}

sub _print ($text) {
    print $text;
    return 0;
}

sub _bad_usage ($complaint) {
    return _fail($BAD_USAGE, "$complaint\n" . $USAGE =~ s/\n\n.*/\n/xsr);
}

sub _fail ($status, $message) {
    print {*STDERR} "fastaes: $message";
    return $status;
}

1;
