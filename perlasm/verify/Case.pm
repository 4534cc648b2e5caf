package verify::Case;

# One call of a routine, with its length and other public numbers fixed and all else unknown.
# verify::Claims says what a case has. A public counter may have a known `last_byte`. The input is
# made of the variables that `data_name` names, less the first `skip`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util     qw(first pairmap);
use verify::Claims qw(claim_of);
use verify::Keys   qw(aes_header carryless_key hardware_aes_key within);
use verify::Run;
use verify::Symbolic::Field qw(any_element is_zero_in_field);
use verify::Symbolic::Word  qw(excerpt pieces reversed size unknown word xor_words zeros);

my %VECTORS_IN_BATCH = (vperm => 4, bitsliced => 8, bytesliced => 16);

# Takes the `program` and the `routine` too.
sub new ($class, %self) { return bless \%self, $class }

sub with ($self, %changes) { return verify::Case->new($self->%*, %changes) }

sub computes ($self) { return $self->{routine}{entry}{signature}->computes }

# The byte order of the counter, in a counter mode.
sub counts ($self) {
    state %order = (
        ctr_little_endian => 'little-endian',
        map { $_ => 'big-endian' } qw(ctr gcm_encrypt gcm_decrypt)
    );
    return $order{$self->computes};
}

sub name ($self) {
    return join ', ',
        map { defined $self->{$_} ? "$_ = $self->{$_}" : () }
        qw(rounds is_inverted is_extended blocks_done last_byte misalignment);
}

sub _areas ($self) {
    return grep { defined } $self->{routine}{entry}{signature}->areas;
}
sub _key_type ($self) { return ($self->_areas)[0]{type} }

sub value ($self, $name, $bytes) {
    return $self->{inputs}{$name} if $self->{inputs} && $self->{inputs}{$name};
    my $skip = $name eq 'in' && $self->{skip} || 0;
    my $word =
        excerpt(unknown($name eq 'in' && $self->{data_name} || $name, $skip + $bytes), $skip);
    return $name eq 'chain'
        && defined $self->{last_byte} ? excerpt($word, 0, 15) . word($self->{last_byte}) : $word;
}

# The schedules of all key sizes share the keys that are used first, and so share most of the work. When they
# encrypt they also share the last two, which verify::Tails needs.
sub round_keys ($self, $is_decrypting = 0) {
    my @keys = pieces($self->value('round keys', 16 * 15), 16);
    return [@keys[$is_decrypting ? 14 - $self->{rounds} .. 14 : (0 .. $self->{rounds} - 2, 13, 14)]
    ];
}

sub streams ($self) { return 16 * $self->{program}->lanes }

sub h ($) { return state $h = any_element() }

# The rest of a software key is in a form of the method's own. It is whatever invert_key makes of the
# schedule, so that routine is run for it, and expand_key must leave the same.
sub _software_aes_key ($self, $keys, $is_inverted) {
    my %plain = (schedule => join q{}, $keys->@*);
    return $self->{program}{software_keys}{$is_inverted}{$plain{schedule}} //= do {
        my $inverter = first { ($_->{entry}{signature}->computes // q{}) eq 'invert_key' }
            $self->{program}{routines}->@*;
        my $case = verify::Case->new(
            program      => $self->{program},
            routine      => $inverter,
            length       => 0,
            misalignment => 0
        );
        my $run = $case->start(
            {within(key => %plain, aes_header('software_aes_key', $keys, 1 - $is_inverted))});
        $run->run($inverter->{first});
        my %made =
            pairmap { $a => excerpt($run->{memory}{key}, ($case->locate("key.$a"))[1], $b) }
        first_key      => 16,
            last_key   => 16,
            vperm_keys => 16 * ($#{$keys} - 1);
        +{%plain, %made, aes_header('software_aes_key', $keys, $is_inverted)};
    };
}

sub aes_key ($self, $keys, $is_inverted) {
    my $type = $self->_key_type;
    return within(key => $self->_software_aes_key($keys, $is_inverted)->%*)
        if $type eq 'software_aes_key';
    return (
        $self->{routine}{aes_keys}{$is_inverted}{join q{}, $keys->@*} //= {
            within(
                $type =~ /gcm/xms ? 'key.aes' : 'key',
                hardware_aes_key($keys, $is_inverted, $self->{program}{isa})
            )
        }
    )->%*;
}

sub hash_key ($self, $h, $is_extended) {
    return (
        $self->{routine}{hash_keys}{$is_extended}{$h} //= {
            within(
                $self->_key_type =~ /gcm/xms ? 'key.hash' : 'key',
                carryless_key($h, $self->{program}->lanes, $is_extended)
            )
        }
    )->%*;
}

# The argument and the offset that a name such as 'key.round_keys+32' stands for.
sub locate ($self, $name) {
    my ($field, $offset) = $name =~ /\A([^+]+)(?:[+](\d+))?\z/xms;
    for my $area ($self->_areas) {
        my $found = first { $_->{name} eq $field } ($area->{fields} // [$area])->@*;
        return ($area->{name}, ($found->{start} // 0) + ($offset // 0)) if $found;
    }
    die "$self->{routine}{name} has no $field\n";
}

# A header's fields are numbers, which lie in the CPU's byte order.
sub _stored ($self, $name, $word) {
    return $self->{program}{is_big_endian} && $name =~ /header/xms ? reversed($word) : $word;
}

sub put ($self, $memory, $name, $word) {
    my ($area, $offset) = ($self->{routine}{located}{$name} //= [$self->locate($name)])->@*;
    substr $memory->{$area}, length zeros($offset), length $word, $self->_stored($name, $word);
    return;
}

# The CPU as the routine finds it.
sub start ($self, $given, %more) {
    my ($program, $routine) = $self->@{qw(program routine)};
    my $regions = $routine->{regions} //= verify::Run->regions_of($routine, $program->{isa});
    my %memory =
        map { $_->{name} => unknown("old $_->{name}", verify::Run->size_at($_, $self->{length})) }
        $self->_areas;
    $self->put(\%memory, $_, $given->{$_}) for keys $given->%*;
    return $self->{run} = verify::Run->new(
        program => $program,
        routine => $routine,
        regions => $regions,
        length  => $self->{length},
        memory  => \%memory,
        $self->%{misalignment},
        %more
    );
}

# Hashes and powers of H are the same if they are the same element of the field.
sub is_same ($, $name, $found, $expected) {
    return 1 if $found eq $expected;
    return 0 if $name !~ /hash|tag|powers/xms || size($found) != 16;
    my $difference = xor_words($found, $expected);
    return is_zero_in_field($name =~ /powers/xms ? $difference : reversed($difference));
}

sub require_same ($self, $run, $name, $expected) {
    my ($area, $start) = ($self->{routine}{located}{$name} //= [$self->locate($name)])->@*;
    my $found = $self->_stored($name, excerpt($run->{memory}{$area}, $start, size($expected)));
    return if $found eq $expected;
    my ($founds, $expecteds) = map { [pieces($_, 16)] } $found, $expected;
    my $block = (first { !$self->is_same($name, $founds->[$_], $expecteds->[$_]) } keys $founds->@*)
        // return;
    my $offset =
        16 * $block +
        first { excerpt($founds->[$block], $_, 1) ne excerpt($expecteds->[$block], $_, 1) } 0 .. 15;
    $run->{instruction} = $run->writer_of($area, $start + $offset);
    return $run->refuse("byte $offset of $name is not what the specification gives"
            . ($run->{instruction} ? '. It was stored by' : ', and is never stored'));
}

sub claim ($self) { return claim_of($self->computes)->($self) }

# verify::Symbolic::Byte can follow a software S-box only where the specification has been before. So
# that must also see the batches that a run will reach from so many bytes on. Too few make the proof fail.
sub look_ahead ($self, $bytes, $batches) {
    return if $self->_key_type ne 'software_aes_key';
    my ($method) = $self->{routine}{name} =~ /(bitsliced|bytesliced|c.b_encrypt)/xms;
    my $vectors = $VECTORS_IN_BATCH{$method // 'vperm'} // 1;
    return $self->with(length => $bytes + $batches * $vectors * 16 * $self->{program}->lanes)
        ->claim;
}

# Runs on from this block, if any, and checks the results. Throws as verify::Cpu's `refuse` does.
sub conclude ($self, $run, $block, $expected) {
    $run->run($block);
    $self->require_same($run, $_, $expected->{$_}) for sort keys $expected->%*;
    return 1;
}

# Returns the run.
sub prove ($self) {
    $self->look_ahead($self->{length}, 1) if $self->counts;
    my ($given, $expected) = $self->claim;
    $self->conclude($self->start($given), $self->{routine}{first}, $expected);
    return $self->{run};
}

1;
