#!/usr/bin/env bash
# Stops and fences the primary in PRIMARY_DATA, and promotes the standby on STANDBY_PORT once it has replayed everything.
set -euo pipefail
export LC_ALL=C
started=${EPOCHREALTIME/./}

# SIGINT is a fast shutdown, which sends the standby all of the log. pg_ctl would look for its end only every 100 ms.
read -r postmaster <"$PRIMARY_DATA/postmaster.pid"
kill -INT "$postmaster"
while [[ -e $PRIMARY_DATA/postmaster.pid ]]; do
  if ((SECONDS > 30)); then
    echo "the primary has not stopped after 30 s; nothing was promoted" >&2
    exit 1
  fi
  sleep 0.005
done

# The fence: whoever starts this server again gets a standby, which takes no writes.
: >"$PRIMARY_DATA/standby.signal"

# Stands for the time that Patroni, an operator or a DNS record takes.
if ((${PROMOTION_DELAY:-0} > 0)); then
  sleep "$PROMOTION_DELAY"
fi

control=$("$PG_BIN/pg_controldata" "$PRIMARY_DATA")
if ! [[ $control =~ cluster\ state:\ +shut\ down$'\n'.*Latest\ checkpoint\ location:\ +([0-9A-F/]+) ]]; then
  echo "the primary did not shut down cleanly; nothing was promoted" >&2
  exit 1
fi

"$PG_BIN/psql" -qX -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$STANDBY_PORT" -U postgres <<SQL
set statement_timeout = '30s';
do \$\$ begin
  while pg_last_wal_replay_lsn() <= '${BASH_REMATCH[1]}' loop perform pg_sleep(0.002); end loop;
  perform pg_promote(wait => false);
  while pg_is_in_recovery() loop perform pg_sleep(0.002); end loop;
end \$\$;
SQL

echo "switched over in $(((${EPOCHREALTIME/./} - started) / 1000)) ms"
