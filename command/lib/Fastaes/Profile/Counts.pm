package Fastaes::Profile::Counts;

# Creates and reads the file that the preloaded library counts in. command/profile/counts.h has its
# layout.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Temp;
use List::Util qw(max sum0);

my ($SLOTS, $STRIPES, $NAME_BYTES, $SIZE_CLASSES) = (64, 8, 40, 21);
my @HEADER     = qw(programs openssl_programs lost_calls);
my @EVENTS     = qw(keys contexts messages);
my @ROW_FIELDS = qw(calls bytes brief brief_time slow slow_time);
my @ROWS       = (('encrypt') x $SIZE_CLASSES, ('decrypt') x $SIZE_CLASSES, 'set-up', 'framing');

my $TALLY_WORDS = @EVENTS + @ROWS * @ROW_FIELDS;
my $SLOT_BYTES  = 8 + 4 * $NAME_BYTES + 8 * $STRIPES * $TALLY_WORDS;

# A child may run as another user, so anyone who knows the file's name may write to it. The folder
# cannot be listed, and the name is only in the command's environment.
sub new ($class) {
    my $folder = eval            { File::Temp->newdir('fastaes-XXXXXXXX', TMPDIR => 1) };
    my $file   = $folder && eval { File::Temp->new('X' x 24, DIR => $folder, UNLINK => 0) };
    die "profile needs a temporary folder that it can write to: name one in TMPDIR\n" if !$file;

    # Written out in full, since a full disk would kill a program that stores into a hole.
    print {$file} "\0" x (8 * @HEADER + $SLOTS * $SLOT_BYTES) and $file->flush
        or die "cannot write to $folder: $!\n";
    chmod 0666, $file->filename;
    chmod 0711, $folder;
    return bless {folder => $folder, file => $file}, $class;
}

sub folder ($self) {
    return $self->{folder}->dirname;
}

sub path ($self) {
    return $self->{file}->filename;
}

# The header's fields, and `ciphers`: one {cipher, provider, openssl, programs, keys, contexts,
# messages, rows} for each cipher of each provider. A row is {operation, calls, bytes, seconds}.
sub totals ($self) {
    my $file = $self->{file};
    seek $file, 0, 0;
    my $bytes = do { local $/ = undef; readline $file };
    my (%totals, %ciphers);
    (@totals{@HEADER}, my @slots) = unpack 'q' . @HEADER . "(a$SLOT_BYTES)$SLOTS", $bytes;

    for my $slot (@slots) {
        my ($program, $name, $provider, $openssl) = map { tr/ -~/?/cr } unpack "x8 (Z$NAME_BYTES)4",
            $slot;
        next if $name eq q{};
        my $cipher = $ciphers{"$name $provider"} //=
            {cipher => uc $name, provider => $provider, openssl => $openssl};
        my @words = unpack "x8 (x$NAME_BYTES)4 q*", $slot;
        $cipher->{programs}{$program =~ s/:.*//xr} = 1;
        $cipher->{words}[$_ % $TALLY_WORDS] += $words[$_] for keys @words;
    }
    return {%totals, ciphers => [map { _cipher($ciphers{$_}->%*) } sort keys %ciphers]};
}

sub _cipher (%cipher) {
    my @words = delete($cipher{words})->@*;
    @cipher{@EVENTS} = splice @words, 0, scalar @EVENTS;
    my @rows = map { _row($_, splice @words, 0, scalar @ROW_FIELDS) } @ROWS;
    return {
        %cipher,
        programs => [sort keys $cipher{programs}->%*],
        rows     => [grep { $_->{calls} > 0 } @rows]
    };
}

sub _row ($operation, @words) {
    my %row;
    @row{@ROW_FIELDS} = @words;
    return {%row{qw(calls bytes)}, operation => $operation, seconds => $row{calls} * _mean(%row)};
}

# The clock runs on while a process waits for a CPU. So slow samples are left out where they are
# the minority, and far slower than the rest.
sub _mean (%row) {
    my $were_interrupted = $row{slow} < $row{brief}
        && $row{slow_time} * $row{brief} > 4 * $row{brief_time} * $row{slow};
    my @kinds = $were_interrupted ? qw(brief) : qw(brief slow);
    my $count = sum0 @row{@kinds};
    return $count && max(0, sum0 map { $row{"${_}_time"} } @kinds) / $count / 1e9;
}

1;
