% Calls times_two, which must be on the path.
[y, executor] = times_two([1 2; 3 4]);
fprintf('Host arrays run on %s.\n', executor);
assert(isequal(y, [2 4; 6 8]));

x = reshape(1:3e6, 100, 100, 300) / 7;
assert(isequal(times_two(x), x + x));
clear times_two;
assert(isequal(size(times_two(zeros(0, 3))), [0 3]));

for bad = {single(1), 1i, sparse(1), 'text'}
  identifier = '';
  try
    times_two(bad{1});
  catch failure
    identifier = failure.identifier;
  end
  assert(strcmp(identifier, 'cuprim:argument'));
end
disp('times_two doubles arrays of doubles, and refuses the rest.');
