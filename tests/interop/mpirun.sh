#!/usr/bin/env bash
# Usage: mpirun.sh MPIEXEC RANKS PROGRAM [ARGUMENT...]
# Runs Open MPI ranks on this machine alone, over shared memory and loopback.
set -euo pipefail
mpiexec=$1 ranks=$2 program=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$program" "$work/program"
cd "$work"

# Open MPI refuses to run as root.
as_user=()
if ((EUID == 0)); then
  chown -R nobody "$work"
  as_user=(runuser -u nobody --)
fi
"${as_user[@]}" env "HOME=$work" "TMPDIR=$work" "$mpiexec" -n "$ranks" --oversubscribe \
  --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo ./program "$@"
