#!/usr/bin/env perl
# Times softgpu beside PoCL, taking turns, and prints the best of 5 rounds in milliseconds as Markdown tables.
# Needs pocl-opencl-icd and ocl-icd-opencl-dev.
use strict;
use warnings;

use Carp qw(croak);
use File::Temp qw(tempdir);
use FindBin qw($RealBin);
use List::Util qw(min product);

local $ENV{SOFTGPU_NO_REPLAY} = 1;    # The programs repeat their launches, and each must really run.

my $course = $ENV{COURSE_EXECUTABLE} // "$RealBin/../../course";
my $opencl = tempdir( CLEANUP => 1 ) . '/four_kernels_cl';
system( qw(g++ -O2), "$RealBin/four_kernels_cl.cpp", '-lOpenCL', '-o', $opencl ) == 0 or croak 'cannot build for OpenCL';

sub softgpu {
    my ( $name, $file, @flags ) = @_;
    return [ $name, $course, 'run', "$RealBin/$file", qw(--gpu soft --no-estimates), @flags ];
}

# Each contender is a name and a command. The last column compares with the first contender.
sub table {
    my @contenders = @_;
    my ( %best, @kernels );
    for my $contender ( (@contenders) x 5 ) {
        my ( $name, @command ) = @{$contender};
        open my $output, '-|', @command or croak "$name: $!";
        my @lines = map { [split] } <$output>;
        close $output or croak "$name failed";
        @kernels = map { $_->[0] } @lines;
        $best{$name}{ $_->[0] } = min( $_->[1], $best{$name}{ $_->[0] } // () ) for @lines;
    }
    print '| | ', join( ' | ', @kernels ), " | geometric mean of the ratios |\n", '| --- ' x ( @kernels + 2 ), "|\n";
    for my $name ( map { $_->[0] } @contenders ) {
        my $mean = product( map { $best{$name}{$_} / $best{ $contenders[0][0] }{$_} } @kernels )**( 1 / @kernels );
        printf "| %s | %s | %.2f |\n", $name, join( ' | ', map { sprintf '%.1f', $best{$name}{$_} } @kernels ), $mean;
    }
    print "\n";
    return;
}

table(
    [ 'PoCL', $opencl ],
    softgpu( '`--optimize --no-checks`', 'four_kernels.cu', qw(--optimize --no-checks) ),
    softgpu( '`--optimize`',             'four_kernels.cu', '--optimize' ),
    softgpu( 'the checking build',       'four_kernels.cu' )
);
table( softgpu( '`--optimize --no-checks`', 'more_kernels.cu', qw(--optimize --no-checks) ),
    softgpu( '`--optimize`', 'more_kernels.cu', '--optimize' ) );
