package Fastaes::Command::Run;

# `fastaes run`: become a command, with the preload library. No file is written, and no process is
# left in between, so signals and the exit status need no passing on.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                   qw(import);
use Fastaes::Process::Program  qw(find_command);
use Fastaes::Switch::Diagnosis qw(fips_host module_problem);
use Fastaes::Switch::Preload   qw(preload_library preload_trial settings_variables with_library);
use File::Basename             qw(basename dirname);
use File::Spec;

our @EXPORT_OK = qw(run_command);

my $CANNOT_RUN = 126;

sub run_command ($tree, $options, $program, @command) {
    die "$_, and fastaes is not FIPS-validated\n" for fips_host();
    my $module = File::Spec->rel2abs($options->{module} // $tree->{module});
    local %ENV = (
        %ENV,
        settings_variables($tree, $module, $options->%{modes}),
        map { (OPENSSL_CONF => File::Spec->rel2abs($_)) } $options->{config} // ()
    );
    delete $ENV{FASTAES_MODULE} if $module eq $tree->{module};
    die "$_\n" for module_problem($module, $tree->{probe}->load($module, modes => 'auto'));

    my %preload = _preload_variables(preload_library($tree));
    my $config  = $ENV{OPENSSL_CONF} // $tree->{probe}->system_config;
    print {*STDERR} "fastaes: $command[0] may run without fastaes: $_\n"
        for find_command($program)->{obstacle} // preload_trial($tree->{probe}, $config, %preload);

    local @ENV{keys %preload} = values %preload;
    no warnings qw(exec);    ## no critic (ProhibitNoWarnings)
    exec {$program} @command or print {*STDERR} "fastaes: cannot run $command[0]: $!\n";
    return $CANNOT_RUN;
}

# LD_LIBRARY_PATH can hold a space, which LD_PRELOAD cannot.
sub _preload_variables ($library) {
    return (LD_PRELOAD => with_library($ENV{LD_PRELOAD}, $library))
        if $library !~ /\s/x || $library =~ /[:;\$]/x;
    return (
        LD_PRELOAD      => with_library($ENV{LD_PRELOAD}, basename($library)),
        LD_LIBRARY_PATH => join(q{:}, $ENV{LD_LIBRARY_PATH} || (), dirname($library)),
    );
}

1;
