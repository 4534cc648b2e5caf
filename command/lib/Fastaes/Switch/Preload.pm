package Fastaes::Switch::Preload;

# What `run` and `--service` share: the variables that give a program fastaes through the preload
# library (provider/preload.c), and a trial of them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                   qw(import);
use Fastaes::File              qw(read_file);
use Fastaes::Switch::Diagnosis qw(fips_config is_chosen);
use Fastaes::Switch::Trial     qw(harm);
use File::Basename             qw(basename dirname);

our @EXPORT_OK =
    qw(is_ours libraries_in preload_library preload_trial settings_variables with_library);

my $LIBRARY = 'fastaes-preload.so';

sub preload_library ($tree) {
    my $library = dirname($tree->{module}) . "/$LIBRARY";
    die "the preload library $library is missing\n" if !-f $library;
    return $library;
}

sub is_ours ($library) {
    return basename($library) eq $LIBRARY;
}

# The entries of a value of LD_PRELOAD.
sub libraries_in ($value) {
    return grep { length } split /[ :]/x, $value // q{};
}

# Ours comes last, so that it hides no function of the others.
sub with_library ($value, $library) {
    die "LD_PRELOAD cannot name $library, since it has no way to quote a space, a colon or a "
        . "dollar sign: install fastaes elsewhere\n"
        if $library =~ /[\s:\$]/x;
    return join q{:}, (grep { !is_ours($_) } libraries_in($value)), $library;
}

# The library needs to be told only what is unusual.
sub settings_variables ($tree, $module, %settings) {
    return ($module eq $tree->{module} ? () : (FASTAES_MODULE => $module),
        map { ("FASTAES_\U$_" => $settings{$_}) } grep { length $settings{$_} } keys %settings);
}

# Dies if these variables would harm a program that reads $config. If they would merely give it
# nothing, returns the reason.
sub preload_trial ($probe, $config, %variables) {
    my $with = $probe->program(%variables, OPENSSL_CONF => $config);
    if (!is_chosen($with)) {
        die "$_\n" for fips_config($probe->trial(read_file($config) // q{})->{settings});
        return "the preload library does not load the module into this machine's OpenSSL: it "
            . 'needs glibc and libgcc_s, and does not work on 32-bit Arm'
            if !exists $with->{providers}{fastaes};
        return "with $config, another provider is chosen for AES, or none";
    }
    my $without = $probe->program(OPENSSL_CONF => $config);
    die "in a trial with $config, $_\n" for $without->{random} ? harm($without, $with) : ();
    return;
}

1;
