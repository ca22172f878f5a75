# Completion for tm in fish. To load it: tm completion fish | source

function __tm_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l reply (command tm completion fish "--line=$line" 2>/dev/null)
    switch "$reply[1]"
        case command
            complete --do-complete="$reply[2]"
        case words
            string join -- \n $reply[2..]
    end
end

complete --command tm --erase
complete --command tm --no-files --keep-order --arguments '(__tm_complete)'
