#!/bin/bash
# Reproduces a row of the table in docs/measurements.md.
#
#   bench/url_papers.sh CORPORA ann|gru|bilstm [figures|search]
#   bench/url_papers.sh CORPORA MODEL            only urls/test.csv and the speed, for any model
#
# The programs are taken from build/ or else from the PATH.
set -euo pipefail
corpora=${1:?usage: bench/url_papers.sh CORPORA ann|gru|bilstm|MODEL [figures|search]}
subject=${2:?expected a network name or a model path}
part=${3:-both}
PATH=$(dirname "$0")/../build:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%U %S'

train_network() {
    local pattern=$1
    shift
    { time phishweir-train url --network "$subject" --no-refit --output "$work/model" "$@" \
        >"$work/log" 2>&1; } 2>"$work/time" || { cat "$work/log" >&2 && exit 1; }
    grep -E "$pattern" "$work/log"
    awk '{ printf "%.0f CPU seconds\n", $1 + $2 }' "$work/time"
}

# Runs phishweir url, and accepts status 1, which means that a URL was not benign.
classify_urls() {
    phishweir url --model "$@" || [ $? = 1 ]
}

measure_model() {
    tail -n +2 "$corpora/urls/test.csv" | tr -d '\r' >"$work/rows"
    sed -E 's/(,[^,]*){3}$//; s/^"(.*)"$/\1/; s/""/"/g' "$work/rows" >"$work/urls"
    classify_urls "$1" --json <"$work/urls" | sed -E 's/.*"score": *([^,}]*).*/\1/' |
        paste - <(awk -F, '{ print $(NF - 2) }' "$work/rows") | LC_ALL=C sort -k1,1gr -k2,2 | awk '
            $2 == "benign" { detected[negatives++] = positives; next }
            { positives++ }
            END {
                printf "urls/test.csv: %.1f%% at 1%% false positives, %.1f%% at 0.1%%\n",
                    100 * detected[int(negatives / 100)] / positives,
                    100 * detected[int(negatives / 1000)] / positives
            }'
    for _ in 1 2 3 4 5; do cat "$work/urls"; done >"$work/many"
    { time classify_urls "$1" <"$work/many" >/dev/null; } 2>&1 |
        awk -v count="$(wc -l <"$work/many")" \
            '{ printf "%.1f CPU microseconds a URL\n", 1e6 * ($1 + $2) / count }'
}

measure_paper_metrics() {
    local data=$1
    shift
    for seed; do
        echo "$subject on $data, seed $seed"
        train_network 'ccuracy|F-score|^kept' --data "$corpora/papers/$data" --seed "$seed"
    done
    measure_model "$work/model"
}

# Compares the paper's optimizer with random search, using the same seeds and budget.
compare_optimizers() {
    local option=$1 optimizer=$2
    shift 2
    for seed in 1 2 3; do
        for name in "$optimizer" random; do
            train_network 'at evaluation|^kept' "$option" "$name" --seed "$seed" "$@"
        done
    done
}

small_options=(--budget 16 --set embedding=16 --set units=16 --set epochs=2)
case $subject in
ann)
    [ "$part" = search ] || measure_paper_metrics phishstorm.csv 1
    [ "$part" = figures ] ||
        compare_optimizers --select ffgwo --data "$corpora/papers/phishstorm.csv" \
            --select-budget 300 --set grams=0 --set epochs=1 --set layers=2
    ;;
gru)
    [ "$part" = search ] || measure_paper_metrics kaggle_urldata.csv 1 2 3
    awk 'NR % 3 == 1' "$corpora/papers/kaggle_urldata.csv" >"$work/sample.csv"
    [ "$part" = figures ] ||
        compare_optimizers --tune afsa --data "$work/sample.csv" "${small_options[@]}"
    ;;
bilstm)
    [ "$part" = search ] || measure_paper_metrics malicious_phish_published.csv 1
    awk 'NR % 20 == 1' "$corpora/papers/malicious_phish_published.csv" >"$work/sample.csv"
    [ "$part" = figures ] ||
        compare_optimizers --tune poa --data "$work/sample.csv" "${small_options[@]}" \
            --set encoder_width=16
    ;;
*)
    measure_model "$subject"
    ;;
esac
