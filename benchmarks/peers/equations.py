"""The small standard problems as text that both Python and DiffSL can read.

y0, y1, ... are the state, p0, ... the parameters, f0, ... the right sides, and m0, ... the rows of M times d0, ...
"""

ROBERTSON = "f0 = -p0*y0 + p1*y1*y2; g = p2*y1*y1; f1 = -f0 - g"

TEXT = {
    "robertson": ROBERTSON + "; f2 = g",
    "robertson_dae": ROBERTSON + "; f2 = y0 + y1 + y2 - 1; m0 = d0; m1 = d1; m2 = 0",
    "hires": """
        r = 280*y5*y7; f0 = -1.71*y0 + 0.43*y1 + 8.32*y2 + 0.0007; f1 = 1.71*y0 - 8.75*y1
        f2 = -10.03*y2 + 0.43*y3 + 0.035*y4; f3 = 8.32*y1 + 1.71*y2 - 1.12*y3
        f4 = -1.745*y4 + 0.43*y5 + 0.43*y6; f5 = -r + 0.69*y3 + 1.71*y4 - 0.43*y5 + 0.69*y6
        f6 = r - 1.81*y6; f7 = -f6""",
    "orego": """
        f0 = 77.27*(y1 + y0*(1 - 8.375e-6*y0 - y1)); f1 = (y2 - (1 + y0)*y1)/77.27; f2 = 0.161*(y0 - y2)""",
    "vdpol": "f0 = y1; f1 = 1000*(1 - y0*y0)*y1 - y0",
    "pollu": """
        r1 = p0*y0; r2 = p1*y1*y3; r3 = p2*y4*y1; r4 = p3*y6; r5 = p4*y6; r6 = p5*y6*y5; r7 = p6*y8
        r8 = p7*y8*y5; r9 = p8*y10*y1; r10 = p9*y10*y0; r11 = p10*y12; r12 = p11*y9*y1; r13 = p12*y13
        r14 = p13*y0*y5; r15 = p14*y2; r16 = p15*y3; r17 = p16*y3; r18 = p17*y15; r19 = p18*y15
        r20 = p19*y16*y5; r21 = p20*y18; r22 = p21*y18; r23 = p22*y0*y3; r24 = p23*y18*y0; r25 = p24*y19
        f0 = r2 + r3 + r9 + r11 + r12 + r22 + r25 - r1 - r10 - r14 - r23 - r24
        f1 = r1 + r21 - r2 - r3 - r9 - r12; f2 = r1 + r17 + r19 + r22 - r15
        f3 = r15 - r2 - r16 - r17 - r23; f4 = 2*r4 + r6 + r7 + r13 + r20 - r3
        f5 = r3 + 2*r18 - r6 - r8 - r14 - r20; f6 = r13 - r4 - r5 - r6; f7 = r4 + r5 + r6 + r7
        f8 = -r7 - r8; f9 = r7 + r9 - r12; f10 = r8 + r11 - r9 - r10; f11 = r9; f12 = r10 - r11
        f13 = r12 - r13; f14 = r14; f15 = r16 - r18 - r19; f16 = -r20; f17 = r20
        f18 = r23 + r25 - r21 - r22 - r24; f19 = r24 - r25""",
    "e5": """
        a = 7.89e-10*y0; b = 1.1e7*y0*y2
        f0 = -a - b; f1 = a - 1.13e9*y1*y2; f3 = b - 1.13e3*y3; f2 = f1 - f3""",
    "chemakzo": """
        s = sqrt(y1); r1 = 18.7*y0*y0*y0*y0*s; r2 = 0.58*y2*y3; r3 = (0.58/34.4)*y0*y4
        r4 = 0.09*y0*y3*y3; r5 = 0.42*y5*y5*s
        f0 = -2*r1 + r2 - r3 - r4; f1 = -0.5*r1 - r4 - 0.5*r5 + 3.3*(0.9/737 - y1); f2 = r1 - r2 + r3
        f3 = -r2 + r3 - 2*r4; f4 = r2 - r3 + r5; f5 = 115.83*y0*y3 - y5
        m0 = d0; m1 = d1; m2 = d2; m3 = d3; m4 = d4; m5 = 0""",
    "transamp": """
        g1 = 1e-6*(exp((y1 - y2)/0.026) - 1); g2 = 1e-6*(exp((y4 - y5)/0.026) - 1)
        f0 = (y0 - 0.1*sin(628.3185307179587*t))/1000; f1 = (2*y1 - 6)/9000 + 0.01*g1; f2 = y2/9000 - g1
        f3 = (y3 - 6)/9000 + 0.99*g1; f4 = (2*y4 - 6)/9000 + 0.01*g2; f5 = y5/9000 - g2
        f6 = (y6 - 6)/9000 + 0.99*g2; f7 = y7/9000
        m0 = 1e-6*(d1 - d0); m1 = 1e-6*(d0 - d1); m2 = -2e-6*d2; m3 = 3e-6*(d4 - d3); m4 = 3e-6*(d3 - d4)
        m5 = -4e-6*d5; m6 = 5e-6*(d7 - d6); m7 = 5e-6*(d6 - d7)""",
}


def definitions(problem):
    """Each name with its expression, in the order of evaluation."""
    statements = TEXT[problem].strip().replace("\n", ";").split(";")
    return dict(statement.strip().split(" = ") for statement in statements)
