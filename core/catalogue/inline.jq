# Makes a shipped artefact self-contained. Each input is laid over its entry in the vocabulary; the
# inputs that it can be derived from come along, and so does every contradiction among them all.
$vocabulary[0] as $shared
| def mentions: [gsub("'[^']*'"; "") | scan("[A-Za-z_][A-Za-z0-9_]*") | select(in($shared.inputs))];
  def with_sources:
    ([.[].derived // empty | mentions[]] - keys) as $lacking
    | if $lacking == [] then . else .[$lacking[0]] = $shared.inputs[$lacking[0]] | with_sources end;
  .inputs |= (. // {} | with_entries(.value = $shared.inputs[.key] + .value) | with_sources)
| (.inputs | keys) as $names
| .contradictions = [$shared.contradictions[] | select((.when | mentions) - $names == [])]
    + .contradictions
