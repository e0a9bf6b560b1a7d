#!/bin/sh
# Returns once all three banks are held, and fails if they cannot be. The copy must end within the lease.
exec curl -sS --fail-with-body "$FLEETPOINT_COORDINATOR/v1/pauses" -d '{
  "name": "backup", "selector": "app=bank", "gates": ["http"],
  "expect": {"app=bank": 3}, "drainTimeout": "10s", "lease": "60s"
}'
