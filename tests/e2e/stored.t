# What earlier releases wrote still opens. Each folder of stored/ is a term of the tiny course, byte for byte as that
# release left it after `grade` and `final`. Never edit one: add a folder for a later release.
use strict;
use warnings;

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use ClassTest qw(grade read_csv);
use CourseTest qw(course enter_fixture get put edit run);
use Test::More;

enter_fixture();
put( 'course.toml', get('course.toml') . "[weights]\nHomework = 60\nExam = 40\n" );
my $stored = "$RealBin/stored/0.3.0";
run( 'cp', '-r', $stored, 'term' );

is course(qw(final term))->{status}, 0;
is get('term/final.csv'), get("$stored/final.csv"), 'the final grades are the same';

put( 'download/ada_101_1_twice.cu',     get("$stored/twice/sources/ada_101/twice.cu") );
put( 'download/ada_101_2_answers.md',   "## Why\r\n\r\nNa\xefve: one thread each.\r\n" );
put( 'download/bo_LATE_102_3_twice.cu', get("$stored/twice/sources/bo_102/twice.cu") );
put( 'download/cy_103_4_essay.pdf',     '%PDF' );
put( 'canvas.csv', "Student,ID,Section,Other (7),Twice (8)\nPoints Possible,,,10,50\nAda,101,A,9,\nBo,102,A,8,\nCy,103,A,,\n" );
my $class = grade(qw(twice download term/twice --gradebook canvas.csv));
is $class->{status}, 0, 'nothing waits for a person' or diag $class->{out}, $class->{err};
is_deeply [ map { $class->{row}{$_}{total} } 101 .. 103 ], [ 97.5, 56, 15 ], 'marks, late days and overrides count';
is_deeply [ map { $_->{'Twice (8)'} } read_csv('term/twice/gradebook.csv') ], [ 50, 48.75, 28, 7.5 ];
like get('term/twice/feedback/ada_101.txt'), qr/Clear[.]/;
like get('term/twice/answers/why.html'),     qr/Na\xc3\xafve/;
my @kept = ( 'twice/adjustments.csv', 'marks.csv', map { "twice/$_->{record}" } ( read_csv("$stored/twice/grades.csv") )[ 0, 1 ] );
is get("term/$_"), get("$stored/$_"), "$_ is untouched" for @kept;
is_deeply [ glob 'term/*.edited-* term/twice/*.edited-*' ], [], 'no sheet is taken for edited';

my $grades = get('term/twice/grades.csv');
for my $record ( "term/$kept[2]", "term/twice/$class->{row}{101}{record}" ) {
    my $earlier = get($record);
    my $later   = get( edit( $record, $record, '"format": 1', '"format": 2' ) );
    like grade(qw(twice download term/twice))->{err}, qr/record's format needs a later release/;
    is_deeply [ get($record), get('term/twice/grades.csv') ], [ $later, $grades ], 'a later format is left alone';
    put( $record, $earlier );
}

subtest "release 0.4.0's journal of marks and appeals" => sub {
    my $marked = "$RealBin/stored/0.4.0";
    run( 'cp', '-r', $marked, 'marked' );
    for my $student (qw(ada_101 bo_102)) {
        put( "handed-in/${student}_1_$_", get("$marked/twice/sources/$student/$_") ) for qw(twice.cu answers.md);
    }
    for my $command ( [qw(mark marked/twice --update)], [qw(grade twice handed-in --out marked/twice)] ) {
        is course( @{$command} )->{status}, 0, $command->[0];
        is course(qw(final marked))->{status}, 0;
        is get("marked/$_"), get("$marked/$_"), "$_ is the same" for qw(final.csv twice/marks/journal.jsonl);
        like get('marked/twice/feedback/bo_102.txt'), $_ for qr/Too vague[.] [(]-4[)]/, qr/The leak is small[.]/;
    }
};

done_testing;
