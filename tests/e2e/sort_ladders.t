# Every step of the tuned sort and histogram is right and clean, whichever blocks and warps go first.
use strict;
use warnings;

use File::Temp qw(tempdir);
use FindBin qw($RealBin);
use lib "$RealBin/lib";
use CourseTest qw(course root without_estimates);
use Test::More;

# A lone file finds its headers beside it.
my $folder = tempdir( CLEANUP => 1 );
my @headers = qw(homework/histogram/driver/histogram.hpp projects/radix-sort/driver/radix_sort.hpp);
for my $path ( qw(tests/e2e/sort_ladder.cu tests/e2e/histogram_ladder.cu solutions), @headers ) {
    symlink root() . "/$path", "$folder/" . ( $path =~ s{.*/}{}r ) or BAIL_OUT("cannot link to $path: $!");
}

my %trials = ( sort => 51, histogram => 21 );
for my $ladder ( sort keys %trials ) {
    for my $words ( [qw(-- 1 30000)], [qw(--out-of-order -- 2 30000)] ) {
        my $result = course( 'run', "$folder/${ladder}_ladder.cu", qw(--gpu soft), @{$words} );
        is_deeply [ @{$result}{qw(status out)}, without_estimates( $result->{err} ) ], [ 0, "$trials{$ladder} trials\n", q{} ], "$ladder @{$words}";
    }
}

done_testing;
