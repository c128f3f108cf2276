#!/bin/sh
# Measures a sound, and then writes it at -16 LUFS as Vorbis: level_with_ffmpeg.sh IN OUT
set -eu
gain=$(ffmpeg -nostdin -hide_banner -i "$1" -af apad=whole_dur=0.4,ebur128=peak=true:framelog=verbose -f null - 2>&1 |
    awk '$1 == "I:" { gain = -16 - $2 } $1 == "Peak:" { room = -1 - $2 } END { print (gain < room ? gain : room) }')
exec ffmpeg -nostdin -v error -i "$1" -vn -af "volume=${gain}dB" -c:a libvorbis -q:a 5 "$2"
