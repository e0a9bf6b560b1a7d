#!/bin/sh
# Releases the banks, and fails unless the hold was whole: the copy is then not to be trusted.
set -eu

receipt=$(curl -sS --fail-with-body -X POST "$FLEETPOINT_COORDINATOR/v1/pauses/backup/release")
echo "$receipt"
echo "$receipt" | jq -e '.verdict == "intact"' >/dev/null
