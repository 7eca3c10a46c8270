# npm run build && vhs demo.tape
# As root, vhs needs VHS_NO_SANDBOX=true.
Output docs/demo.gif

Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 15
Set Width 1160
Set Height 640
Set Padding 14
Set Theme "Catppuccin Mocha"
Set Framerate 10
Set PlaybackSpeed 1.5
Set WaitTimeout 90s

Hide
Type `harness() { node dist/cli.js "$@"; }; clear`
Enter
Show

Type "harness demo"
Sleep 500ms
Enter

Wait+Screen /Who reads the balances/
Sleep 2s
Type "1"

Wait+Screen /Approve the plan/
Sleep 4s
Type "a"

Wait+Screen /Test the sprint/
Sleep 1.5s
Type "d"
Sleep 3s
Type "i"
Sleep 3s
Escape
Sleep 1s
Type "a"

Wait+Screen /The run has finished/
Sleep 6s

Hide
Type "q"
Sleep 1s
