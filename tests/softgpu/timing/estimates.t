# What an estimate says, that it never varies, and the timeline that events read.
use strict;
use warnings;

use File::Temp qw(tempdir);
use FindBin qw($Bin);
use List::Util qw(max reduce sum0);
use Test::More;
use lib $Bin, "$Bin/..", "$Bin/../../e2e/lib";
use Accuracy qw(launches_in);
use CourseTest qw(course);
use SoftgpuTest qw(errors get observe put root);

my $source = "$Bin/limits.cu";
my $seen   = observe( $source, '--optimize' );
my %kernel = map { $_->{name} => $_ } @{ $seen->{estimates}{kernels} };

sub estimates_in {
    my ($report) = @_;
    return [ map { [ @{$_}{qw(estimated_seconds estimate)} ] } @{ $report->{launches} } ];
}

subtest 'the limit, and the line that takes longest' => sub {
    my ( $name, $number );
    for my $line ( split /\n/, get($source) ) {
        ++$number;
        if ( my ( $found, $limit ) = $line =~ m{^__global__ void (\w+).*// LIMIT (.+)} ) {
            $name = $found;
            is $kernel{$name}{longest}{estimate}{limit}, $limit, $name;
        }
        next if $line !~ m{// SLOWEST};
        my $slowest = reduce { $a->{estimated_seconds} > $b->{estimated_seconds} ? $a : $b } @{ $kernel{$name}{lines} };
        is $slowest->{line}, $number, "the slowest line of $name";
    }
    is scalar keys %kernel, 12, 'every kernel has an estimate';
};

subtest 'resources' => sub {
    my $crowded = $kernel{crowded}{longest}{estimate};
    is $crowded->{occupancy_limit}, 'shared memory';
    is $crowded->{occupancy},       4 * 2 / 64, 'four blocks of 47 KiB fit, with two warps each';
    cmp_ok $crowded->{registers}, '>', 4;
    cmp_ok abs( $kernel{copy_wide}{dram_bytes} / 2**20 / 107 - 1 ), '<', 0.1, 'Nsight Compute counts 107 MiB for such a copy';
    my $sum = sum0 map { $_->{estimated_seconds} } @{ $seen->{launches} };
    cmp_ok abs( $seen->{totals}{estimated_seconds} / $sum - 1 ), '<', 0.001, 'the total';
};

subtest 'the same estimates, however the program is run' => sub {
    is_deeply estimates_in( observe( $source, qw(--optimize --no-checks) ) ), estimates_in($seen), 'on several cores';
    my $checked = observe($source);
    is_deeply estimates_in($checked), estimates_in($seen), 'beside the checking build';
    is_deeply [ errors($checked) ],   [],                  'which the optimised kernels leave undisturbed';
    local $ENV{GLIBC_TUNABLES} = 'glibc.cpu.hwcaps=-AVX2';
    is_deeply estimates_in( observe( $source, qw(--optimize --no-checks) ) ), estimates_in($seen), 'on another CPU';
};

is_deeply observe( $source, qw(--optimize --no-checks --no-estimates) )->{estimates}{kernels}, [], 'they can be turned off';

subtest 'cards' => sub {
    is $seen->{out}, "NVIDIA H100 80GB HBM3 (softgpu), 132 multiprocessors, 9.0\n";
    my $card = get( root() . '/tools/softgpu/cards/h100.json' );
    my $file = tempdir( CLEANUP => 1 ) . '/small.json';
    put( $file,
        $card =~ s/"NVIDIA[^"]*"/"Small"/r =~ s/("multiprocessors": )132/${1}33/r =~
          s/("dram_(?:read|write)_bytes_per_second": )[^,]+/${1}8e11/gr );
    my $small = observe( $source, qw(--optimize --no-checks --card), $file );
    is $small->{out}, "Small (softgpu), 33 multiprocessors, 9.0\n";
    for my $launch ( 1, 5 ) {
        my ( $there, $here ) = map { $_->{launches}[$launch] } $small, $seen;
        my $slower = $there->{estimated_seconds} / $here->{estimated_seconds};
        ok $slower > 3 && $slower < 4.2, "a quarter of the card takes about four times as long for $here->{kernel}";
    }
    for my $fault (
        [ $card =~ s/ *"l2_latency.*\n//r,                qr/"l2_latency" must be a positive number/ ],
        [ $card =~ s/("multiprocessors": )132/${1}0.5/r, qr/"multiprocessors" must be a whole number/ ],
        [ $card =~ s/,//r,                                qr/line 3/ ]
      )
    {
        put( $file, $fault->[0] );
        like course( 'run', $source, qw(--optimize --card), $file )->{err}, $fault->[1];
    }
    like course( 'run', $source, qw(--optimize --card h99) )->{err}, qr/no card 'h99'; give h100, h200/;
};

subtest 'events' => sub {
    my %recorded = split q{ }, get("$Bin/events.h200.txt");
    my $printed  = observe( "$Bin/events.cu", qw(--card h200) )->{out};
    my %timed    = split q{ }, $printed;
    is_deeply [ sort keys %timed ], [ sort keys %recorded ];
    for my $name ( sort keys %recorded ) {
        my $ratio = $timed{$name} / $recorded{$name};
        cmp_ok max( $ratio, 1 / $ratio ), '<', 1.5, "$name: $timed{$name} us, and $recorded{$name} on the card";
    }
    cmp_ok $timed{"$_-in-four-streams"}, '<', 0.8 * $timed{"$_-in-one-stream"}, "$_ overlap" for qw(small-kernels pipeline);
    is observe( "$Bin/events.cu", qw(--optimize --card h200) )->{out}, $printed, 'both builds print the same times';
};

subtest 'loads whose cost shows only in the machine code' => sub {
    my %launch = map { $_->{label} => $_ } launches_in( "$Bin/machine-code", 'h100' );
    is scalar keys %launch, 3;
    for my $label ( sort keys %launch ) {
        my ( $estimated, $measured ) = @{ $launch{$label} }{qw(estimated measured)};
        cmp_ok max( $estimated / $measured, $measured / $estimated ), '<', 1.7, "$label: $estimated us, and $measured on the card";
    }
    is $launch{'384-bytes'}{limit}, 'constant cache misses';
};

subtest 'managed and pinned memory' => sub {
    my %recorded = split q{ }, get("$Bin/migration.h100.txt");
    my $report   = observe("$Bin/migration.cu");
    my %timed    = split q{ }, $report->{out};
    is_deeply [ errors($report) ], [];
    is_deeply [ sort keys %timed ], [ sort keys %recorded ];
    for my $name ( sort keys %recorded ) {
        my $ratio = $timed{$name} / $recorded{$name};
        cmp_ok max( $ratio, 1 / $ratio ), '<', 2, "$name: $timed{$name} us, and $recorded{$name} on the card";
    }
    my ($increment) = grep { $_->{name} eq 'increment' } @{ $report->{estimates}{kernels} };
    is $increment->{longest}{estimate}{limit}, 'page migration';
};

done_testing;
