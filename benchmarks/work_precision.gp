# Draws the points that `bench_small C1 --points FILE` writes: gnuplot -c work_precision.gp FILE PICTURE
set terminal pngcairo size 1100,900 background 'white' font 'sans,10'
set output ARG2
set multiplot layout 3,3 title 'Seconds against the error reached, on one core'
set logscale xy
set format xy '10^{%T}'
set xrange [1e-10:1e-2]
set xtics 100
set grid lc 'gray80'
set key top right

solvers = 'automatic bdf sundials diffsol'
labels = 'taut "taut, bdf" SUNDIALS diffsol'
colours = '#0072b2 #56b4e9 #d55e00 #009e73'
do for [problem in 'robertson hires orego vdpol pollu e5 robertson_dae chemakzo transamp'] {
  set title problem noenhanced
  plot for [k=1:4] ARG1 using (strcol(1) eq problem && strcol(2) eq word(solvers, k) ? $3 : NaN):4 \
    with points pt 3 + 2 * k ps 0.6 lc rgb word(colours, k) title word(labels, k)
  unset key
}
unset multiplot
