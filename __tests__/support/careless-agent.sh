#!/bin/sh
# The `command` agent of the busy repositories: sh careless-agent.sh FOLDER. A shell starts far sooner than Node.
# It knows a feature by its title, such as job-2, since ids change. FOLDER/job-2 may hold what Lucy does wrong at first.

turn=$(cat)
heading='# Feature [^ ]*: \(job-[0-9]*\)'
read -r persona round title <<END
$(printf '%s\n' "$turn" | sed "s/.*\"persona\":\"\([a-z]*\)\".*\"round\":\([0-9]*\),.*$heading.*/\1 \2 \3/")
END
echo "$title" >> "$1/turns"
echo '{"type":"usage","input":100,"cache_write":10,"cache_read":1000,"output":20}'

if [ "$persona" = peter ]; then
  echo '{"type":"reply","reply":{"summary":"Good.","criteria":[{"index":1,"met":true,"evidence":"Seen"}]}}'
  exit
fi
echo "$title" > "$title.txt"
if [ -e latest.txt ]; then echo "$title" > latest.txt; fi
if [ "$round" != 1 ]; then
  rm -f red
elif [ -e "$1/$title" ]; then
  sh "$1/$title" > /dev/null 2>&1
fi
echo '{"type":"reply","reply":{"outcome":"done","summary":"Built"}}'
