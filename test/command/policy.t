#!/usr/bin/env perl

# Whatever happens after `enable`, a program keeps what it would have without fastaes. Each case
# names what must be kept, so that it cannot pass by comparing two broken configs.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files qw(read_file scratch_folder write_file);
use Observer       qw(accelerator_section observers);
use Tool
    qw(built_module config_with enabled fastaes hidden_files isolate new_config private_machine script succeeds);

my $is_isolated = isolate();
my @observers   = observers();

my $POLICY =
    "[start]\nssl_conf = ssl\n[ssl]\nsystem_default = policy\n[policy]\nCipherString = ECDHE+AESGCM\n";
my $STOCK = "openssl_conf = start\nconfig_diagnostics = 1\n$POLICY";
my $IDLE  = "$STOCK\[start]\nproviders = list\n[list]\ndefault = idle\n[idle]\n# activate = 1\n";
my %ON    = (suites => 7, random => 1,      map { ("AES-256-$_" => 'FastAES') } qw(GCM CTR ECB));
my %OFF   = (suites => 7, random => 1,      'AES-256-GCM' => 'default');
my %FIPS  = (fips   => 1, MD5    => 'none', 'AES-256-GCM' => 'none');

sub keeps ($name, $without, $with, $expected, %options) {
    my @faults;
    for my $observer (@observers) {
        my $seen = $observer->sees($with, %options);
        push @faults,
            map { $observer->release . ": $_" }
            Observer::differences($observer->sees($without, %options), $seen) || (),
            map { "$_ is $seen->{$_}" }
            grep { $seen->{$_} ne $expected->{$_} } sort keys $expected->%*;
    }
    return is join("\n", @faults), q{}, $name;
}

# $edit returns the new text of $_.
sub edited ($config, $edit) {
    local $_ = read_file($config);
    return write_file($config, $edit->());
}

sub keeps_after ($name, $text, $edit, $expected, %options) {
    return keeps($name, (map { edited($_, $edit) } new_config($text), enabled($text)),
        $expected, %options);
}

sub keeps_around ($name, $text, $around, $expected) {
    return keeps(
        $name,
        (map { new_config($around =~ s/INCLUDE/.include $_/xr) } new_config($text), enabled($text)),
        $expected
    );
}

my @stock = (new_config($STOCK), enabled($STOCK));
keeps('AES comes from fastaes, even after SSL_CTX_new', @stock, \%ON);
like Observer::differences(map { $observers[0]->sees($_) } $stock[0], '/dev/null'),
    qr/suites:[ ]7/x,
    'the comparison sees a lost policy';

# In place, an edit of the list has the effect that it would have without fastaes.
my $ACTIVE = "$STOCK\[start]\nproviders = list\n[list]\ndefault = one\nlegacy = two\n"
    . "[one]\nactivate = 1\n[two]\nactivate = 1\n[idle]\n";
my %IN_PLACE = (
    'every `activate` goes'         => [sub { s/^.*activate.*\n//gxmr },           \%OFF],
    'only `default` is deactivated' => [sub { s/^\[one\]\n\K/#/xmr },              {MD5 => 'none'}],
    'the list is emptied'           => [sub { s/^(?:default|legacy)[ ]=.*//gxmr }, \%OFF],
    'the list is renamed, and idle' => [sub { s/^providers[ ]=\K.*/ idle/xmr },    \%OFF],
    'no list is named'              => [sub { s/^providers[ ]=.*//xmr },           \%OFF],
    'a provider is added'           => [sub { s/^\[list\]\n\K/base = two\n/xmr },  \%ON],
);
for my $name (sort keys %IN_PLACE) {
    my ($edit, $expected) = $IN_PLACE{$name}->@*;
    keeps_after($name, $ACTIVE, $edit, $expected);

    my $text = "$ACTIVE.include " . scratch_folder() . "\n";
    my $with = enabled($text);
    is read_file($with), $text, 'a drop-in leaves the config as it is';
    keeps("$name, with a drop-in",
        (map { edited($_, $edit) } new_config($ACTIVE), $with), $expected);
}
keeps_after('an idle `default` is activated', $IDLE, sub { s/^[#][ ](?=activate)//xmr }, \%ON);
keeps_after(
    'an idle `default` stays idle beside a new `fips`',
    $IDLE,
    sub { s/^\[list\]\n\K/fips = fast\n/xmr =~ s/^(?=\[idle\])/accelerator_section()/exmr },
    {MD5 => 'none'}
);

keeps(
    q{Node's list, which is fastaes's own, once the guard has turned it off},
    new_config("openssl_conf = none\nconfig_diagnostics = 1\n[none]\n"),
    edited(
        enabled($ACTIVE), sub { s/^activate.*\n//gxmr . "default::openssl_conf = fastaes_init\n" }
    ),
    {random => 1, 'AES-256-GCM' => 'default'}
);
keeps_after(
    'the section with the settings is deleted, and `default` deactivated',
    "$ACTIVE\[fastaes_provider]\nmodes = gcm\nmodule = ${\ built_module()}\n",
    sub { s/^(?:activate|modes|module|\[fastaes_provider).*\n//gxmr },
    \%OFF
);

# No guard can watch these, so there fastaes keeps `default` active.
my %UNWATCHED = (
    'a dash in the list'                   => $ACTIVE =~ s/\blist\b/the-list/gxr,
    'a space in a name'                    => $ACTIVE =~ s/\bone\b/the one/gxr,
    'a prefix on the key'                  => $ACTIVE =~ s/^(?=default[ ]=)/1./xmr,
    'a variable of a name that is watched' => "activate = no\n$ACTIVE",
);
for my $name (sort keys %UNWATCHED) {
    keeps_after("$name, and every `activate` goes",
        $UNWATCHED{$name}, sub { s/^activate.*\n//gxmr }, \%ON);
    keeps_after("$name, and the list is emptied",
        $UNWATCHED{$name}, sub { s/^(?:(?:1[.])?default|legacy)[ ]=.*//gxmr }, \%ON);
}
keeps_after(
    'a line is appended to the last section',
    $IDLE =~ s/\bidle\b/not on/gxr . "[policy]\n",
    sub { "${_}CipherString = ECDHE+AES128+AESGCM\n" },
    {%ON, suites => 5}
);
keeps_around(
    q{an includer's variable `base`},
    $IDLE,
    "base = ECDHE+AES128+AESGCM\nINCLUDE\n[policy]\nCipherString = \$base\n",
    {%ON, suites => 5}
);

subtest 'an openssl_conf that is added later' => sub {
    my $copy = scratch_folder() . '/copy.cnf';
    succeeds([enable => '--config', new_config("[req]\n"), '--output', $copy]);
    keeps('counts in a copy',
        new_config($STOCK), edited($copy, sub { s/^(?=\[req\])/$STOCK/xmr }), \%OFF);

    my $config = edited(enabled("[req]\n"), sub { "openssl_conf = start\n$_$POLICY" });
    like fastaes([status => '--config', $config])->{output}, qr/overrides[ ]the[ ]`openssl_conf`/x,
        'and above the block, status says that it does not';
};

subtest 'after such an edit, status says to enable again, and that works' => sub {
    my $config = edited(enabled($ACTIVE), sub { s/^\[one\]\n.*\n//xmr . "[one]\nactivate = 1\n" });
    like fastaes([status => '--config', $config])->{output}, qr/changed[ ]since[ ]`enable`/x,
        'status';
    succeeds([enable => '--config', $config]);
    keeps('enabled', new_config($ACTIVE), $config, \%ON);
};

keeps('fips=yes, set before the config loads', @stock, \%FIPS, choices => ['properties=fips=yes']);
keeps(
    q{a program's query for the generator},
    @stock,
    {random => 0},
    choices => ['generator=provider=absent']
);
keeps('a program that asks for default', @stock, \%OFF, choices => [$_])
    for 'fetch=?provider=default', 'fetch=provider=default';
keeps('a program that asks for fastaes', @stock, {}, choices => ['fetch=?provider=fastaes']);
keeps_after(
    'fips=yes, in default_properties that were empty',
    "$STOCK\[start]\nalg_section = query\n[query]\ndefault_properties =\n",
    sub { s/^default_properties[ ]=\K/ fips=yes/xmr }, \%FIPS
);
keeps_after('a byte-order mark, saved later', $STOCK, sub { "\xef\xbb\xbf$_" }, \%ON);

# The last provider is the one whose place OpenSSL does not sort, so each comes last in turn.
my %ORDERS = (
    "legacy = on\ndefault = on"                     => {'RIPEMD-160' => 'legacy', RC4 => 'legacy'},
    "default = on\nlegacy = on"                     => {MD4          => 'legacy'},
    "turbo = fast\ndefault = on"                    => {'SHA2-256'   => 'turbo'},
    "legacy = on\nturbo = fast\ndefault = on"       => {MD4          => 'legacy'},
    "legacy = on\ndefault = on\naccelerator = fast" => {MD4          => 'legacy'},
);
for my $list (sort keys %ORDERS) {
    my $text = config_with(providers => $list) . accelerator_section() . $POLICY;
    for my $include (q{}, '.include ' . scratch_folder() . "\n") {
        my $without = new_config($text);
        keeps(
            join(q{ }, $list =~ /^(\w+)/gxm) . ($include && ', with a drop-in'),
            $without,
            enabled($text . $include),
            {%ON, $ORDERS{$list}->%*}
        );
    }
}

my $HSM = config_with(providers => "hsm = fast\ndefault = on") . accelerator_section() . $POLICY;
keeps(
    'a program that prefers a hardware module',
    new_config($HSM), enabled($HSM),
    {%ON, 'AES-192-GCM' => 'hsm'},
    choices => [$_]
) for 'fetch=?provider=accelerator', 'properties=?provider=accelerator';

my $OWN =
    "[mine]\nlegacy = up\ndefault = up\n[few]\nbase = up\n[none]\ndefault = down\n[down]\n[up]\nactivate = 1\n[default]\n";
my %LISTS = (mine => {%OFF, MD4 => 'legacy'}, few => {'AES-256-GCM' => 'none'}, none => \%OFF);
for my $list (sort keys %LISTS) {
    my $lines = "[start]\nproviders = $list\n$OWN";
    keeps_around("the list [$list], then an include", $STOCK, "${lines}INCLUDE\n", $LISTS{$list});
    for my $text ($STOCK, $IDLE) {
        keeps_around("an include, then the list [$list]", $text, "INCLUDE\n$lines", $LISTS{$list});
        keeps_after("the list [$list], named later", $text, sub { $_ . $lines }, $LISTS{$list});

        my $copy = scratch_folder() . '/copy.cnf';
        succeeds([enable => '--config', new_config($text), '--output', $copy]);
        keeps(
            "the list [$list], named later in a copy",
            new_config($text . $lines),
            edited($copy, sub { $_ . $lines }),
            $LISTS{$list}
        );
    }
}

keeps_around('an includer with dollarid on',
    $STOCK, ".pragma dollarid:on\nINCLUDE\n[a]\nprice = 5\$each\n", \%ON);
keeps_around(
    'an includer with dollarid off',
    $STOCK,
    "rule = ECDHE+AES128+AESGCM\nINCLUDE\n[policy]\nCipherString = \$rule\n",
    {%ON, suites => 5}
);

for my $text ($STOCK, $IDLE, $IDLE =~ s/^default[ ]=.*//xmr) {
    my $module = write_file(scratch_folder() . '/fastaes.so', read_file(built_module()));
    my $config = enabled($text, ['--module', $module]);
    for my $file ($module, hidden_files($config)) {
        rename $file, "$file.away" or die "cannot rename $file: $!\n";
        keeps('without ' . $file =~ s{.*/}{}xr,
            new_config($text), $config, $file =~ /pragma/x ? \%ON : \%OFF);
        rename "$file.away", $file or die "cannot rename $file: $!\n";
    }
}

SKIP: {
    skip q{a stand-in for the system's config needs a mount namespace, and Debian's paths}, 1
        if !$is_isolated || !-d '/usr/lib/ssl';
    subtest q{through Debian's link} => sub {
        my ($config, $link) = (private_machine($STOCK), '/usr/lib/ssl/openssl.cnf');
        succeeds(['enable']);
        is readlink $link, $config, 'the link stays';
        keeps("by $_", $stock[0], $_, \%ON) for $link, $config;

        my $jail = script(<<~"END");
            exec 3<$link && mount -t tmpfs none /etc/ssl && mount -t tmpfs none /usr/lib/ssl &&
                touch $link && mount --no-canonicalize --bind /proc/self/fd/3 $link && exec "\$@"
            END
        keeps('in a jail that binds only the link',
            $stock[0], $link, \%OFF, within => [qw(unshare --mount), $jail]);

        my $stricter = sub { "\xef\xbb\xbf" . s/ECDHE[+]/ECDHE+AES128+/xr };
        keeps(
            'saved through the link with a byte-order mark',
            edited(new_config($STOCK), $stricter),
            edited($link,              $stricter),
            {%ON, suites => 5}
        );
        succeeds(['disable']);
        is read_file($config), read_file(edited(new_config($STOCK), $stricter)),
            'the edit outlasts fastaes';
    };
}

done_testing;
