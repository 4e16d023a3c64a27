# Where the output alone cannot show the cause of a mistake, the assignment's driver names it on standard error.
use strict;
use warnings;

use Carp qw(croak);
use File::Temp qw(tempdir);
use FindBin qw($RealBin);
use lib "$RealBin/lib";
use CourseTest qw(root edit course);
use Test::More;

plan skip_all => 'this edition has no solutions' if !-d root() . '/solutions/ipc';
chdir root() or croak $!;

# What the driver says about the textbook's solution, with one piece of text in one file replaced.
sub said {
    my ( $name, $change, @words ) = @_;
    my ( $file, $from,   $to )    = @{$change};
    my $folder = tempdir( CLEANUP => 1 ) . '/work';
    system( 'cp', '-r', "solutions/$name/textbook", $folder ) == 0 or croak "cannot copy $name";
    edit( "$folder/$file", "$folder/$file", $from, $to ) if $file;
    return course( 'run', $name, '--from', $folder, @words )->{err};
}

my @children = qw(-- 3 --stage children);
unlike said( 'ipc', [], @children ), qr/WEXITSTATUS|_exit|fork/, 'right children';
like said( 'ipc', [ 'ipc.cpp', 'WEXITSTATUS(status)', 'status' ], @children ), qr/at most 255.*WEXITSTATUS/, 'a raw status';
like said( 'ipc', [ 'ipc.cpp', '_exit(child_work(index))', 'child_work(index)' ], @children ), qr/End each child with _exit/,
    'a child that does not exit';
like said( 'ipc', [ 'ipc.cpp', 'children[index] == 0', 'children[index] != 0' ], @children ), qr/parent calls child_work.*fork returns 0/,
    'parent and child swapped';
like said( 'ipc', [ 'ipc.cpp', 'text.append(buffer, size)', 'text.assign(buffer, 20)' ], qw(-- 1 --letters 9) ),
    qr/had 29 bytes to send, and the parent returned 20/, 'a greeting that is cut short';
like said( 'ipc', [ 'ipc.cpp', '_exit(child_work(index))', 'child_work(index)' ], qw(-- 1 --stage children) ), qr/error is a child's/,
    "a child that fails in its parent's code";
like said( 'ipc', [ 'ipc.cpp', 'send_and_exit(ends[1]', 'send_and_exit(ends[0]' ], qw(-- 1) ), qr/greeting is empty/,
    'a write to the wrong end';

my @pipeline = qw(--gpu soft --no-estimates --program pipeline -- --chunk 2 --random 9);
unlike said( 'libraries', [], @pipeline ), qr/run_pipeline returned|managed/, 'a right pipeline';
like said( 'libraries', [ 'pipeline.cpp', 'CUDA_CHECK(cudaStreamSynchronize(stream));', q{} ], @pipeline ), qr/Wait for every stream/,
    'no wait for the streams';
like said( 'libraries', [ 'pipeline.cpp', 'cudaMallocHost(', 'cudaMallocManaged(' ], @pipeline ), qr/not managed memory/, 'managed memory';
like said( 'libraries', [ 'ledger.cu', 'sequence(thrust::device, ', 'sequence(' ], qw(--gpu soft --no-estimates -- --stage sort --random 9) ),
    qr/Pass thrust::device/, 'Thrust without an execution policy';

my @histogram = qw(--gpu soft --no-estimates -- --stage global --random 9);
like said( 'histogram', [ 'histogram.cu', '0, bin_count * sizeof(unsigned)', '0, bin_count' ], @histogram ), qr/first quarter.*in bytes/,
    'a count in place of a size';
unlike said( 'histogram', [ 'histogram.cu', '0, bin_count * sizeof(unsigned)', '0, 0' ], @histogram ), qr/first quarter/,
    'bins that are not cleared at all';

{
    local $ENV{COURSE_EXPLAIN} = 1;
    like said( 'histogram', [ 'histogram.cu', '&bins[values[index]], 1', '&bins[values[index]], 2' ], @histogram ),
      qr/add up to 18, and there are 9 values.*every value is counted 2 times/s, 'values that are counted twice';
    my @soft = qw(--gpu soft --no-estimates --);
    like said( 'reduce', [ 'reduce.cu', 'partial[thread] = index < count', 'partial[thread] = index < count - 1' ], @soft, qw(--random 9) ),
        qr/Left out: values\[8\].*Likely cause: Only the last term is missing/s, 'a sum without its last value';
    like said( 'libraries', [ 'ledger.cu', 'balances, Cents{0}', 'balances, 0' ], @soft, qw(--stage scan --random 40) ),
        qr/type of the initial value/, 'an int as the initial value of a scan';
    like said( 'scan', [ 'scan.cu', 'compose(earlier, later)', 'compose(later, earlier)' ], @soft, qw(--stage affines --random 8) ),
        qr/reverse order/, 'operands that are swapped';
    like said( 'matmul', [ 'multiply_gpu.cu', 'b[i * shape.n + col];', 'b[col * shape.k + i];' ], @soft, qw(-a 2x3 -b 3x4 --stage cells --random) ),
        qr/B is read column by column/, 'a matrix that is read in the wrong order';
    like said( 'matmul', [ 'multiply_cpu.cpp', '+= factor', '= factor' ], @soft, qw(-a 2x3 -b 3x4 --random) ), qr/= in place of [+]=/,
        'a sum that is assigned, on the CPU';
}

like said( 'sync', [ 'semaphore.hpp', 'released_.notify_one();', q{} ], qw(-- --stage semaphore --schedules 1) ), qr/went on. So it was not notified/,
    'a release that wakes nobody';
like said( 'sync', [ 'semaphore.hpp', '++permits_;', q{} ], qw(-- --stage semaphore --schedules 1) ), qr/no notification is missing/,
    'a release that adds no permit';

done_testing;
