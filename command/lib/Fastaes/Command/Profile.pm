package Fastaes::Command::Profile;

# `fastaes profile -- COMMAND`: which ciphers does it use, and what would fastaes save?

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd        qw(abs_path);
use Exporter   qw(import);
use List::Util qw(max reduce sum0 uniq);
use POSIX      qw(SIGINT);
use SelectSaver;

use Fastaes::Json            qw(print_json);
use Fastaes::Profile::Advice qw(advice verdict);
use Fastaes::Profile::Counts;
use Fastaes::Profile::Job    qw(run_job);
use Fastaes::Profile::Saving qw(data_rows predict_saving);
use Fastaes::Profile::Table  qw(profile_text);

our @EXPORT_OK = qw(profile);

# Returns the command's exit status.
sub profile ($tree, $options, $program, @command) {

    # Whatever can fail does so before the command has run for an hour.
    -r or die "its helper $_ is missing\n" for $tree->@{qw(reaper preload bench)};
    my $offer  = _ask_module($tree);
    my $output = _open_output($options->{output});

    # The arguments stay out of the report, since they may hold a key.
    my $run = _observe($tree, $options, $program, @command);
    return $run->{exit} if $run->{failed};

    my $report = {_assess($tree, $offer, $run), command => [$command[0]]};
    {
        my $selected = SelectSaver->new($output);
        $options->{json} ? print_json($report) : print profile_text($report);
    }
    close $output or die "cannot write the report: $!\n";

    # A shell leaves its loop after Ctrl-C only if the command died of it.
    local $SIG{INT} = 'DEFAULT';
    kill 'INT', $$ if $run->{signal} == SIGINT;
    return $run->{exit};
}

# Standard output belongs to the command.
sub _open_output ($path) {
    my ($mode, $target) = defined $path ? ('>', $path) : ('>&', \*STDERR);
    open my $output, $mode, $target or die 'cannot write ', $path // 'the report', ": $!\n";
    return $output;
}

# {modes, ciphers, report}: the modes that `enable` would turn on, and all the ciphers that it can.
sub _ask_module ($tree) {
    my $load = sub ($modes) {
        local $ENV{FASTAES_MODES} = $modes;
        return $tree->{probe}->load($tree->{module});
    };
    my ($usual, $full) = map { $load->($_) } $ENV{FASTAES_MODES} || 'auto', 'all';
    my $error = $usual->{error} // $full->{error};
    die "cannot load $tree->{module}: $error\n" if $error;
    return {$usual->%{qw(modes report)}, ciphers => {map { uc($_) => 1 } $full->{ciphers}->@*}};
}

sub _observe ($tree, $options, $path, @command) {
    my $counts  = Fastaes::Profile::Counts->new;
    my $library = abs_path($tree->{preload});

    # LD_PRELOAD has no way to quote these.
    if ($library =~ /[\s:\$]/x) {
        my $link = $counts->folder . '/profile.so';
        die "cannot preload $library: its path has a space, a colon or a dollar sign\n"
            if $link =~ /[\s:\$]/x || !symlink $library, $link;
        $library = $link;
    }

    # A program built with AddressSanitizer would exit on finding a library before its own.
    local $ENV{ASAN_OPTIONS}    = join q{:}, 'verify_asan_link_order=0', $ENV{ASAN_OPTIONS} // ();
    local $ENV{FASTAES_PROFILE} = $counts->path;
    my $outcome = run_job(
        reaper    => $tree->{reaper},
        preload   => join(q{:}, $ENV{LD_PRELOAD} || (), $library),
        path      => $path,
        arguments => \@command,
        seconds   => $options->{seconds},
    );
    return {$outcome->%*, $counts->totals->%*};
}

sub _assess ($tree, $offer, $run) {
    my @warnings = _warnings($offer, $run);
    my @ciphers;
    for my $cipher (grep { $_->{keys} || data_rows($_) } $run->{ciphers}->@*) {
        my $prospect = eval { _prospect($tree, $offer, $cipher, \@warnings) } // do {
            push @warnings, "$cipher->{cipher} could not be timed: " . $@ =~ s/\n\z//xr;
            +{fastaes => 'unknown'};
        };
        push @ciphers,
            {
            mode          => undef,
            kernel        => undef,
            saved_seconds => undef,
            _summary($cipher), $prospect->%*
            };
    }

    # Linux does not add up the time of children whose parent ignores SIGCHLD.
    my $cpu = max(1e-6, $run->{cpu_seconds}, sum0 map { $_->{seconds} } @ciphers);
    for my $cipher (@ciphers) {
        $cipher->{share}  = $cipher->{seconds} / $cpu;
        $cipher->{saving} = $cipher->{saved_seconds} && $cipher->{saved_seconds} / $cpu;
    }
    my $saving   = sum0 map { $_->{saving} } grep         { $_->{fastaes} eq 'default' } @ciphers;
    my $optional = sum0 map { max(0, $_->{saving}) } grep { $_->{fastaes} eq 'optional' } @ciphers;

    my %report = (
        $run->%{qw(exit seconds)},
        cpu_seconds           => $cpu,
        programs_followed     => $run->{programs},
        programs_with_openssl => $run->{openssl_programs},
        modes                 => $offer->{modes},
        ciphers               => [sort { $b->{share} <=> $a->{share} } @ciphers],
        saving                => $saving,
        saving_with_modes     => $saving + $optional,
        warnings              => [uniq @warnings],
    );
    return (%report, verdict => verdict(\%report), advice => [advice(\%report)]);
}

# The typical size is that of the calls which carry the most data.
sub _summary ($cipher) {
    my @rows    = data_rows($cipher);
    my $fullest = reduce { $a->{bytes} > $b->{bytes} ? $a : $b } @rows;
    return (
        $cipher->%{qw(cipher provider openssl programs keys)},
        calls        => sum0(map { $_->{calls} } @rows),
        bytes        => sum0(map { $_->{bytes} } @rows),
        typical_size => $fullest ? int(0.5 + $fullest->{bytes} / $fullest->{calls}) : 0,
        seconds      => sum0(map { $_->{seconds} } $cipher->{rows}->@*),
    );
}

# What fastaes can do for a cipher. The man page explains the values of `fastaes`.
sub _prospect ($tree, $offer, $cipher, $warnings) {
    return {fastaes => 'active'}  if $cipher->{provider} =~ /fastaes/ix;
    return {fastaes => 'lacking'} if !$offer->{ciphers}{$cipher->{cipher}};
    return {fastaes => 'foreign'} if $cipher->{provider} ne 'default';

    my $saving = predict_saving($tree, $cipher);
    my ($used, $raced) = map { s/\A(\d+[.]\d+).*/$1/xr } $cipher->{openssl}, $saving->{openssl};
    push $warnings->@*, "the program has OpenSSL $used, but the saving was timed against $raced"
        if $used ne $raced;

    my $is_offered = grep { $_ eq $saving->{mode} } $offer->{modes}->@*;
    return {
        $saving->%{qw(mode kernel)},
        saved_seconds => $saving->{seconds},
        fastaes       => $is_offered ? 'default' : 'optional',
    };
}

sub _warnings ($offer, $run) {
    my @warnings;
    push @warnings, "fastaes offers no cipher on this CPU ($offer->{report})"
        if !$offer->{ciphers}->%*;
    push @warnings, "$run->{lost_calls} calls are left out, since there were too many ciphers"
        if $run->{lost_calls};
    push @warnings, "these processes did not stop, and still run: $run->{left_running}->@*"
        if $run->{left_running}->@*;
    return @warnings;
}

1;
