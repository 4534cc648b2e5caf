package Fastaes::Process::Restart;

# Lists the running programs that have yet to read a changed config.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter      qw(import);
use Fastaes::File qw(is_same_file);
use Fastaes::Process
    qw(all_processes environment_value has_openssl mapped_code proc_folder service_of);
use Fastaes::Process::Usage qw(process_usage);
use List::Util              qw(any);

our @EXPORT_OK = qw(find_restarts show_restarts);

my %IS_STALE_AFTER = (
    enable  => {'not-loaded' => 1, replaced => 1},
    disable => {used         => 1, replaced => 1, idle     => 1},
    change  => {'not-loaded' => 1, used     => 1, replaced => 1, idle => 1},
);

# $action is 'enable', 'disable' or 'change'. Returns {programs, hidden, private_config}. A program is
# {pid, name, unit, is_guess}, where a guess is one that has overwritten its environment.
sub find_restarts ($config, $system_config, $action) {
    my $is_system = is_same_file($config, $system_config);
    my (%stale, $hidden);
    for my $process (all_processes()) {
        my $pid   = $process->{pid};
        my $files = mapped_code($pid);
        $hidden ||= !$files && $!{EACCES};
        next if !$files || !has_openssl($files);

        my ($is_intact, $chosen) = environment_value($pid, 'OPENSSL_CONF');
        my $path = $chosen // ($is_intact ? $system_config : undef);
        next if !_is_same_file_for($pid, $path // $config, $config);

        my $state = process_usage($pid)->{state};
        $hidden ||= $state eq 'no-permission';
        $stale{$pid} = {$process->%*, is_guess => !defined $path && !$is_system}
            if $IS_STALE_AFTER{$action}{$state} || $state eq 'no-permission';
    }

    # A server's workers restart with it.
    my @programs = grep { !$stale{$_->{parent}} || $stale{$_->{parent}}{name} ne $_->{name} }
        sort { $a->{pid} <=> $b->{pid} } values %stale;
    return {
        programs => [
            map { +{$_->%{qw(pid name is_guess)}, unit => scalar service_of($_->{pid})} } @programs
        ],
        hidden         => !!$hidden,
        private_config => $action ne 'disable' && !$is_system ? $config : undef,
    };
}

sub show_restarts ($restarts) {
    say "Only programs started with OPENSSL_CONF=$restarts->{private_config} read this file."
        if defined $restarts->{private_config};
    _print_programs($restarts->{programs}->@*);
    say 'Some processes could not be inspected: that takes root, with CAP_SYS_PTRACE.'
        if $restarts->{hidden};
    return;
}

sub _print_programs (@programs) {
    say @programs
        ? 'Restart these programs for the change to reach them:'
        : 'No running program needs a restart.';
    for my $program (@programs) {
        say "    $program->{name}",
            !$program->{pid}
            ? ()
            : (
            " (PID $program->{pid})",
            $program->{unit}     ? ", in $program->{unit}"   : q{},
            $program->{is_guess} ? ', if it reads this file' : q{}
            );
    }
    say 'A reload is not enough for nginx: restart it, or upgrade its binary with USR2.'
        if any { $_->{name} =~ /\Anginx(?:[.]service)?\z/x } @programs;
    return;
}

# A container has its own files under the same names.
sub _is_same_file_for ($pid, $path, $config) {
    my $folder = proc_folder($pid);
    return is_same_file("$folder/cwd/$path", $config) if $path !~ m{\A/}x;
    return is_same_file("$folder/root",      q{/}) && is_same_file($path, $config);
}

1;
