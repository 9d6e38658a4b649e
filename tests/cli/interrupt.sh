#!/bin/sh
# usage: interrupt.sh TICKS COMMAND...
# Sends Ctrl-C once the command listens for it and has then worked for TICKS hundredths of a second, however
# busy the machine is.
ticks=$1
shift
OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 "$@" &
pid=$!

wait_until() { while kill -0 $pid && ! "$1"; do sleep 0.02; done; }
work() { cut -d ' ' -f 14 /proc/$pid/stat; }
listens() { grep -q '^SigCgt:.*[2367abef]$' /proc/$pid/status; }
has_worked() { [ "$(work)" -ge $((start + ticks)) ]; }

wait_until listens
start=$(work)
wait_until has_worked
kill -INT $pid
wait $pid
