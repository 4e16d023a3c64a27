#!/usr/bin/env perl
# Times the commands that a user waits for, on a small and on a large input. Needs pandoc and the rest for `site`.
#
#   commands.pl [COMMAND...]
use v5.32;
use warnings;

use FindBin qw($RealBin);
use lib "$RealBin/../e2e/lib";
use CourseTest qw(root enter_fixture get put run course);
use File::Temp qw(tempdir);
use JSON::PP ();
use List::Util qw(any sum0);
use MarkingTest qw(serve stop post);
use Time::HiRes qw(time);

my $scratch = tempdir( CLEANUP => 1 );
STDOUT->autoflush;
printf "%-10s %-52s %8s %8s\n", qw(command input), 'wall s', 'CPU s';

sub is_wanted {
    my @commands = @_;
    my %chosen   = map { $_ => 1 } @ARGV;
    return !@ARGV || any { $chosen{$_} } @commands;
}

sub must {
    my @words  = @_;
    my $result = course(@words);
    return $result->{status} == 0 ? 1 : die "course @words: $result->{out}$result->{err}\n";
}

sub timed {
    my ( $command, $input, $action ) = @_;
    my ( $wall, $cpu ) = ( time, sum0( (times)[ 2, 3 ] ) );
    $action->();
    return printf "%-10s %-52s %8.2f %8.2f\n", $command, $input, time - $wall, sum0( (times)[ 2, 3 ] ) - $cpu;
}

sub time_command {
    my ( $input, @words ) = @_;
    my ($command) = grep { !ref } @words;
    return is_wanted($command) && timed( $command, $input, sub { must(@words) } );
}

# The cache knows the work, but for a comment at the end of its longest source file.
sub after_an_edit {
    my ( $command, $name, @options ) = @_;
    return if !is_wanted($command);
    my $work = tempdir( DIR => $scratch );
    run( 'cp', '-r', glob("{homework,projects}/$name/.starter/."), "solutions/$name/textbook/.", $work );
    my @words = ( $command, $name, '--from', $work, @options );
    must(@words);
    my ($source) = sort { -s $b <=> -s $a } grep { !/[.]md\z/x } glob "$work/*";
    put( $source, get($source) . "// $work\n" );
    return time_command( "$name, after an edit", @words );
}

sub students_commands {
    after_an_edit( 'check',   $_, qw(--gpu soft) )         for map { s{.*/}{}rx } glob '{homework,projects}/*';
    after_an_edit( 'profile', $_ )                         for qw(reduce attention);
    after_an_edit( 'build',   $_, '--out', "$scratch/$_" ) for qw(reduce parallel-logger);
    for my $count ( 1_000, 50_000_000 ) {
        my $program = put( "$scratch/add-$count.cu", <<"END" );
__global__ void fill(int* values, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] = i;
}
int main() {
    int* values = nullptr;
    cudaMalloc(&values, $count * sizeof(int));
    fill<<<($count + 255) / 256, 256>>>(values, $count);
    cudaFree(values);
}
END
        time_command( "a new program with $count threads", 'run', $program, qw(--gpu soft) );
    }
    time_command( 'this course',  $_ ) for qw(list doctor completion);
    time_command( 'reduce, estimated on softgpu', qw(bench reduce --variant solution --plot), "$scratch/bench.svg" );
    return;
}

sub commands_on_a_release {
    time_command( 'week 2',           'release', "$scratch/week", qw(--week 2) );
    time_command( 'the whole course', 'release', "$scratch/all" );
    time_command( $_, qw(export gradescope), $_, '--out', "$scratch/$_.zip" ) for qw(reduce attention);
    if ( is_wanted('site') ) {
        local $ENV{COURSE_CACHE} = "$scratch/site-cache";
        time_command( $_, qw(site --out), "$scratch/site" ) for 'the whole course', 'again, with nothing changed';
    }
    return if !is_wanted(qw(hint submit editor));
    must( 'release', "$scratch/edition" );
    run( 'cp', '-r', "solutions/$_/textbook/.", glob "$scratch/edition/*/$_/src" ) for qw(reduce attention);
    chdir "$scratch/edition" or die "chdir: $!\n";
    time_command( "$_, in a new copy of the course", 'submit', $_ ) for qw(reduce attention);
    time_command( 'scan, in a new copy of the course', qw(hint scan) );
    time_command( 'this course',                       'editor' );
    return;
}

sub commands_on_questions {
    my ($count) = @_;
    my $bank = put( "$scratch/$count.gift", join "\n", map { "What is \$2 \\cdot $_\$? {=@{[ 2 * $_ ]} # Yes. ~$_ # No.}\n" } 1 .. $count );
    time_command( "$count questions, as $_", 'export', $_, $bank, '--out', "$scratch/$count-$_" ) for qw(moodle qti);
    time_command( "$count questions", \( "a\n" x $count ), 'quiz', $bank );
    return;
}

sub golden_files {
    my ( $cases, $lines ) = @_;
    my $folder = tempdir( DIR => $scratch );
    my $text   = join q{}, map { "$_.5\n" } 1 .. $lines;
    put( "$folder/$_", $text ) for map { ( "$_.in", "$_.out" ) } 1 .. $cases;
    return time_command( "$cases cases of $lines numbers", qw(golden -c -b /bin/cat --compare numbers -m), $folder );
}

# The code is the same for all, so that this times the commands and not the compiler. class.pl times that.
sub commands_on_a_class {
    my ($size) = @_;
    return if !is_wanted(qw(grade mark appeal final));
    my ( $class, $results ) = ( "$scratch/class-$size", "$scratch/term-$size/twice" );
    my @words = split q{ }, get( root() . '/README.md' );
    srand 1;
    for my $student ( map { "s$_" } 1 .. $size ) {
        put( "$class/$student/twice.cu",   get('solutions/twice/textbook/twice.cu') );
        put( "$class/$student/answers.md", join q{ }, "## Why\n\n", map { $words[ rand @words ] } 1 .. 150 );
    }
    timed( 'grade', "$size students$_", sub { must( qw(grade twice), $class, '--out', $results ) } ) for q{}, ', again';
    timed( 'mark', "$size students: start, mark 10 answers, stop", sub { mark_ten($results) } );
    time_command( "$size students", 'appeal', $results, qw(s7 clean --points 5 --reason checked) );
    put( "$results/adjustments.csv", join "\n", 'id,why', map { "s$_,5" } 1 .. $size );
    must( qw(grade twice), $class, '--out', $results );
    time_command( "$size students", 'final', "$scratch/term-$size" );
    return;
}

sub mark_ten {
    my ($results) = @_;
    my $server = serve($results);
    for ( 1 .. 10 ) {
        my $key = post( $server, 'next' )->{answer}{key};
        post( $server, 'save', key => $key, revision => 0, correction => 0, remarks => [], finished => JSON::PP::true )->{raw} or die "no mark was saved\n";
    }
    return stop($server);
}

chdir root() or die "chdir: $!\n";
students_commands();
commands_on_a_release();
enter_fixture();
put( 'course.toml', get('course.toml') . "[weights]\nHomework = 100\n" );
symlink root() . '/templates', 'templates';
time_command( 'a homework', qw(new homework blur --cuda) );
commands_on_questions($_) for 10, 10_000;
golden_files( @{$_} )     for [ 1, 10 ], [ 500, 10 ], [ 1, 500_000 ];
commands_on_a_class($_)   for 10, 1000;
