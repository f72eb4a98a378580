# Usage: complete.zsh USR PREFIX TYPED
# Prints what a zsh from USR makes of TYPED and a tab, with airgauge installed in PREFIX.
path=($2/bin $path)
module_path=($1/lib/*/zsh/*(N/) $module_path)
fpath=($2/share/zsh/site-functions $1/share/zsh/functions/**/*(N/) $fpath)
{ typeset -p module_path fpath && echo unsetopt global_rcs } >~/.zshenv
cat >~/.zshrc <<'END'
autoload compinit && compinit -u -D
show() { print -r -- "<$BUFFER>" && exit }
zle -N show
PROMPT=ready:
bindkey '^T' show
END
zmodload zsh/zpty
zpty shell timeout --foreground --signal=KILL 30 zsh -i
# Keys typed before the prompt would miss the line editor.
zpty -r shell shown '*ready:*'
zpty -w -n shell "$3"$'\t\C-T'
zpty -r shell shown '*<airgauge*>*'
print -r -- $shown
