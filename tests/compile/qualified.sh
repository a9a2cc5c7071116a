#!/usr/bin/env bash
# Usage: qualified.sh CLANG_QUERY [FLAG...]
# Fails if a call in cuprim's headers could find a user's function by argument-dependent lookup: if
# its name is unqualified, and an argument depends on a template parameter or has one of CUDA's types,
# which are in the global namespace. Operators, and names that begin with __, are left to CUDA.
set -euo pipefail
query=$1
shift
include=$(cd "$(dirname "$0")/../../include" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/query" <<'END'
set output diag
let ours isExpansionInFileMatching("include/cuprim/")
let bare unless(has(nestedNameSpecifier()))
let plain unless(matchesName("^::__"))
let global hasDeclaration(tagDecl(hasDeclContext(anyOf(translationUnitDecl(), linkageSpecDecl()))))
let foreign hasAnyArgument(hasType(hasCanonicalType(anyOf(qualType(global), qualType(pointsTo(qualType(global)))))))
let nonmember functionDecl(unless(cxxMethodDecl()))
let dependent unresolvedLookupExpr(bare, unless(hasAnyDeclaration(namedDecl(anyOf(unless(plain), hasDeclContext(cxxRecordDecl()))))))
let resolved declRefExpr(bare, to(functionDecl(nonmember, hasAncestor(namespaceDecl(hasName("::cuprim"))))))
match callExpr(ours, unless(cxxOperatorCallExpr()), unless(isInTemplateInstantiation()), anyOf(callee(dependent), allOf(foreign, callee(expr(ignoringImpCasts(resolved))))))
END

# The last header plants one such call, to prove that the query still finds them.
mkdir -p "$work/include/cuprim"
echo 'namespace cuprim { template <class T> T planted(T x) { return planted(x); } }' >"$work/include/cuprim/planted.hpp"
{
  for header in cuprim.hpp grouping.hpp interop/{c,thrust}.hpp ${CUPRIM_MORE_HEADERS:-}; do echo "#include <cuprim/$header>"; done
  echo '#include <cuprim/planted.hpp>'
} >"$work/all.cu"

for side in host device; do
  "$query" -f "$work/query" "$work/all.cu" -- -x cuda -std=c++17 "-I$include" "-I$work/include" \
    --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version "--cuda-$side-only" "$@" 2>&1
done | grep -E 'binds here|error:|^[0-9:]+ Error' | sort -u >"$work/found"
grep -q planted.hpp "$work/found" || { cat "$work/found" && exit 1; }
if grep -v planted.hpp "$work/found"; then
  echo "Qualify these calls, as in detail::name(...)."
  exit 1
fi
