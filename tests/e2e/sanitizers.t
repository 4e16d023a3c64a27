# What the grader sees in CPU programs, beyond the known mistakes of the real assignments.
use strict;
use warnings;

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use ClassTest qw(grade);
use CourseTest qw(root executable enter_fixture get put edit run course check);
use Test::More;

enter_fixture();
mkdir 'tools';
symlink root() . '/tools/support', 'tools/support';

put( "homework/cpu/$_/cpu.cpp", <<'END' ) for qw(src .starter);
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
void take(pthread_mutex_t* a, pthread_mutex_t* b) {
    pthread_mutex_lock(a);
    pthread_mutex_lock(b);  // inner
    pthread_mutex_unlock(b);
    pthread_mutex_unlock(a);
}
void* backwards(void*) { take(&second, &first); return nullptr; }
void* late(void*) { usleep(600000); return nullptr; }
void on_thread(void* (*body)(void*)) { pthread_t thread; pthread_create(&thread, nullptr, body, nullptr); pthread_join(thread, nullptr); }
int main(int, char** argv) {
    const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
    if (is("order")) { take(&first, &second); on_thread(backwards); }
    if (is("stuck")) { pthread_mutex_lock(&second); on_thread(backwards); }
    if (is("handler")) { signal(SIGUSR1, [](int) { free(malloc(1)); }); raise(SIGUSR1); }
    if (is("fifo")) mkfifo("left", 0600);
    if (is("crash")) { puts("ok"); fflush(stdout); *static_cast<volatile int*>(nullptr) = 1; }
    if (is("sleeps")) on_thread(late);
    if (is("alarm")) { signal(SIGALRM, [](int) {}); const itimerval soon{{0, 600000}, {0, 600000}}; setitimer(ITIMER_REAL, &soon, nullptr); pause(); }
    if (is("timer")) { pollfd timer{timerfd_create(CLOCK_MONOTONIC, 0), POLLIN, 0}; const itimerspec soon{{}, {0, 600000000}};
                       timerfd_settime(timer.fd, 0, &soon, nullptr); poll(&timer, 1, -1); close(timer.fd); }
    if (is("relocked")) { pthread_mutex_lock(&second); take(&first, &second); }
    if (is("abandoned")) { on_thread([](void*) -> void* { pthread_mutex_lock(&second); return nullptr; }); take(&first, &second); }
    if (is("cycle")) { pthread_t thread; pthread_mutex_lock(&first); pthread_create(&thread, nullptr, backwards, nullptr);
                       while (pthread_mutex_trylock(&second) == 0) { pthread_mutex_unlock(&second); usleep(1000); } pthread_mutex_lock(&second); }
    static char bytes[1 << 21];
    int ends[2];
    if (is("end") && pipe(ends) == 0) { if (fork() == 0) _exit(0); return read(ends[0], bytes, 1); }
    if (is("full") && pipe(ends) == 0) { if (fork() == 0) _exit(write(ends[1], bytes, sizeof bytes)); wait(nullptr); }
    if (is("idle")) pause();
    if (is("wrong-end") && pipe(ends) == 0) return write(ends[0], bytes, 1) != 1;
    if (is("spins")) for (volatile int never = 0; never == 0;) {}
    puts("ok");
}
END

my @cases = qw(order stuck handler fifo crash sleeps alarm timer relocked abandoned cycle end full idle wrong-end spins);
put( 'homework/cpu/assignment.toml', <<'END' . join '', map { <<"EACH" } @cases );
format = 1
title = "CPU"
editable = ["cpu.cpp"]
program = [{ name = "cpu", sources = ["src/cpu.cpp"], sanitizers = ["thread"] }]
END
[[suite]]
id = "$_"
cases = [{ name = "only", args = ["$_"], stdout = "ok", seconds = @{[ $_ eq 'spins' ? 1 : 60 ]} }]
[[item]]
id = "$_"
title = "T"
objective = "kernels"
points = 1
suites = ["$_"]
no_findings = true
EACH

my $items = check('cpu')->{item};
like $items->{order}{message},   qr/\[lock-order\].*cpu\.cpp:15 /s,    'opposite orders, though no deadlock came of them';
like $items->{stuck}{message},   qr/\[deadlock\].*cpu\.cpp:14 /s,      'a deadlock, and where it waits';
like $items->{handler}{message}, qr/\[signal-unsafe\].*cpu\.cpp:26/s, 'allocation in a handler';
like $items->{fifo}{message},    qr/\[leftover-fifo\]/,                'a FIFO left behind';
like $items->{crash}{message},   qr/\[crash\].*cpu\.cpp:28/s,         'a crash after the right output';
is $items->{$_}{points}, 0, "$_ is lost"        for @cases[ 0 .. 4 ];
is $items->{$_}{points}, 1, "$_ is no deadlock" for @cases[ 5 .. 7 ];

like $items->{'wrong-end'}{message}, qr/not open for writing.*cpu\.cpp:42/s, 'a call that fails, and whose result is ignored';
like $items->{spins}{message},       qr/was running here.*cpu\.cpp:43/s,     'an endless loop';

subtest 'a deadlock names its mutexes and pipes' => sub {
    like $items->{stuck}{message},     qr/:14 \(waits for a mutex\).*:25 \(locked.*has not unlocked/s;
    like $items->{idle}{message},      qr/:41 \(waits\)/;
    unlike $items->{idle}{message},    qr/Cure/, 'and prescribes nothing where the cause is unsure';
    like $items->{relocked}{message},  qr/:15 .*already holds.*:33 \(locked.*cannot lock a mutex twice/s;
    like $items->{abandoned}{message}, qr/:15 .*held when it ended.*:34 \(locked.*early return/s;
    like $items->{cycle}{message},     qr/:36 .*in a cycle.*:15 .*in a cycle.*same order/s;
    like $items->{end}{message},       qr/:39 .*write end this process.*:39 \(opened.*close the write end/s;
    like $items->{full}{message},      qr/:40 \(waits to write to a full pipe.*before you wait for the child/s;
};

subtest 'the sandbox changes nothing' => sub {
    run(qw(cp -r homework/cpu/src class/ada)) if mkdir 'class';
    my $row = grade(qw(cpu class out))->{row}{ada};
    is_deeply [ @{$row}{@cases} ], [ map { $items->{$_}{points} } @cases ];
    like get('out/feedback/ada.txt'), qr/\[lock-order\].*\[deadlock\].*cpu\.cpp:14 .*\[leftover-fifo\]/s;
};

subtest 'the user\'s settings cannot silence a sanitizer' => sub {
    local $ENV{TSAN_OPTIONS} = 'report_bugs=0';
    my $result = course(qw(run cpu -- order));
    is $result->{status}, 1;
    like $result->{err}, qr/\[lock-order\]/;
};

subtest 'a sanitizer that cannot start costs the student nothing' => sub {

    # It reserves terabytes of addresses, which this limit refuses.
    my $result = run( 'sh', '-c', 'ulimit -v 8000000; exec "$@"', 'sh', executable(), qw(check cpu) );
    is $result->{status}, 2;
    is scalar( () = $result->{out} =~ /^HELD/gm ), scalar @cases;
    like $result->{out}, qr/could not watch this run: the sanitizer/;
};

edit( ('homework/cpu/assignment.toml') x 2, '["thread"]', '["memory"]' );
like course(qw(check cpu))->{err}, qr/assignment\.toml:4.*sanitizer/, 'an unknown sanitizer is refused';

done_testing;
