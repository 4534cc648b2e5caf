#!/usr/bin/env perl

# What a config or a program has chosen still holds with fastaes, under each release of OpenSSL.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(for_each_release);
use Harness::Process qw(find_program must_run);
use Tool             qw(
    compiled config_with enabled encrypting fastaes generating isolate json_of loaded_providers
    new_config state_of succeeds
);

isolate();

my $accelerator = compiled('accelerator.c', undef, qw(-shared -fPIC));
my $ACCELERATOR = "\n[fast]\nmodule = $accelerator\nactivate = 1\n";
my $STOCK       = "openssl_conf = start\n[start]\n";

# The last provider is the one whose place OpenSSL does not sort, so each comes last in turn.
my %ORDERS = (
    'legacy before default'  => "legacy = on\ndefault = on",
    'default before legacy'  => "default = on\nlegacy = on",
    'an accelerator first'   => "turbo = fast\ndefault = on",
    'an accelerator last'    => "legacy = on\ndefault = on\naccelerator = fast",
    'an accelerator between' => "legacy = on\nturbo = fast\ndefault = on",
);
my %texts   = map { $_ => config_with(providers => $ORDERS{$_}) . $ACCELERATOR } keys %ORDERS;
my %configs = map { $_ => [new_config($texts{$_}), enabled($texts{$_})] } keys %texts;

# Someone else's config, around a system's that has fastaes or not.
my $OWN = "[mine]\nlegacy = on\ndefault = on\n[on]\nactivate = 1\n[default]\n";
for my $system (new_config($STOCK), enabled($STOCK)) {
    my $include = ".include $system\n";
    my %around  = (
        'its providers, then the include' => "[start]\nproviders = mine\n$OWN$include",
        'the include, then its providers' => "${include}[start]\nproviders = mine\n$OWN",
        'its query, then the include'     => "[start]\nproviders = mine\nalg_section = query\n"
            . "[query]\ndefault_properties = provider=default\n$OWN$include",
    );
    push $configs{$_}->@*, new_config($around{$_}) for keys %around;
}

my $edited = enabled(config_with(providers => 'default = on'));
write_file($edited, read_file($edited) =~ s/^(?=default[ ]=)/legacy = on\n/xmr);
$configs{'legacy put first after enable'} = [$configs{'legacy before default'}[0], $edited];

sub check_sources ($prefix, $release) {
    my $program = compiled('digest_source.c', $prefix, '-lcrypto');
    my $sources = sub ($config) {
        must_run([$program, qw(RIPEMD-160 MD4 SHA2-256)], env => {OPENSSL_CONF => $config});
    };
    my %before = map { $_ => $sources->($configs{$_}[0]) } keys %configs;
    is_deeply [@before{'legacy before default', 'an accelerator first'}],
        ['legacy legacy default', 'default none turbo'], "$release: the order matters";
    like $before{'its providers, then the include'}, qr/\Alegacy[ ]legacy/x, 'MD4 works';
    is $sources->($configs{$_}[1]), $before{$_}, "$_: $before{$_}" for sort keys %configs;
    is state_of(encrypting($configs{'legacy before default'}[1], "$prefix/bin/openssl")), 'used',
        'and AES is on fastaes';
    return;
}

# The probe is built for libcrypto.so.3. A config for 3.6 then stands for one for 4.0.
my $last_config;

sub check_generator ($prefix, $release) {
    my %on_release = (env => {LD_LIBRARY_PATH => "$prefix/lib"});
    if ($release < 4) {
        $last_config = new_config($STOCK);
        my $notes = "@{json_of([enable => '--config', $last_config], %on_release)->{notes}}";
        like $notes, $release >= 3.5 ? qr/\A(?!.*DRBG).*EVP_SKEY/x : qr/\A(?!.*SKEY).*DRBG/x,
            "$release: enable names the limit that applies";
    }
    is state_of(generating($last_config, "$prefix/bin/openssl")), 'idle',
        'the random generator stays off fastaes';
    return if $release < 3.5;

    my $program = compiled('own_generator.c', $prefix, '-lcrypto');
    my $query   = sub ($config) { must_run([$program], env => {OPENSSL_CONF => $config}) };
    my $lines   = config_with(random => 'properties = fastaes.preferred=no');
    is $query->($last_config),       'counts',      q{a program's own query counts};
    is $query->(new_config($lines)), 'overwritten', 'unlike with lines for the generator';
    return;
}

# Up to 3.2, any `activate` line activates.
sub check_activate ($prefix, $release) {
    return if $release >= 4;
    my $text   = config_with(providers => "default = on\nfastaes = off\n[off]\nactivate = 0");
    my $result = fastaes([disable => '--config', new_config($text)],
        env => {LD_LIBRARY_PATH => "$prefix/lib"});
    my $loads = must_run(["$prefix/bin/openssl", qw(list -providers)],
        env => {OPENSSL_CONF => new_config($text =~ s/fastaes/legacy/xr)}) =~ /legacy/x;
    is $result->{exit}, $loads ? 1 : 0, "$release: \"activate = 0\" is read as OpenSSL reads it";
    return;
}

for_each_release('3.0', $_) for \&check_sources, \&check_generator, \&check_activate;

subtest 'a list that leaves out default, around an enabled config' => sub {
    my $text = "[start]\nproviders = few\n[few]\nbase = on\n[on]\nactivate = 1\n[default]\n";
    is_deeply loaded_providers(new_config("$text.include ${\ enabled($STOCK)}\n")), ['base'],
        'gets exactly what it lists';
};

subtest 'an order that a drop-in cannot keep' => sub {
    my $folder = scratch_folder();
    my $config = new_config($texts{'an accelerator first'} . ".include $folder\n");
    like succeeds([enable => '--config', $config]),
        qr/\AChanged[ ]\Q$config\E .* would[ ]not[ ]do: [^\n]* SHA2-256/xs,
        'is found by the trial, and the config takes the lines instead';
    like must_run([find_program('openssl'), qw(dgst -sha256)], env => {OPENSSL_CONF => $config}),
        qr/(?:ac){32}/x, 'the accelerator keeps its work';
};

done_testing;
