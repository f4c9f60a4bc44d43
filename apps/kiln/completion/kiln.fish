function __kiln_candidates
    set -l word (commandline --current-token --cut-at-cursor)
    kiln __complete (commandline --tokenize --current-process --cut-at-cursor)[2..] "$word" 2>/dev/null
end
complete --command kiln --condition '__kiln_candidates | string length --quiet' --no-files --arguments '(__kiln_candidates)'
