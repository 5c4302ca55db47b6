#!/bin/sh
# embed.sh TABLE FILE...: prints C that compiles the files in, as core/base/embedded.h describes.
set -eu

table=$1
shift
echo '#include "core/base/embedded.h"'
index=0
for file in "$@"; do
    symbol=${table}_$index
    printf '__asm__(".pushsection .rodata; %s: .incbin \\"%s\\"; .byte 0; .popsection");\n' \
        "$symbol" "$file"
    echo "extern const char ${symbol}[] __attribute__((visibility(\"hidden\")));"
    index=$((index + 1))
done
echo "const struct embedded_file ${table}[] = {"
index=0
for file in "$@"; do
    echo "    {\"$(basename "$file")\", ${table}_$index, $(wc -c <"$file")},"
    index=$((index + 1))
done
echo '    {0},'
echo '};'
