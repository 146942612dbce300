% A made-up alarm.
0.1::burglary. 0.2::earthquake.
person(ann). person('Bo Li').
age(ann, 71). age('Bo Li', 12).

0.9::alarm :- burglary ; earthquake.
0.5::asleep(X) :- person(X).   % independently for each
/* Only the old are called on. */
calls(X) <- alarm, age(X, N), N >= 65, \+ asleep(X).
query(calls(X)).
