package verify::Memo;

# Makes one step of a row of steps, which it runs only on inputs that it has not seen: registers, and
# what the row read from memory. Calls of different lengths do mostly the same work, so this is what
# makes thousands of them cheap. A long row is cut into shorter ones, which may still have been seen.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use List::Util             qw(first uniq);
use POSIX                  qw(ceil);
use verify::Symbolic::Word qw(zeros);

our @EXPORT_OK = qw(remembered run_steps);

my ($WORTH_REMEMBERING, $SHORT_ROW, $PARTS) = (3, 16, 4);

# A place of Perlasm::Effects, as a register and a part of its word.
sub _span ($place, $isa) {
    my @part = $place =~ /upper/xms ? (16, $isa->{vector_bytes} - 16) : (0, 16);
    return [$place =~ s/upper/vector/rxms, map { length zeros($_) } @part];
}

# The other places, and then the spans of the vectors.
sub _by_kind ($isa, @places) {
    return ([grep { !/\A(?:vector|upper)/xms } @places],
        [map { _span($_, $isa) } grep { /\A(?:vector|upper)/xms } @places]);
}

sub _inputs_and_outputs ($isa, @instructions) {
    my (%is_written, @read);
    for my $instruction (@instructions) {
        push @read, grep { !$is_written{$_} } $instruction->reads;
        $is_written{$_} = 1 for $instruction->writes;
    }
    return (_by_kind($isa, uniq @read), _by_kind($isa, sort keys %is_written));
}

# The reads of what was there before the row, or nothing if one also takes in the row's own writes.
sub _earlier_memory (@accesses) {
    my (%written, %seen, @reads);
    for my $access (@accesses) {
        my ($name, $start, $length, undef, $writer) = $access->@*;
        my $map = \($written{$name} //= q{});
        $map->$* .= q{ } x ($start + $length - length $map->$*)
            if length $map->$* < $start + $length;
        substr $map->$*, $start, $length, 'w' x $length if $writer;
        my $own = substr($map->$*, $start, $length) =~ tr/w//;
        return if $own && $own < $length;
        push @reads, $access if !$own && !$seen{"$name $start $length"}++;
    }
    return \@reads;
}

# A row of stores to the stack becomes one.
sub _writes ($cpu, @accesses) {
    my @writes;
    for my $write (grep { $_->[4] } @accesses) {
        my ($name, $start, $length, $word) = ($writes[-1] // [q{}])->@*;
        my $goes_on =
               $name eq $write->[0]
            && $start + $length == $write->[1]
            && $cpu->{regions}{$name}{is_stack};
        $goes_on
            ? ($writes[-1] =
                [$name, $start, $length + $write->[2], $word . $write->[3], $write->[4]])
            : push @writes, $write;
    }
    return @writes;
}

sub run_steps ($cpu, $steps) {
    for my $step ($steps->@*) {
        $cpu->{instruction} = $step->[1];
        $step->[0]->($cpu);
    }
    return;
}

# Nothing, if a value is open or depends on an open length.
sub _name_of_scalars ($cpu, $places) {
    my $name = $cpu->{misalignment} // q{};
    for my $value ($cpu->{values}->@{$places->@*}) {
        my $type = ref($value // return);
        return if $type eq 'HASH' || $type eq 'ARRAY' && ($value->[1] || $value->[0]{is_quotient});
        $name .= !$type ? " $value" : $type eq 'ARRAY' ? " $value->[0]$value->[2]" : "\\$$value";
    }
    return $name;
}

sub _parts ($program, @steps) {
    return @steps if @steps <= $SHORT_ROW;
    my ($each, @parts) = ceil(@steps / $PARTS);
    push @parts, remembered($program, [splice @steps, 0, $each]) while @steps;
    return @parts;
}

# Whether the input may be read depends on how much of the output is `written`.
sub _name_of_memory ($reads, $written, @words) {
    return join q{}, $reads->{number}, $reads->{sees_input} ? " $written " : q{ }, @words;
}

# A row with the same general registers reads the same places, unless what it reads steers it.
sub _note_reads ($cpu, $course, $reads) {
    my $name  = join q{ }, map { $_->@[0 .. 2] } $reads->@*;
    my $lists = $course->{reads} //= [];
    my $known = first { $_->{name} eq $name } $lists->@*;
    push $lists->@*,
        $known = {
        name       => $name,
        number     => scalar $lists->@*,
        places     => $reads,
        sees_input => scalar grep { $cpu->{output_of}{$_->[0]} } $reads->@*
        }
        if !$known;
    return $known;
}

# A step is [sub, instruction]. The caller may `wrap` the row in steps that use no other registers.
sub remembered ($program, $steps, $wrap = undef) {
    return $steps->@* if !$wrap && $steps->@* < $WORTH_REMEMBERING;
    my ($scalars, $vectors, $new_scalars, $new_vectors) =
        _inputs_and_outputs($program->{isa}, map { $_->[1] } $steps->@*);
    my ($parts, %courses);
    my $step = sub ($cpu) {
        $parts //= [$wrap ? $wrap->(remembered($program, $steps)) : _parts($program, $steps->@*)];
        my $name = _name_of_scalars($cpu, $scalars) // return run_steps($cpu, $parts);
        my ($course, $words, $memory) = ($courses{$name} //= {}, $cpu->@{qw(vectors memory)});
        my $written = $cpu->{written_to}{out} // 0;
        my $inputs  = join q{}, $wrap && $cpu->{stood_for} || q{},
            map { substr $words->{$_->[0]}, $_->[1], $_->[2] } $vectors->@*;
        for my $reads (($course->{reads} // [])->@*) {
            my @found = map { substr $memory->{$_->[0]}, $_->[1], $_->[2] } $reads->{places}->@*;
            my $seen  = $course->{_name_of_memory($reads, $written, $inputs, @found)} // next;
            my ($accesses, $stood_for, $values, @results) = $seen->@*;
            substr $words->{$_->[0]}, $_->[1], $_->[2], shift @results for $new_vectors->@*;
            $cpu->{values}->@{$new_scalars->@*} = $values->@*;
            $cpu->{stood_for} = $stood_for if $wrap;
            return $cpu->repeat($accesses->@*);
        }

        my ($start, $arguments) = (scalar $cpu->{accesses}->@*, $cpu->{arguments_read});
        run_steps($cpu, $parts);
        return if $cpu->{arguments_read} != $arguments;
        my @accesses = $cpu->{accesses}->@[$start .. $cpu->{accesses}->$#*];
        my $reads    = _earlier_memory(@accesses) // return;
        my $list     = _note_reads($cpu, $course, $reads);
        $course->{_name_of_memory($list, $written, $inputs, map { $_->[3] } $reads->@*)} = [
            [$reads->@*, _writes($cpu, @accesses)],
            $cpu->{stood_for},
            [$cpu->{values}->@{$new_scalars->@*}],
            map { substr $words->{$_->[0]}, $_->[1], $_->[2] } $new_vectors->@*
        ];
        return;
    };
    return [$step, $steps->[0][1]];
}

1;
