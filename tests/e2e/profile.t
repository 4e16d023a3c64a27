# The times and counts beside the source, and the page's pictures. The counts are worked out by hand.
use strict;
use warnings;

use Cwd qw(abs_path);
use FindBin qw($RealBin);
use lib "$RealBin/lib", "$RealBin/../lectures/lib";
use Browser qw(site_faults in_browser skip_without_browsers);
use CourseTest qw(executable enter_fixture get put start finish course);
use Test::More;

my $kit    = enter_fixture();
my @source = split /\n/, get("$RealBin/programs/costly.cu");
put( 'my work/costly.cu', join '', "\xEF\xBB\xBF", map {"$_\r\n"} @source, "// caf\xE9" );

sub line_of {
    my ($word) = @_;
    return ( grep { $source[ $_ - 1 ] =~ m{// $word\b} } 1 .. @source )[0];
}

subtest 'the table' => sub {
    my $result = course( \"1200\n", 'profile', 'my work/costly.cu' );
    is $result->{status}, 0 or diag $result->{err};
    like $result->{out}, qr/^1200 launches, the largest with 1 block of 32 threads$/m, 'both builds get the input';
    my @rows = $result->{out} =~ /^ *([\d.]+) us .* costly[.]cu:\d+ /mg;
    cmp_ok scalar @rows, '>', 3;
    is_deeply \@rows, [ sort { $b <=> $a } @rows ], 'the longest first';
    my $column = line_of('COLUMN');
    like $result->{out}, qr{% +\d+ +32[.]0 +4800/4800 +38400/1200 +costly[.]cu:$column  tile\[t\]}m, 'every launch counts';
    like $result->{out}, qr/Stores to 'out' touch on average 32[.]0 sectors a request, where 4[.]0 would/;
    ok -s 'costly.profile.html';
    unlike get('costly.profile.html'), qr/\Q$kit\E/, "the page does not name the user's folders";

    my @open = ( qw(timeout 120 bash -c), 'exec "$0" profile "my work/costly.cu" < <(echo 2; sleep 150)', executable() );
    my $job  = start(@open);
    like finish($job)->{out}, qr/^2 launches/m, 'input that is left open';
    kill 'TERM', -$job->{pid};

    my $failed = course( 'profile', 'my work/costly.cu' );
    is $failed->{status}, 1;
    like $failed->{out}, qr/exited with status 3.*No kernel/s, 'a program that fails';
};

subtest 'the previous run' => sub {
    my $program = <<'END';
__global__ void sum(float* values) {
    for (int i = 1; i < COUNT; ++i) values[0] += values[i];
}
int main() {
    float* values;
    cudaMalloc(&values, 1 << 16);
    sum<<<1, 1>>>(values);
    cudaFree(values);
}
END
    my @profile = qw(profile sum.cu --no-checks);
    put( 'sum.cu', $program =~ s/COUNT/16000/r );
    my $first = course(@profile)->{out};
    my ($before) = $first =~ /^  sum +([\d.]+ us) /m;
    unlike $first, qr/previous/i, 'there is none at first';
    put( 'sum.cu', $program =~ s/COUNT/4000/r );
    like course(@profile)->{out}, qr/^  sum +[\d.]+ us +100% +\Q$before\E +[34][.]\dx faster .*^Previous run: \Q$before\E/ms;
    put( 'sum.cu', $program =~ s/COUNT/17000/r );
    like course(@profile)->{out}, qr/error \[out-of-bounds\]/, 'a bad address shows even without the checking build';
    put( 'sum.cu', $program =~ s/COUNT/4000/r );
    like course(@profile)->{out}, qr/^  sum .* the same /m, 'and that run is not kept';
    unlike course( @profile, qw(-- other) )->{out}, qr/previous/i, 'other arguments are another case';
    put( $_, '{"card": ' ) for glob '.course/profiles/*';
    is course(@profile)->{status}, 0, 'a damaged record is passed over';
};

subtest 'arrays have the names of the parameters' => sub {
    put( 'named.cu', <<'END' );
struct Pair { float *left, *right; };
template <class A, class B> struct Tag {};
__global__ void move(float* declared, int);
__global__ void move(float* other) { other[8 * threadIdx.x] = 0; }
// move(float* comment, int) {
__global__ void move(float* __restrict__ target /* , decoy */, int) { target[8 * int(threadIdx.x) - 8] = 1; }
template <int Width>
__global__ void __launch_bounds__(32)
    spread(Tag<int, char>, float (*rows)[Width],
           Pair pair, int step = 8) {
    rows[threadIdx.x][0] = 2;
    pair.right[step * threadIdx.x] = 3;
}
int main() {
    float *a, *b;
    cudaMalloc(&a, 4096);
    cudaMalloc(&b, 4096);
    move<<<1, 32>>>(a);
    move<<<1, 32>>>(a + 8, 0);
    spread<8><<<1, 32>>>({}, reinterpret_cast<float (*)[8]>(a), {nullptr, b});
    cudaFree(a);
    cudaFree(b);
}
END
    my @arrays = course(qw(profile named.cu --no-checks))->{out} =~ /Stores to (.*) touch/g;
    is_deeply [ sort @arrays ], [ q{'other'}, q{'rows'}, q{'target'}, q{the array at byte 8 of 'pair'} ];
};

subtest 'an assignment' => sub {
    my $result = course(qw(profile twice --variant solution --out pages/twice.html));
    is $result->{status}, 0;
    like $result->{out}, qr{^case all/five: 1 launch.* twice[.]cu:3  if \(i < count\)}ms, 'from the case that does most';
    like course(qw(profile twice --variant solution --case one))->{out}, qr{^case all/one:}m;
    like course(qw(profile twice --case fvie))->{err},                   qr/did you mean 'five'/;
    like course(qw(profile echo))->{err},                                qr/echo runs on the CPU/;
    like course(qw(profile twice --out homework/twice/src/twice.cu))->{err}, qr/must end in [.]html/;
    put( 'hangs/twice.cu', "__global__ void spin(volatile int* p) { while (*p == 0) {} }\n" . <<'END' );
void twice(int* p, int) {
    cudaMallocManaged(&p, 4);
    spin<<<1, 1>>>(p);
    *p = 0;
    cudaDeviceSynchronize();
}
END
    like course(qw(profile twice --from hangs --no-checks))->{out}, qr/The program hung/;
    like course(qw(profile twice --from hangs --out pages/host.html))->{out}, qr/error \[global-race\].*error \[hang\]/s;
    my @leaks = course(qw(profile twice --variant mistakes/leak --out pages/leak.html))->{out} =~ /error \[leak\]/g;
    is scalar @leaks, 1, 'a finding of two cases is shown once';
};

subtest 'a case for profiles, and given code' => sub {
    put( 'homework/twice/assignment.toml', get('homework/twice/assignment.toml') . qq{\n[[profile]]\nname = "large"\nargs = []\n} );
    put( 'homework/twice/driver/given.cuh', "__device__ inline void store(int* p, int i) { p[8 * i] = i; }\n" );
    put( 'wide/twice.cu', <<'END' );
#include "given.cuh"
__global__ void fill(int* cells) {
    store(cells, threadIdx.x);
}
void twice(int*, int count) {
    int *cells, multiprocessors;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    cudaMalloc(&cells, 1024);
    fill<<<count == 0 ? multiprocessors : 1, 32>>>(cells);
    cudaFree(cells);
}
END
    my $result = course(qw(profile twice --from wide));
    is $result->{status}, 0, 'its race is not looked for';
    like $result->{out},   qr{^case profile/large: 1 launch, with 132 blocks}m, 'it does most, and sees the whole card';
    like $result->{out},   qr/twice[.]cu:3  store.*\n +Stores to 'cells'/,       'given code counts for the line that calls it';
    unlike $result->{out}, qr/given[.]cuh/;
    like course(qw(profile twice --from wide --card h7))->{err}, qr/there is no card 'h7'/;
};

subtest 'the page' => sub {
    is course( \"1\n", 'profile', 'my work/costly.cu', qw(--out pages -- races) )->{status}, 1;
    skip_without_browsers(qw(chromium firefox));
    is join( "\n", site_faults('pages') ), '', 'it fits a phone, needs no network, and its links work';
    is join( "\n", site_faults( 'pages', { name => 'firefox', dark => 1 } ) ), '', 'also in Firefox, with the dark theme';
    my $page = abs_path('pages/costly.profile.html');
    my $host = abs_path('pages/host.html');
    my ( $seen, $of_host ) = @{ in_browser( "$RealBin/lib/pictures.js", $page, $host ) }{ $page, $host };
    like "@{ $of_host->{races}[0] }", qr/void spin.*Missing: a wait.*[*]p = 0/, 'the host comes after its launch';
    is $seen->{offPhone}, 0, 'a phone shows the source, and both sides of a race';
    cmp_ok $seen->{smallestLabel}, '>=', 11, 'and labels that can be read';
    like "@{ $seen->{terms} }", qr/wavefront/, 'its terms are defined';
    ok !$seen->{broken} && $seen->{open} > 0, 'it opens with pictures';
    is scalar( grep { /^(?:traffic|rounds|reverse|blocks)[|]+[\d.]+ us[|]/ } @{ $seen->{compared} } ), 4, 'each kernel has a time';
    is_deeply [ @{$seen}{qw(points advice)} ], [ ['traffic'], 4 ], 'and advice, and one has a place on the roofline';
    my $card = sub {
        ( grep { $_->{source} =~ m{// $_[0]\b} } @{ $seen->{cards} } )[0];
    };
    my $shows = sub {
        my ( $word, $kind, %expected ) = @_;
        my ($figure) = grep { $_->{kind} eq $kind } @{ $card->($word)->{figures} };
        is_deeply { %{$figure}{ keys %expected } }, \%expected, "$word: $kind";
    };
    is_deeply [ $card->('COLUMN')->{source}, @{$seen}{qw(title images)} ],
        [ $source[ line_of('COLUMN') - 1 ] =~ s/^ +//r, 'Profile of costly.cu', 0 ], 'source text stays text';

    $shows->( 'COLUMN',    'banks',   wavefronts => 32, columns => 1, words => [ 0 .. 31 ] );
    $shows->( 'COLUMN',    'sectors', sectors    => 4,  used    => 32 );
    $shows->( 'WIDE',      'banks',   wavefronts => 8,  columns => 4 );
    $shows->( 'BROADCAST', 'banks',   wavefronts => 1,  words   => ["\x{d7}32"] );
    $shows->( 'STRIDE',    'sectors', sectors    => 32, wires   => 32 );
    $shows->( 'ATOMIC',    'atomics', words      => [ 8, 8, 8, 8 ] );
    $shows->( 'IDLE',      'sectors', sectors    => 1, wires => 8 );
    $shows->( 'IDLE',      'lanes',   patterns   => [ '1000' x 8 ] );
    for my $figure ( grep { $_->{kind} eq 'banks' } map { @{ $_->{figures} } } @{ $seen->{cards} } ) {
        like $figure->{caption}, qr/takes $figure->{wavefronts} wavefront/, 'as many rows as softgpu counted';
    }

    my @races   = map { join ' | ', @{$_} } @{ $seen->{races} };
    my $barrier = line_of('BARRIER');
    like $races[0], qr/\AThe barrier at costly[.]cu:$barrier .* USE [|] Missing: __syncthreads.*next round.* REFILL\z/, 'between rounds';
    like $races[1], qr/\Acostly.* FILL [|] Missing: __syncthreads.* MIRROR\z/, "in the program's order, not the schedule's";
    like $races[2], qr/ACROSS [|] Missing: a second launch.* ACROSS\z/, 'no barrier would help';
};

done_testing;
