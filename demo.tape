# Records docs/demo.gif and docs/desk.png. A GIF straight from vhs is rescaled and dithered, which blurs it and triples its size.
#   npm run build && rm -rf dist-frames && vhs demo.tape    # as root, with VHS_NO_SANDBOX=true
#   ffmpeg -y -r 5 -pattern_type glob -i 'dist-frames/frame-text-*.png' -vf 'pad=iw+24:ih+24:12:12:0x1e1e2e,split[a][b];[a]palettegen=128[p];[b][p]paletteuse=dither=none' docs/demo.gif
#   gifsicle --batch -O3 docs/demo.gif
# Before ffmpeg, thin out the frames in which agents work, so that the GIF lasts under a minute. The same filter shrinks docs/desk.png.
# docs/page.png is `harness report --html` of a `harness demo --dir`, in Chromium at a desk's width and a phone's.
Output dist-frames/

Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 14
Set LetterSpacing 0
Set Width 1000
Set Height 560
Set Padding 0
Set Theme "Catppuccin Mocha"
Set Framerate 4
Set WaitTimeout 300s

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

# The proof sends the first feature back, since its test asserts nothing.
Wait+Screen /Test the sprint/
Sleep 2s
Type "a"

# The desk starts with Amy's checks. Next come the question about meaning, and the line that no test runs.
Wait+Screen /The run has finished/
Sleep 4s
Type "."
Wait+Screen /yes, as it is/
Sleep 4s
Type "j"
Sleep 2s
Screenshot docs/desk.png
Sleep 1s
Enter
Sleep 2s
Type "c"
Sleep 1s
Type@80ms "Test this message too"
Sleep 1s
Enter

Wait+Screen /1 feature landed/
Sleep 5s

Hide
Type "q"
Sleep 1s
