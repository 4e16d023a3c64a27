# A wrong answer's feedback leads to its cause, through the drivers' notes, and shows nothing of a hidden case.
use strict;
use warnings;

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use CourseTest qw(root enter_fixture put course check);
use Test::More;

enter_fixture();
mkdir 'tools';
symlink root() . '/tools/support', 'tools/support';

put( "homework/slips/$_/slips.cu", <<'END' ) for qw(src .starter);
#include "explain.hpp"
#include "tables.hpp"
#include "terms.hpp"
__global__ void twice(const int* in, int* out, int count) { if (threadIdx.x < count) out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void talk() { printf("here\n"); }
__global__ void draw_tickets(int* counter, int* out) { out[blockIdx.x] = atomicAdd(counter, 1); }
__global__ void find_peak(int* out) { atomicMax(out, 7); }
void run(const support::CommandLine& line) {
    const std::string slip(line.option("slip").text());
    const support::Table table = support::get_table(line, {1000, 9999, 1000, 1000});
    const int count = table.cells.size();
    support::DeviceBuffer<int> in(table.cells.data(), count), out(count);
    out.fill_with_junk();
    if (slip == "print") talk<<<1, 1>>>();
    if (slip == "order") draw_tickets<<<count, 1>>>(in.data(), out.data());
    if (slip == "unset") { find_peak<<<1, 1>>>(out.data()); return support::print_table(line, support::fetch(out), 1); }
    if (slip == "short") { std::vector<int> host(count, 0x7f7f7f7f); cudaMemcpy(host.data(), in.data(), count, cudaMemcpyDeviceToHost); return support::print_table(line, host, 1); }
    if (slip == "swapped") { twice<<<count, 1>>>(in.data(), out.data(), 0); return support::print_table(line, support::fetch(out), 1); }
    if (slip == "explained" && support::runs_allowed(count) > 0) support::say_cause("The cause is " + std::to_string(table.cells[0]) + ".");
    if (slip == "misread" && support::runs_allowed(count) > 0) support::say({{"Left out: x[2]."}, "The work stops early.", false, true});
    if (slip == "misread") twice<<<1, 2>>>(in.data() + count, out.data(), count);
    if (slip == "overrun") twice<<<1, 2>>>(in.data(), out.data() + count, count);
    if (slip != "order") twice<<<1, 2>>>(in.data(), slip == "in-place" ? in.data() : out.data(), count);
    support::print_table(line, support::fetch(slip == "in-place" ? in : out), table.rows);
}
int main(int argc, char** argv) {
    return support::run_main({"slips", "", "", support::with_table_options({{0, "slip", "SLIP", ""}})}, argc, argv, run);
}
END

my $twelve = join q{ }, 1001 .. 1012;
my %cases  = (
    junk       => qq{args = ["--slip", "junk"], stdin = "1001 1002 1003", stdout = "2002 2004 2006"},
    'in-place' => qq{args = ["--slip", "in-place", "--rows", "3", "--every", "5"], stdin = "$twelve", stdout = "2002 2012 2022 2024"},
    print      => qq{args = ["--slip", "print"], stdin = "1001", stdout = "2002"},
    order      => qq{args = ["--slip", "order"], stdin = "$twelve", stdout = "$twelve", out_of_order = true},
    short      => qq{args = ["--slip", "short"], stdin = "$twelve", stdout = "$twelve"},
    unset      => qq{args = ["--slip", "unset"], stdin = "1001", stdout = "7"},
    swapped    => qq{args = ["--slip", "swapped"], stdin = "1001 1002", stdout = "2002 2004"},
    overrun    => qq{args = ["--slip", "overrun"], stdin = "1001 1002 1003 1004 1005", stdout = "2002 2004 2006 2008 2010"},
    misread    => qq{args = ["--slip", "misread"], stdin = "1001 1002 1003 1004 1005", stdout = "2002 2004 2006 2008 2010"},
    explained  => qq{args = ["--slip", "explained"], stdin = "1001 1002 1003 1004 1005", stdout = "2002 2004 2006 2008 2010"},
    secret     => qq{args = ["--slip", "explained"], stdin = "1001 1002", stdout = "2002 2004"},
);
put( 'homework/slips/assignment.toml', <<'END' . join '', map { <<"EACH" } sort keys %cases );
format = 1
title = "Slips"
editable = ["slips.cu"]
program = [{ name = "slips", sources = ["src/slips.cu"] }]
END
[[suite]]
id = "$_"
cases = [{ name = "only", $cases{$_} }]
[[item]]
id = "$_"
title = "T"
objective = "kernels"
points = 1
suites = ["$_"]
EACH
put( 'solutions/slips/solution.toml', <<'END' );
format = 1
[[suite]]
id = "secret"
cases = [{ name = "three", args = ["--slip", "explained"], generate = ["3"] }]
END
put( 'solutions/slips/generator.cpp', qq{#include <cstdio>\nint main() { std::puts("4321 4322 4323"); }\n} );
put( 'solutions/slips/reference.cpp', qq{#include <cstdio>\nint main() { std::puts("8642 8644 8646"); }\n} );

my $items = check('slips')->{item};
like $items->{junk}{message}, qr/index 2: .*never written.*twice<<<1, 2>>>.*values: 1001 1002 1003/s, 'junk, the launch and the input';
like $items->{'in-place'}{message}, qr/index 5 \(row 1, column 1\).*still the input's value/s, "the array's own index";
like $items->{print}{message},      qr/results are right.*"here".*kernel's printf/s,           "a kernel's printf";
like $items->{order}{message},      qr/changes when the blocks and warps run in another order/, 'atomic operations in the wrong order';
like $items->{short}{message},      qr/Only 12 bytes came back/, 'a count in place of a size';
like $items->{unset}{message},      qr/atomic operation only updates/, 'an atomic operation on junk';
like $items->{swapped}{message},    qr/twice<<<2, 1>>>.*<<<blocks, threads>>>/s, 'blocks of one thread';
like $items->{overrun}{message},    qr/never written/, 'elements that a bad index misses';
like $items->{explained}{message},  qr/The cause is 1001/, "the driver's explanation";
unlike $items->{$_}{message},       qr/Likely cause/, "no guess beside the cause of $_" for qw(overrun short explained);
unlike $items->{misread}{message},  qr/Left out|stops early/, 'no missing terms beside a read that is out of bounds';
like $items->{secret}{message},     qr/hidden case/;
unlike $items->{secret}{message},   qr/432|864|<<<|junk/, 'nothing of a hidden case';
unlike $items->{$_}{message},       qr/course-note/, "the notes of $_ are not shown" for sort keys %cases;

my $result = course( 'run', put( 'threads.cpp', "#include <thread>\nvoid f(int&) {}\nint main() { int n = 0; std::thread(f, n).join(); }\n" ) );
like $result->{err},   qr/threads[.]cpp:3.*std::ref/s, 'a reference passed to a thread';
unlike $result->{err}, qr/_Invoker/,                   'and not its echoes in the library';

$result = course( 'run', put( 'host.cu', "int one() { return 1; }\n__global__ void set(int* n) { *n = one(); }\nint main() {}\n" ) );
like $result->{err}, qr/host[.]cu:2.*marked __device__/s, 'a host function in a kernel';
$result = course( 'run', put( 'call.cu', "__global__ void idle() {}\nint main() { idle(); }\n" ) );
like $result->{err}, qr/call[.]cu:2.*kernel<<<blocks, threads>>>/s, 'a kernel called as a function';

# `run FILE` allows constexpr functions in kernels, but an assignment does not.
put( 'homework/twice/src/twice.cu', "#include <algorithm>\n__global__ void clamp(int* n) { *n = std::min(*n, 255); }\n" );
like course(qw(check twice))->{out}, qr/twice[.]cu:2.*own min and max/s, 'std::min in a kernel';

done_testing;
