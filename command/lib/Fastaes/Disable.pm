package Fastaes::Disable;

# `fastaes disable`: take out what `enable` added. It must work when nothing else does, so it needs
# neither the module nor a config that OpenSSL can read.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Fastaes::Blocks  qw(remove_blocks);
use Fastaes::File    qw(has_hard_links lock_folder_of print_diff read_file replace_file resolve);
use Fastaes::Restart qw(print_restarts);

our @EXPORT_OK = qw(disable);

sub disable ($tree, $options) {
    my $config = resolve($options->{config} // $tree->{probe}->facts->{config});
    my $lock   = lock_folder_of($config);
    my $old    = read_file($config);
    my $new;
    eval { $new = remove_blocks($old); 1 }
        or die "cannot disable fastaes in $config: ", $@ =~ s/\n\z//xr, ".\nNothing changed.\n";

    my $provider = $tree->{probe}->settings($new // q{})->fastaes_provider('openssl_conf');
    my $remains  = $provider && $provider->{is_active};

    if (($new // q{}) eq ($old // q{})) {
        say "Nothing changed: ",
            $remains ? "$config has no fastaes block." : "fastaes is not enabled in $config.";
    }
    elsif ($options->{'dry-run'}) {
        print_diff($config, $old, $new);
        say 'Nothing changed: this is a dry run.';
    }
    else {
        my $is_linked = has_hard_links($config);
        if (defined $new) { replace_file($config, $old, $new) }
        else              { unlink $config or die "cannot remove $config: $!\n" }
        undef $lock;
        say "Changed $config: ",
            $remains ? 'the fastaes block is removed.' : 'fastaes is disabled.';
        say 'Warning: its other hard links keep the old text.' if $is_linked;
        print_restarts($tree->{probe}, $config, 'disable')     if !$remains;
    }
    die "lines written by hand, in $config or in a file that it includes, still activate "
        . "fastaes: remove them by hand\n"
        if $remains;
    return 0;
}

1;
