# The hardware voter as a design for `lineflip characterize`: one word passes through it.
top: voter
sources: [voter.v]
clock: clk_i
reset:
  - {cycles: 1, set: {rst_i: 1}}
  - {cycles: 1, set: {rst_i: 0}}
format: bits32
drive:
  - {cycle: 0, set: {valid_i: 1, ready_i: 1}}
  - {cycle: 1, set: {valid_i: 0}}
done: {signal: valid_o, timeout: 4}
result: word_o
operations:
  agree: {drive: [{cycle: 0, set: {a_i: a, b_i: a, c_i: a}}]}
  one_wrong: {drive: [{cycle: 0, set: {a_i: a, b_i: a, c_i: b}}]}
  all_differ: {drive: [{cycle: 0, set: {a_i: a, b_i: b, c_i: c}}]}
