#!/bin/bash
# url_service.sh URLS [OPTION]...: loads `phishweir serve OPTION...` on loopback with wrk for five
# seconds, requesting each line of the file URLS in turn. Run it in the build directory.
set -euo pipefail
urls=${1:?a file with a URL on each line}
address=127.0.0.1:${PORT:-8897}
scratch=$(mktemp -d)

cat >"$scratch/requests.lua" <<'END'
local requests, index = {}, 0
function init(arguments)
    for url in io.lines(arguments[1]) do
        local encoded = url:gsub("[^%w./-]", function(c) return ("%%%02X"):format(c:byte()) end)
        requests[#requests + 1] = wrk.format("GET", "/?url=" .. encoded)
    end
end
function request()
    index = index % #requests + 1
    return requests[index]
end
END

touch "$scratch/log"
./phishweir serve --listen "$address" "${@:2}" 2>"$scratch/log" &
server=$!
trap 'kill "$server"; rm -rf "$scratch"' EXIT
until grep -q event=ready "$scratch/log"; do
    kill -0 "$server" || { cat "$scratch/log" >&2 && exit 1; }
    sleep 0.1
done

get_cpu_ticks() {
    awk '{ print $14 + $15 }' "/proc/$server/stat"
}

before=$(get_cpu_ticks)
wrk --threads 1 --connections 32 --duration 5s --latency --script "$scratch/requests.lua" \
    "http://$address/" -- "$urls" | tee "$scratch/report"
requests=$(awk '/requests in/ { print $1 }' "$scratch/report")
echo "CPU of the service:" \
    "$((($(get_cpu_ticks) - before) * 1000000 / $(getconf CLK_TCK) / requests))" \
    "microseconds a request"
