# A `command` agent that takes $1 seconds a turn. It is a shell script so that starting it costs next to nothing.
cat > /dev/null
[ "$1" = 0 ] || sleep "$1"
echo '{"type":"usage","input":100,"cache_write":0,"cache_read":0,"output":20}'
if [ "$HARNESS_PERSONA" = lucy ]; then
  echo "$HARNESS_FEATURE" > "$HARNESS_FEATURE.js"
  echo '{"type":"reply","reply":{"outcome":"done","summary":"Built"}}'
else
  echo '{"type":"reply","reply":{"summary":"Good","criteria":[{"index":1,"met":true,"evidence":"Seen"}]}}'
fi
