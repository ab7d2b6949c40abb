#!/bin/bash
# optshqcnn.sh results|ablation|tuning DIRECTORY [SEED]...: reproduces the OptSHQCNN tables of
# docs/measurements.md from the paper's data sets in DIRECTORY. Run it in the build directory.
# Each output line is one run.
set -euo pipefail
trainer=${TRAINER:-./phishweir-train}
table=${1:?results, ablation or tuning}
directory=${2:?the directory of iscx2016.csv and the others}
shift 2
(($#)) || set -- 1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
TIMEFORMAT='%1U + %1S s of CPU'

# measure_training FILE OPTION...: trains on FILE, and prints the metrics and the CPU time.
measure_training() {
    printf '%s, seed %s, %s: ' "${1##*/}" "$seed" "${*:2}"
    time "$trainer" url --network shqcnn --no-refit -j1 --seed "$seed" --output "$scratch/model" \
        --data "$@" 2>"$scratch/log" | awk '/^(Accuracy|Recall  |F-score|MCC)/ { printf "%s %s, ", $1, $2 }'
} 2>&1

# run_ablation NAME SETTING...: measures each SETTING on every fifth row of NAME.csv.
run_ablation() {
    local sample=$scratch/$1.csv setting
    awk 'NR % 5 == 1' "$directory/$1.csv" >"$sample"
    measure_training "$sample"
    measure_training "$sample" --select none
    for setting in "${@:2}" cbam=0 circuit=0 circuit_depth=4; do
        measure_training "$sample" --set "$setting"
    done
}

for seed; do
    case $table in
    results)
        measure_training "$directory/iscx2016.csv" --classes benign,phishing
        for name in iscx2016 phishstorm mendeley2020_features uci_features; do
            measure_training "$directory/$name.csv"
        done
        ;;
    ablation)
        run_ablation iscx2016 undersampling=0 gan=0 pretraining=0 encoder_layers=0
        run_ablation phishstorm pretraining=0 encoder_layers=0
        ;;
    tuning)
        awk 'NR % 5 == 1' "$directory/phishstorm.csv" >"$scratch/phishstorm.csv"
        for optimizer in ssoa random; do
            measure_training "$scratch/phishstorm.csv" --tune "$optimizer" --budget 12
        done
        ;;
    *)
        echo "unknown table $table; expected results, ablation or tuning" >&2
        exit 64
        ;;
    esac
done
