package Fastaes::Report;

# What `enable` and `disable` tell a person, or a script.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                  qw(import);
use Fastaes::Switch::Edits    qw(diff_of effective);
use Fastaes::Json             qw(boolean print_json);
use Fastaes::Process::Restart qw(show_restarts);

our @EXPORT_OK = qw(reporting);

# Calls $action, prints the outcome that it returns, and returns the exit status. An outcome has:
#   config, edits     the file that it concerns, and what was done or would be
#   summary           a sentence for the state that results
#   warnings, notes   sentences about what may need attention, and about limits
#   restarts          as Fastaes::Process::Restart::find_restarts gives them
#   modes, gains, kernel   for `enable`
#   error             why the command fails after all
sub reporting ($options, $action) {
    my $outcome = eval { $action->() } // {error => $@, is_refused => 1};
    $outcome->{$_} //= [] for qw(edits warnings notes modes);
    $outcome->{edits} = [effective($outcome->{edits}->@*)];

    if    ($options->{json})        { _print_json($outcome, $options->{'dry-run'}) }
    elsif (!$outcome->{is_refused}) { _print_text($outcome, $options->{'dry-run'}) }
    die $outcome->{error} =~ s/\n\z//xr, "\n" if $outcome->{error};
    return 0;
}

sub _print_json ($outcome, $is_dry_run) {
    my $gains   = $outcome->{gains} // {};
    my ($error) = split /\n/x, $outcome->{error} // q{};
    return print_json(
        {
            changed => boolean(scalar $outcome->{edits}->@*),
            dry_run => boolean($is_dry_run),
            error   => $error,
            files   => [map { $_->{path} } $outcome->{edits}->@*],
            gains   => {map { $_ => $gains->{$_}{gain} } keys $gains->%*},
            restart =>
                [map { +{$_->%{qw(name pid unit)}} } ($outcome->{restarts}{programs} // [])->@*],
            $outcome->%{qw(config kernel modes notes warnings)},
        }
    );
}

sub _print_text ($outcome, $is_dry_run) {
    if (!$outcome->{edits}->@*) {
        say "Nothing changed: $outcome->{summary}.";
    }
    elsif ($is_dry_run) {
        print diff_of($outcome->{edits}->@*);
        say 'Nothing changed: this is a dry run.';
    }
    else {
        say "Changed $outcome->{config}: $outcome->{summary}.";
    }
    say 'Modes: ', join q{,}, $outcome->{modes}->@* if $outcome->{modes}->@*;
    _print_gains($outcome);
    say "Warning: $_." for $outcome->{warnings}->@*;
    say "Note: $_."    for $outcome->{notes}->@*;
    show_restarts($outcome->{restarts}) if $outcome->{restarts} && !$is_dry_run;
    return;
}

sub _print_gains ($outcome) {
    my %gains = ($outcome->{gains} // {})->%* or return;
    my %is_on = map { $_ => 1 } $outcome->{modes}->@*;
    say "Measured here, with the kernel $outcome->{kernel} against OpenSSL's own code:";
    for my $mode (grep { $gains{$_} } $outcome->{modes}->@*, grep { !$is_on{$_} } sort keys %gains)
    {
        my $figures =
            defined $gains{$mode}{gain}
            ? sprintf '%.2f times as fast (%.2f to %.2f)', $gains{$mode}->@{qw(gain least most)}
            : 'this OpenSSL has none of its own';
        printf "    %-8s %s%s\n", $mode, $figures, $is_on{$mode} ? q{} : ', and left off';
    }
    return;
}

1;
