# `course bench` and its support headers. Nothing here depends on how long anything takes.
use strict;
use warnings;

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use CourseTest qw(root enter_fixture get put course);
use JSON::PP qw(decode_json);
use Test::More;

local $ENV{CUDA_VISIBLE_DEVICES} = '';
enter_fixture();
mkdir 'tools';
symlink root() . '/tools/support', 'tools/support' or BAIL_OUT($!);

sub refuses {
    my ( $words, $cause ) = @_;
    my $result = course( 'bench', split ' ', $words );
    is_deeply [ @{$result}{qw(status out)} ], [ 2, '' ], $words;
    return like $result->{err}, qr/\Acourse: .*\Q$cause\E.*\n\z/;
}

subtest 'data made and compared on the device' => sub {
    my $result = course( 'run', "$RealBin/benchmark_data.cu", qw(--gpu soft) );
    is $result->{status}, 0;
    like $result->{out}, qr/\A(?:.*: yes\n){18}\z/;
};

put( 'homework/echo/driver/bench.cpp', <<'END' );
#include "benchmark.hpp"
#include "word.hpp"
int main(int argc, char** argv) {
    struct Size { const char* name; };
    const Size sizes[] = {{"small"}, {"<large>"}};
    return support::benchmark_main(argc, argv, sizes, [](const Size& size) {
        volatile int result = 0;
        const auto count_to = [&](int last) { for (int count = 0; count <= last; ++count) result = count; };
        support::run_cpu_benchmark({.size = size.name, .new_input = [](auto&) {}, .spoil_output = [&] { result = -1; },
                                    .output_is_right = [&] { return result == 9999; }, .items = 5, .unit = "lines"},
                                   {{"plain", "step", [&] { count_to(9999); }}, {"count", "work", [&] { count_to(last); }}});
    });
}
END
put( $_, "constexpr int last = 9999;\n" ) for 'solutions/echo/tuned/word.hpp', 'ada/word.hpp', 'homework/echo/src/word.hpp';
put( 'bob/word.hpp', "constexpr int last = 9998;\n" );
put( 'solutions/echo/bench/cpu.cpp', qq{#include "bench.cpp"\n} );
put( 'solutions/echo/bench/gpu.cu',  '#error never built with --only cpu' );
put( 'solutions/echo/solution.toml', get('solutions/echo/solution.toml') . <<'END' );
[bench.gpu]
sources = ["bench/gpu.cu"]
[bench.cpu]
sources = ["bench/cpu.cpp"]
END

my $timed = course(qw(bench echo --only cpu --json));
is $timed->{status}, 0, 'the CPU part runs' or diag $timed->{err};
unlike $timed->{out}, qr/estimate/;
my $saved = decode_json( $timed->{out} );
is_deeply [ map {"$_->{device} $_->{size} $_->{step}"} @{ $saved->{rows} } ], [ map { ( "cpu $_ plain", "cpu $_ count" ) } qw(small <large>) ];
is $saved->{rows}[0]{ratio_to_first}, 1, 'with no peer, the first row is the baseline';
like get('.course/bench/echo.svg'), qr/&lt;large&gt;.*count \(tuned\)/s, 'it draws the plot';

put( 'saved.json', "\xEF\xBB\xBF" . $timed->{out} =~ s/\n/\r\n/gr );
like course(qw(bench --load saved.json --plot again.svg))->{out}, qr{count \(tuned\) .* M lines/s}, 'a saved result gives the table';
is get('again.svg'), get('.course/bench/echo.svg'), 'and the same plot';
course( qw(bench --load saved.json --plot fewer.svg --omit large --omit), 'small,plain' );
is_deeply [ get('fewer.svg') =~ /(small|large)/g ], ['small'], 'a comma is part of the text to omit';

my $student = course(qw(bench echo --from ada --only cpu -- --size small));
like $student->{out},   qr/plain .*\n  count \(ada\) /, "a student's work is on the ladder";
unlike $student->{out}, qr/large/,                      'at the chosen size';
unlike $student->{err}, qr/GPU/,                        'and no GPU is sought';
my $wrong = course(qw(bench echo --from bob --only cpu));
is_deeply [ @{$wrong}{qw(status out)} ], [ 1, '' ], 'wrong work gets no time';
like $wrong->{err}, qr/count is wrong at size small/;

put( 'lines.txt', qq({"size": "1", "step": "a", "role": "work", "seconds": 1, "bytes": 2e9}\n) );
like course(qw(bench sum --load lines.txt --machine H100))->{out}, qr{\Asum on the H100\n.* 2.00 GB/s}s, "a program's own lines";
refuses( '--load lines.txt',               'give NAME and --machine' );
refuses( 'twice --load saved.json',        'saved.json: it has the times of "echo"' );
refuses( '--load saved.json --only gpu',   'no timings for the gpu' );
refuses( '--load saved.json --from ada',   '--load times nothing' );
refuses( '--load course.toml',             'course.toml: this line is not a timing' );
refuses( '--load saved.json --card h100',  '--load times nothing' );
refuses( 'echo --plot saved.json',         'must end in .svg' );
refuses( '--json',                         'NAME is required' );

subtest 'optional libraries' => sub {
    my ( $manifest, $source ) = qw(solutions/echo/solution.toml homework/echo/driver/bench.cpp);
    my %before = map { $_ => get($_) } $manifest, $source;
    put( $manifest, $before{$manifest} =~ s/^\[bench(?:[.]cpu)?\]\n\K/optional_libraries = ["png", "no-such"]\n/mr );
    put( $source, $before{$source} . <<'END' );
#if !defined(HAVE_PNG) || defined(HAVE_NO_SUCH)
#error "only the installed library has a macro"
#endif
extern "C" unsigned png_access_version_number();
const unsigned linked = png_access_version_number();
END
    my $result = course(qw(bench echo --only cpu -- --size small));
    is $result->{status}, 0, 'the installed one is linked' or diag $result->{err};
    like $result->{out}, qr/^Left out:\n  the peers from libno-such: the library is not installed\n\z/m;
    put( $_, $before{$_} ) for keys %before;
};

subtest 'without a GPU, softgpu estimates' => sub {
    put( 'solutions/echo/bench/gpu.cu', <<'END' );
#include "benchmark.cuh"
#include "word.hpp"
__global__ void count_to(int count, volatile int* result) { for (int i = 0; i <= count; ++i) *result = i; }
__global__ void exotic(int* result) { asm volatile("pmevent 1; mov.u32 %0, %%pm0;" : "=r"(*result)); }
int main(int argc, char** argv) {
    struct Size { const char* name; };
    const Size sizes[] = {{"small"}, {"medium"}, {"huge"}};
    return support::benchmark_main(argc, argv, sizes, [](const Size& size) {
        support::DeviceBuffer<int> result(1);
        const auto count = [&] { count_to<<<1, 1>>>(last, result.data()); };
        bool on_host = false;
        support::run_benchmark({.size = size.name, .bytes = 1024, .new_input = [](auto&) {},
                                .spoil_output = [&] { result.fill_with_junk(); on_host = false; },
                                .output_is_right = [&] { return on_host || result.front() == 9999; }},
                               {{"four times", "step", [&] { for (int i = 0; i < 4; ++i) count(); }},
                                {"exotic", "step", [&] { exotic<<<1, 1>>>(result.data()); }},
                                {"once", "work", count}, {"host", "step", [&] { on_host = true; }, {}, true}, {"library", "peer", nullptr}});
    }, {"small", "medium"});
}
END
    my $result = course(qw(bench echo --only gpu --json));
    is $result->{status}, 0 or diag $result->{err};
    my $ladder = decode_json( $result->{out} );
    my @rows   = grep { $_->{estimated} } @{ $ladder->{rows} };
    is_deeply [ map {"$_->{size} $_->{step}"} @rows ], [ map { ( "$_ four times", "$_ once", "$_ copy" ) } qw(small medium) ];
    ok $rows[1]{ratio_to_first} > 2.5 && $rows[1]{ratio_to_first} <= 4, 'one launch in place of four';
    is $rows[1]{seconds}, $rows[4]{seconds}, 'the same work has the same estimate';
    like "@{ $ladder->{left_out} }", qr/\Aexotic: softgpu does not implement .* library: /;
    like get('.course/bench/echo.svg'), qr/estimates for the NVIDIA H100.*estimated speed/s;

    put( 'estimated.json', $result->{out} );
    like course(qw(bench --load estimated.json))->{out},
      qr/\Aecho: softgpu's estimates for the .* est[.] time .*^  host, measured on the CPU .*^Left out:\n  exotic/ms, 'a saved one stays labelled';
    like course(qw(bench echo --only gpu -- --size huge))->{out}, qr/^huge /m, 'any size can be asked for';
    like course(qw(bench echo --only gpu --from bob))->{err}, qr/four times is wrong at size small/;
};

rename 'solutions', 'hidden' or BAIL_OUT($!);
refuses( 'echo', 'no benchmark in this edition' );
put( 'homework/echo/assignment.toml', get('homework/echo/assignment.toml') . qq{\n[bench]\nsources = ["driver/bench.cpp"]\n} );
like course(qw(bench echo))->{out}, qr{count \(homework/echo/src\)}, "a public benchmark times a student's own work";

done_testing;
