# Reads docs/atomics.md, then the demangled SASS of atomics.cu.

function fail(message) { print message; failed = 1 }
function padded(hex) { return substr("00000000", length(hex) + 1) hex }

# Sets `names` to the words in backquotes, and returns their number.
function quoted(text, names,    pieces, n, i, count) {
  n = split(text, pieces, "`")
  for (i = 2; i <= n; i += 2) names[++count] = pieces[i]
  return count
}

# "native", "loop" or "" for this chip, from a cell such as "loop" or "loop; 90: native".
function on_this_chip(cell,    parts) {
  gsub(/ /, "", cell)
  if (split(cell, parts, /;?90:/) == 2) cell = sm >= 90 ? parts[2] : parts[1]
  return cell == "native" || cell == "loop" ? cell : ""
}

function judge(    found) {
  if (key == "") return
  # Float fmin and fmax keep a loop for a stored NaN; what counts is that they have an instruction.
  found = (key ~ /^fm/ ? has_extremum : !loops) ? "native" : "loop"
  if (found != claimed) fail(key ": the SASS is " found ", is_native_atomic says " claimed)
  if (found != documented[key]) fail(key ": the SASS is " found ", the docs say " documented[key])
  if (found == "native" && key ~ /^bit_/ && atomics != 1) fail(key ": " atomics " instructions")
  delete documented[key]
  checked++
}

NR == FNR {
  if ($0 ~ /^\| type \|/) {
    columns = split($0, header, "|")
  } else if ($0 !~ /^\|/) {
    columns = 0
  } else if (columns) {
    split($0, cells, "|")
    for (t = quoted(cells[2], types); t > 0; t--)
      for (c = 3; c < columns; c++)
        for (o = quoted(header[c], ops); o > 0; o--) {
          name = ops[o] ~ /^(and|or|xor)$/ ? "bit_" ops[o] : ops[o]
          if (on_this_chip(cells[c]) != "") documented[name " " types[t]] = on_this_chip(cells[c])
        }
  }
  next
}

/Function :/ {
  judge()
  sub(/.*probe<cuprim::op::/, "")
  sub(/type::/, "")
  split($0, words, /, /)
  key = words[1] " " words[2]
  claimed = words[3] == "true" ? "native" : "loop"
  loops = has_extremum = atomics = 0
}

/ATOM/ { atomics++ }
/ATOM.*\.(MIN|MAX)/ { has_extremum = 1 }

# A loop is a branch to an earlier address, after an atomic.
/ BRA/ && atomics && match($0, /0x[0-9a-f]+ *;/) {
  target = substr($0, RSTART + 2, RLENGTH - 2)
  address = $1
  gsub(/[ ;]/, "", target)
  gsub(/[*\/]/, "", address)
  if (padded(target) < padded(address)) loops = 1
}

END {
  judge()
  for (key in documented) fail(key ": in the docs, but there is no such operation")
  print checked " cells checked for sm_" sm
  exit failed || checked == 0
}
