package kernels::Schedules;

# Reads schedules.txt: how each hardware kernel merges AES and GHASH. modes::Gcm explains the columns.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter       qw(import);
use File::Basename qw(dirname);
use Perlasm::Unit  qw(read_input);

our @EXPORT_OK = qw(schedules_of schedule_row);

my @COLUMNS = qw(pattern head_start late);

# By the name of the loop, such as encrypt_cached.
sub schedules_of ($kernel) {
    my %schedules;
    for my $line (split /\n/xms, read_input(dirname(__FILE__) . '/schedules.txt')) {
        my ($owner, $loop, @columns) = split q{ }, $line;
        $schedules{$loop}->@{@COLUMNS} = @columns if $owner eq $kernel;
    }
    return \%schedules;
}

sub schedule_row ($kernel, $loop, $schedule) {
    return sprintf '%-12s %-18s %-8s %-11s %s', $kernel, $loop, $schedule->@{@COLUMNS};
}

1;
