# Usage: complete.fish USR PREFIX TYPED
# Prints what fish offers after TYPED, with airgauge installed in PREFIX.
set PATH $argv[2]/bin $PATH
set fish_complete_path $argv[2]/share/fish/vendor_completions.d
complete --do-complete $argv[3]
