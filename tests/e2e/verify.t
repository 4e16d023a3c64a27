# verify catches faulty assignments.
use strict;
use warnings;

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use CourseTest qw(enter_fixture get put edit course);
use Test::More;

enter_fixture();
unlink 'homework/echo/cases/word.out', 'homework/echo/.starter/word.hpp';
my $result = course(qw(verify --update));
is $result->{status}, 0, 'the tiny course is sound' or diag $result->{out}, $result->{err};
like $result->{out}, qr{ok +twice mistakes/leak: 70 of 90};
is get('homework/echo/cases/word.out'), "word\n", '--update wrote the golden file';
ok -e 'homework/echo/.starter/word.hpp', 'and the starter';

my $manifest = 'homework/echo/assignment.toml';
my $mistake  = 'solutions/echo/mistakes/cheat-memorised.patch';
my $starter  = 'homework/echo/.starter/echo.cpp';
my $solution = get('solutions/echo/textbook/echo.cpp');
for my $case (
    [ $manifest,                      'A word',       'One word',            qr/rubric in \S+README\.md is not the manifest's/ ],
    [ 'homework/echo/cases/word.out', 'word',         'ward',                qr/word\.out is not what the reference prints/ ],
    [ $starter,                       get($starter),  $solution,             qr/starter: 100 of 100\s+It should lose first/ ],
    [ $starter,                       '{}',           '{ int idle; }',       qr/starter: .*\s+It has warnings/ ],
    [ $starter,                       '{}',           '{',                   qr/untouched starter of echo does not compile/ ],
    [ $mistake,                       'Loses: first', 'Loses: first second', qr/should lose second, but earns it/ ],
    [ $mistake,                       'Loses: first', 'Loses: second',       qr/should earn first:\s.*hidden case.*The generator's arguments/s ],
    [ $mistake,                       'Loses: first', 'Loses: frist',        qr/memorised\.patch:2: no item is called 'frist'/ ],
    [ $mistake,                       'hidden case',  'open case',           qr/never says "open case"/ ],
    [ $mistake,                       '-    std::',   '-    ',               qr/memorised\.patch: does not apply/ ],
  )
{
    my ( $file, $from, $to, $complaint ) = @{$case};
    my $original = get($file);
    edit( $file, $file, $from, $to );
    $result = course(qw(verify echo));
    isnt $result->{status}, 0;
    like $result->{out} . $result->{err}, $complaint;
    put( $file, $original );
}

my $hidden = get('solutions/echo/solution.toml');
put( 'solutions/echo/solution.toml',  qq($hidden\n[bench]\nsources = ["bench/main.cpp"]\nlibraries = ["dl"]\n) );
put( 'solutions/echo/bench/main.cpp', "int main() { return renamed(); }\n" );
like course(qw(verify echo))->{out}, qr/FAIL echo cpu benchmark: .*does not compile.*renamed/s, 'the benchmark is compiled';
put( 'solutions/echo/solution.toml', get('solutions/echo/solution.toml') =~ s/"dl"/"absent"/r );
like course(qw(verify echo))->{out}, qr/ok +echo cpu benchmark: not compiled, because libabsent is not installed/, 'unless its peer is missing';
put( 'solutions/echo/solution.toml', $hidden );

rename $mistake, $mistake =~ s/cheat-//r;
$result = course(qw(verify echo));
isnt $result->{status}, 0, 'a mistake that is no cheat must fail a public case';
like $result->{out}, qr/Only hidden cases make it lose first\..*hidden case/s;

done_testing;
