#!/usr/bin/env bash
# Starts a simulated fleet in a temporary home, and shows it on the web page. Ctrl-C removes it again.
# Arguments go to `slipway ui`. Set SLIPWAY if the program is not on your PATH.
set -euo pipefail
slipway=$(command -v "${SLIPWAY:-slipway}") || { echo "slipway is not on your PATH; set SLIPWAY" >&2; exit 2; }
[[ $slipway == /* ]] || slipway=$PWD/$slipway
cd "$(dirname "$0")"

SLIPWAY_HOME=$(mktemp -d)
export SLIPWAY_HOME
trap '"$slipway" stop >&2 || true; rm -r "$SLIPWAY_HOME"' EXIT

# The fleet as it was yesterday, so that there is a history.
sed -e '/# new$/d' -e 's/1\.28/1.27/' fleet.yaml |
  "$slipway" up --simulate --feature-gates=ROSA=true -f rosa.yaml -f hosted.yaml -f powervs.yaml -f - >/dev/null
"$slipway" up -f . --no-wait >/dev/null

echo "For the command line, in another terminal: export SLIPWAY_HOME=$SLIPWAY_HOME" >&2
"$slipway" ui "$@"
