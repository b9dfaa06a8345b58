# shellcheck shell=bash
# Sourced by checks that need a server. Gives them $scratch, and cleans up when they exit.

scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$scratch"' EXIT

# start_server FLAG...: serves an empty data folder on a free port, and sets $url.
start_server() {
    local folder
    folder=$(mktemp -d -p "$scratch")
    touch "$folder/log"
    "$FACESPAN_BIN" serve --listen 127.0.0.1:0 --data-dir "$folder/data" "$@" 2>"$folder/log" &
    until url=$(grep -oE 'http://127\.0\.0\.1:[0-9]+' "$folder/log"); do
        kill -0 $! || { cat "$folder/log" >&2; return 1; }
        sleep 0.1
    done
    curl -fsS -o /dev/null --retry 30 "$url/readyz"
}
