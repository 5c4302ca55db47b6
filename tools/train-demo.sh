#!/bin/sh
# Usage: train-demo.sh ONCORISK ARTEFACT
# Trains lung-pathway-demo. Few variants and components keep it small enough to read.
set -eu
oncorisk=$(realpath "$1")
artefact=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
"$oncorisk" simulate pathway . --people 2000 --features 900 >/dev/null
"$oncorisk" train pathway cohort.bed --build GRCh37 --phenotypes training.csv \
    --overall overall-1.tsv --overall overall-2.tsv \
    --adenocarcinoma adenocarcinoma.tsv --squamous squamous.tsv \
    --genes genes.tsv --eqtl eqtl.tsv --pathways pathways.gmt \
    --gwas-p 1e-6 --max-components 3 --resamplings 5 --synthetic --name lung-pathway-demo \
    --title 'Lung cancer pathway model, synthetic demonstration' \
    --about-population 'No one: every person, variant, gene and pathway was simulated.' \
    -o "$artefact"
