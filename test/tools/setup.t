#!/usr/bin/env perl

# tools/setup, with stand-ins for apt and systemd, keeps off the servers that it brings, and no others.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use File::Path qw(make_path);

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Process qw(must_run);

my $root  = scratch_folder();
my $wants = "$root/etc/systemd/system/multi-user.target.wants";
make_path($wants, map { "$root/$_" } qw(bin usr/sbin files));

# Each package is a file that lists what it holds.
write_file("$root/files/old", "/lib/systemd/system/old.service\n");
my %STAND_INS = (
    'apt-get' => <<~"END",
        [ "\$1" = install ] || exit 0
        echo "\$*" >$root/installed
        $root/usr/sbin/policy-rc.d || echo \$? >$root/policy
        echo /usr/lib/systemd/system/server.service >$root/files/server
        echo /usr/lib/systemd/system/remote-fs.target >$root/files/systemd
        for unit in old.service server.service remote-fs.target; do ln -sf /dev/null $wants/\$unit; done
        END
    'dpkg-query' => <<~"END",
        cd $root/files
        case \$* in
        --listfiles*) shift; cat "\$@" ;;
        *Package*) ls | sed 's/^/installed /' ;;
        esac
        END
    systemctl => "echo \"\$*\" >>$root/systemctl\n",
    sudo      => "exec \"\$@\"\n",
);
chmod 0755, map { write_file("$root/bin/$_", "#!/bin/sh\n$STAND_INS{$_}") } keys %STAND_INS;

must_run(
    ["$FindBin::RealBin/../../tools/setup", qw(build quick)],
    env => {PATH => "$root/bin:$ENV{PATH}", DPKG_ROOT => $root}
);

like read_file("$root/installed"), qr/\bmeson\b .* \bvalgrind\b/xms, 'it installs the topics named';
unlike read_file("$root/installed"), qr/postgres|aarch64|nginx/xms,
    'which for --quick hold no server';
is read_file("$root/policy"), "101\n", 'no server may start meanwhile';
ok !-e "$root/usr/sbin/policy-rc.d", 'and afterwards they may again';
is read_file("$root/systemctl"), "disable server.service\n",
    'only the new server is kept from starting at boot';

must_run(["$FindBin::RealBin/../../tools/setup"],
    env => {PATH => "$root/bin:$ENV{PATH}", DPKG_ROOT => $root});
like read_file("$root/installed"), qr/\A(?!.*bochs).*nginx/xms,
    'with no topic it installs all but those on request';

done_testing;
