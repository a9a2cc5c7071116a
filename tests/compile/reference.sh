#!/usr/bin/env bash
# Usage: reference.sh CLANG_QUERY [FLAG...]
# Fails unless docs/reference.md has every public header, and under each, every public name that it
# declares. Members that public types get from `detail` may be anywhere on the page.
set -euo pipefail
query=$1
shift
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/query" <<'END'
set traversal IgnoreUnlessSpelledInSource
set output dump
let ours isExpansionInFileMatching("include/cuprim/")
let lent cxxRecordDecl(hasAnyName("basic_span", "basic_buffer", "basic_block_combiner", "basic_sums_view", "kept_sums", "key_groups", "sorted_indices"))
let outside anyOf(unless(hasAncestor(namespaceDecl(hasName("detail")))), hasDeclContext(lent))
let kind anyOf(functionDecl(), tagDecl(isDefinition()), varDecl(unless(parmVarDecl())), fieldDecl(), typedefNameDecl(), enumConstantDecl())
let hidden anyOf(isPrivate(), isProtected(), hasAncestor(functionDecl()), hasParent(friendDecl()), cxxConstructorDecl(), cxxDeductionGuideDecl(), matchesName("operator|~|memory_space"))
match namedDecl(ours, kind, outside, unless(hidden))
END
for header in cuprim.hpp grouping.hpp interop/{c,thrust}.hpp ${CUPRIM_MORE_HEADERS:-}; do
  echo "#include <cuprim/$header>"
done >"$work/all.cu"

# Each line of `names` is a header and a name. The first line of a dump has the declaration's range,
# its own place, some flags, and then its name.
"$query" -f "$work/query" "$work/all.cu" -- -x cuda -std=c++17 "-I$PWD/include" --cuda-host-only \
  -Wno-unknown-cuda-version "$@" | grep -A 1 '^Binding for' |
  sed -nE 's/^.*<[^>]*include\/(cuprim\/[^:]+):[^>]*> [^ ]+ ((used|referenced|constexpr|hidden|class|struct|enum) )*(\w+).*/\1 \4/p' >"$work/names"
(cd include && grep -rE '^#define CUPRIM_' cuprim) | grep -v 'CUPRIM_DETAIL\|_H$' |
  sed -E 's/:#define (\w+).*/ \1/' >>"$work/names"
grep -q 'scatter.hpp scatter_add$' "$work/names"

status=0
while read -r header name; do
  [[ $header == */detail/* ]] && header=
  awk -v heading="### \`$header\`" -v anywhere="${header:-yes}" \
    '/^##/ { inside = $0 == heading } inside || anywhere == "yes"' docs/reference.md >"$work/section"
  grep -qw "$name" "$work/section" || { echo "The reference lacks $name ${header:+under $header}" && status=1; }
done < <(sort -u "$work/names")
while read -r header; do
  grep -qF "\`$header\`" docs/reference.md || { echo "The reference lacks $header" && status=1; }
done < <(cd include && find cuprim -type f -not -path '*/detail/*')
exit "$status"
