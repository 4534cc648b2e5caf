package Fastaes::Command::Enable;

# `fastaes enable`: find edits that pass their trial, and only then make them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                  qw(import);
use Fastaes::Switch::Caveats  qw(notes_on warnings_about);
use Fastaes::Switch::Copy     qw(copy_holder existing_copy);
use Fastaes::Switch::Edits    qw(apply_edits effective);
use Fastaes::File             qw(has_hard_links is_same_file lock_folder_of resolve);
use Fastaes::Switch::Proposal qw(propose);
use Fastaes::Process::Restart qw(find_restarts);
use Fastaes::Switch::Service;
use Fastaes::Switch::Site;
use List::Util qw(first);

our @EXPORT_OK = qw(enable);

# Returns an outcome for Fastaes::Report.
sub enable ($tree, $options) {
    my $facts = $tree->{probe}->facts;
    my $site =
        Fastaes::Switch::Site->new($options->{config} // $facts->{config}, $facts->{system_config});
    my $output  = defined $options->{output} ? resolve($options->{output}) : $site->path;
    my $lock    = lock_folder_of($output);
    my $service = defined $options->{service} && Fastaes::Switch::Service->new($options->{service});

    die "$output is not a regular file\n" if -e $output && !-f _;

    my $outer =
          $service                           ? $service->holder($site)
        : is_same_file($output, $site->path) ? existing_copy($site)
        :                                      copy_holder($tree->{probe}, $site, $output);
    my $proposal = propose($tree, $site, $options->%{qw(module modes)}, outer => $outer);
    _refuse($proposal, $proposal->{refusal}) if $proposal->{refusal};

    my @edits = effective($proposal->{edits}->@*, $service ? $service->addition($outer->path) : ());

    # A run that changes nothing measures only if the figures are asked for.
    my $wants_gains = @edits || $options->{json} || defined $options->{'min-gain'};
    my $gains       = $wants_gains ? _gains($proposal, $options->{'min-gain'}) : undef;
    _carry_out($proposal, $service, $options->{'dry-run'}, @edits);
    undef $lock;

    my $config = $outer ? $outer->path : $proposal->{holder}->path;
    return {
        config   => $config,
        edits    => \@edits,
        summary  => _summary($proposal, $config, $service, scalar @edits),
        modes    => $proposal->{modes},
        gains    => $gains,
        kernel   => $proposal->{load}{report} =~ s/\Akernel=|[ ].*//gxr,
        warnings => [warnings_about($proposal), $gains ? _losses($proposal, $gains) : ()],
        notes    => [@edits                            ? notes_on($proposal)        : ()],
        restarts => $service ? $service->restarts(scalar @edits) : _restarts($proposal, @edits),
    };
}

# Where the config had fastaes before, the programs that have loaded it are out of date too.
sub _restarts ($proposal, @edits) {
    my ($probe, $outer) = ($proposal->{probe}, $proposal->{options}{outer});
    my $config    = $outer ? $outer->path : $proposal->{site}->entrance;
    my $is_change = @edits && $probe->settings($proposal->{present})->fastaes_provider;
    return find_restarts($config, $probe->facts->{system_config}, $is_change ? 'change' : 'enable');
}

# Refuses if they fall short of --min-gain.
sub _gains ($proposal, $least) {
    my $gains = $proposal->{gain}->of($proposal->{modes}->@*, $proposal->{losses}->@*);
    return $gains if !defined $least;

    my $mode = first { defined(($gains->{$_} // {})->{gain}) } $proposal->{modes}->@*;
    return $gains if $mode && $gains->{$mode}{gain} >= $least;

    delete $proposal->{plan};    # adding its lines by hand would not help
    return _refuse($proposal,
        $mode
        ? "the gain in $mode is $gains->{$mode}{gain}, below --min-gain $least"
        : 'the gain could not be measured, so --min-gain is not met');
}

sub _losses ($proposal, $gains) {
    return 'the gain could not be measured' if !$gains->%*;
    my @losses = grep { ($gains->{$_} // {})->{is_loss} } $proposal->{modes}->@* or return;
    return
          'fastaes is a loss here in '
        . join(q{,}, @losses)
        . '. Unless you want its '
        . 'constant-time code, choose other --modes or run `fastaes disable`';
}

sub _carry_out ($proposal, $service, $is_dry_run, @edits) {
    my $linked = first { $_->{model} && !$_->{write} && has_hard_links($_->{path}) } @edits;
    _refuse($proposal, "$linked->{path} has other hard links, which would keep the old text")
        if $linked;
    return if $is_dry_run || !@edits;

    my $check = sub { $proposal->{check}->(); $service->verify if $service };
    eval { apply_edits(\@edits, $check); 1 } or _refuse($proposal, $@);
    $service->reload if $service;
    return;
}

sub _summary ($proposal, $config, $service, $changes) {
    my $scope = $service ? ' for ' . $service->name : q{};
    return "fastaes is enabled$scope" if $changes;
    return "fastaes is already enabled$scope in $config"
        . ($proposal->{by_hand} ? ', by hand or by a file that it includes' : q{});
}

sub _refuse ($proposal, $cause) {
    chomp $cause;
    my @advice = $proposal->{plan} && !$proposal->{options}{outer} ? _advice($proposal) : ();
    die join("\n",
        "cannot enable fastaes in ${\ $proposal->{site}->path}: $cause.",
        'Nothing changed.', @advice),
        "\n";
}

sub _advice ($proposal) {
    my ($top, $end) = map {
        [map { "    $_" } $_->@*]
    } $proposal->{plan}->@{qw(first last)};
    return (
        q{},
        'Fix that and try again. If no program on OpenSSL 1.x reads the file, you can instead',
        'add these lines by hand at its top,',
        $proposal->{plan}{is_generic}
        ? 'with the names of your own sections where you have them,'
        : (),
        $top->@*,
        $end->@* ? ('and these at its end,', $end->@*) : (),
        'and check the result with `fastaes status` before you restart anything.'
    );
}

1;
